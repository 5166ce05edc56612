"""What an agent may do, for the CLIs that ask Timon about each step."""

import os
import re
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from attrs import asdict, frozen

from timon_core.backends.turn_rights import Turn
from timon_core.rules.team.agents import Trust
from timon_core.rules.team.commands.grants import Policy


@frozen(kw_only=True)
class Rights:
    """Each method gives the objection, if there is one."""

    policy: Policy
    has_shell: bool
    may_edit: bool
    may_fetch: bool
    scratch: Sequence[str]  # Folders beside its own, in which its CLI keeps files for it.
    allowed_domains: Sequence[str]
    denied_domains: Sequence[str]

    @classmethod
    def of_turn(cls, turn: Turn) -> "Rights":
        granted = [rule for rule in turn.granted_commands if not rule.opens_everything]
        return cls(
            policy=Policy(
                rules=None if turn.runs_anything else (*turn.everyday_commands, *granted),
                folders=tuple(map(str, (turn.cwd, *turn.readable))),
                may_write=turn.may_edit,
                excluded=tuple(turn.excluded_commands),
            ),
            has_shell=turn.trust is not Trust.READ and not turn.excludes("Bash"),
            may_edit=turn.may_edit and turn.trust is not Trust.READ,
            may_fetch=turn.may_fetch,
            scratch=["/tmp" if turn.confined else turn.env.get("TMPDIR") or "/tmp"],
            allowed_domains=_domains(turn.grants),
            denied_domains=_domains(turn.excluded_tools),
        )

    @classmethod
    def of(cls, stored: dict[str, Any]) -> "Rights":
        fields: dict[str, Any] = {**stored, "policy": Policy.of(stored["policy"])}
        return cls(**fields)

    def stored(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def runs_anything(self) -> bool:
        return self.policy.rules is None

    def to_run(self, line: str) -> str | None:
        return self.policy.objection(line) if self.has_shell else "You may run no command."

    def to_read(self, path: str) -> str | None:
        return self._outside(path, self.policy.folders)

    def to_edit(self, path: str) -> str | None:
        if not self.may_edit:
            return "You may change no file."
        return self._outside(path, self.policy.folders[:1])

    def to_fetch(self, url: str) -> str | None:
        if self.is_denied(url) or not (self.may_fetch or _is_on(url, self.allowed_domains)):
            return f"You may not fetch {url}."
        return None

    def is_denied(self, url: str) -> bool:
        return _is_on(url, self.denied_domains)

    def _outside(self, path: str, folders: Sequence[str]) -> str | None:
        real = os.path.realpath(Path(folders[0], path))
        own = (os.path.realpath(each) for each in (*folders, *self.scratch))
        is_inside = path[:1] != "~" and any(f"{real}/".startswith(f"{each}/") for each in own)
        if self.runs_anything or is_inside:
            return None
        return f"{path} is outside your folder."


def _domains(rules: Sequence[str]) -> list[str]:
    return re.findall(r"(?m)^WebFetch\(domain:([\w.*-]+)\)$", "\n".join(rules))


def _is_on(url: str, domains: Sequence[str]) -> bool:
    host = re.match(r"(?:\w+://)?(?:[^/?#\\]*@)?([\w.-]*)", url.lower())
    return any(host and fnmatch(host[1].rstrip("."), each.lower()) for each in domains)
