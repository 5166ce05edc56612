"""A base that is shared with teammates, and work that reaches it by pull request."""

import re
import shlex
from collections.abc import Sequence
from typing import Annotated, Literal

from timon_core.rules.actions import Hint, action
from timon_core.rules.delivery.merge_holds import Hold, base_locked, marking_merged, sending_back
from timon_core.rules.errors import InvalidInput, some
from timon_core.rules.lazy import frozen
from timon_core.rules.values import Text, clip

LandingMode = Literal["auto", "manual"]
Remote = Annotated[str, Text(100, r"[^\s:-][^\s:]*", "a remote's name, such as origin")]

# For fetching, pushing and publishing. Agents and checks do not get these.
SIGN_IN = (
    *("GIT_SSH*", "GIT_ASKPASS", "GIT_CONFIG_*", "GIT_SSL_*", "DBUS_SESSION_BUS_ADDRESS"),
    *("GH_*", "GITHUB_TOKEN", "GLAB_*", "GITLAB_*", "GITEA_*"),
)
_LINK = re.compile(r"https?://[^\s/@]+/[^\s\x00-\x1f\x7f\"'<>`]{1,2000}")


@frozen(kw_only=True)
class Distance:
    """By how many commits a local base differs from its remote's, as of the last fetch."""

    project: str
    base: str
    remote: str
    ahead: int
    behind: int


def check_push(remote: str | None, *, push: bool) -> None:
    if push and remote is None:
        raise InvalidInput(
            "A project that pushes needs a remote.",
            "Name one, as with --remote origin, or give --no-push.",
        )


def request_body(task_id: int, summary: str | None, brief: str, check: str | None) -> str:
    """It has no `Timon-Task` trailer: a squash would copy it, and pass for Timon's own merge."""
    checked = "The project's check passed on its merge with the base." if check else "Not checked."
    parts = (clip((summary or "").strip(), 4000), clip(brief.strip(), 12_000))
    return "\n\n".join([*filter(None, parts), f"Timon task {task_id}. {checked}"])


def link_in(*outputs: str) -> str | None:
    """The last address in the first output that has one."""
    links = next(filter(None, map(_LINK.findall, outputs)), None)
    return links[-1].rstrip(".,;)") if links else None


def comments(author: str, comment: str, additions: str | None) -> str:
    """The next push is not forced either, so the repair must hold what others have added."""
    findings = f"{author} sends it back:\n\n{comment}"
    if additions is None:
        return findings
    return f"{findings}\n\nOthers have pushed to the branch. First run `git merge {additions}`."


def remote_failed(task_id: int, what: str, said: str, *, of_branch: bool = False) -> Hold:
    behind = Hint(
        " If others have pushed to the branch, {} has its coder merge that.", sending_back(task_id)
    )
    return Hold(
        kind="remote_failed",
        reason=f"{what}: {clip(said.strip(), 2000) or 'it printed nothing.'}",
        hint=Hint(
            "Mend that, then run {}. It is also tried by itself.{}",
            action("worktrees.land", id=task_id),
            behind if of_branch else "",
        ),
    )


def diverged(folder: str, remote: str, base: str, files: Sequence[str]) -> Hold:
    merge = shlex.join(["git", "-C", folder, "merge", f"{remote}/{base}"])
    return base_locked(
        base,
        f"it conflicts with {remote}/{base} in {some(files)}.",
        f"On {base}, run `{merge}` and resolve that.",
    )


def awaits_merge(task_id: int, branch: str, base: str, link: str | None) -> Hold:
    return Hold(
        kind="pull_request",
        reason=f"{branch} waits for you to merge it into {base}{f': {link}' if link else '.'}",
        hint=Hint(
            "Timon sees the merge by itself. For another round, run {}.", sending_back(task_id)
        ),
    )


def branch_deleted(task_id: int, branch: str, remote: str, link: str | None) -> Hold:
    """All that git shows of a request that was closed, or changed while it was merged."""
    return Hold(
        kind="pull_request",
        reason=(
            f"{branch} has been deleted from {remote}, and Timon finds no merge of it"
            f"{f': {link}' if link else '.'}"
        ),
        hint=Hint(
            "If it was merged, run {}. If its request was closed, publish it again with {}, or "
            "run {}.",
            marking_merged(task_id),
            action("worktrees.land", "Publish it again", id=task_id),
            sending_back(task_id),
        ),
    )
