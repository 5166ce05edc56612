"""What the wall kept from a process, and what would grant it."""

from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import Literal

from timon_core.rules.actions import FROM_HINT, Action, Hint, action
from timon_core.rules.confinement.mounts import is_within
from timon_core.rules.confinement.network import Access, address_of, host_of, hosts_of
from timon_core.rules.confinement.secret_files import is_secret
from timon_core.rules.lazy import frozen

DenialKind = Literal["host", "read", "write", "secret"]
Denied = tuple[DenialKind, str]

_MOST = 10
_REASONS = {
    "host": "{} is not an allowed host.",
    "read": "{} is hidden.",
    "write": "{} is read-only.",
    "secret": "{} is hidden, as an ignored file that may hold a secret.",
}


@frozen(kw_only=True)
class Denial:
    """A host or a path that confinement kept from an agent, a set-up, a check or a hook."""

    kind: DenialKind
    target: str
    reason: str
    hint: str
    actions: tuple[Action, ...] = FROM_HINT


@frozen(kw_only=True)
class Granted:
    """How things stand now. A list replaces the old one, so each cure repeats what is there."""

    project: str | None
    cwd: str | None
    hosts: Sequence[str]
    copy: Sequence[str]
    readable: Sequence[str]
    writable: Sequence[str]
    user_home: str
    never: Sequence[str]  # Timon's home, and the repositories' own files.

    def has(self, kind: DenialKind, target: str) -> bool:
        if kind == "host":
            host, access = host_of(target), Access(hosts_of(self.hosts))
            if host and address_of(host.name):
                return access.may_connect(host, host.name)
            return host is not None and access.may_look_up(host)
        if kind == "secret":
            return self.below_cwd(target) in self.copy
        places = [*self.writable, *(self.readable if kind == "read" else ())]
        return any(is_within(target, self.user_home + p[1:] if p[0] == "~" else p) for p in places)

    def below_cwd(self, path: str) -> str | None:
        inside = self.cwd is not None and is_within(path, self.cwd)
        return str(PurePosixPath(path).relative_to(self.cwd or "")) if inside else None


def reason_of(kind: DenialKind, target: str) -> str:
    return _REASONS[kind].format(target)


def explained(denied: Iterable[Denied], granted: Granted) -> tuple[Denial, ...]:
    """Those that still hold."""
    standing = [
        each for each in dict.fromkeys((k, t) for k, t in denied) if not granted.has(*each)
    ][:_MOST]
    return tuple(
        Denial(
            kind=kind,
            target=target,
            reason=reason_of(kind, target),
            hint=_cure(kind, target, granted),
        )
        for kind, target in standing
    )


def _cure(kind: DenialKind, target: str, granted: Granted) -> str:
    slug = granted.project
    if kind == "host":
        if slug is None:
            return "Only a project can allow a host, and this work has none."
        hosts = [*granted.hosts, target.removesuffix(":443")]
        grant = action("projects.update", f"Allow {hosts[-1]}", slug=slug, allow_host=hosts)
    elif any(is_within(target, place) for place in granted.never):
        return "Nothing opens it."
    elif kind == "secret" and slug and (name := granted.below_cwd(target)):
        grant = action("projects.update", f"Copy {name}", slug=slug, copy=[*granted.copy, name])
    elif ":" in target:
        return "A path with a colon cannot be opened. Open a folder above it."
    else:
        verb, key, listed = ("Show", "readable_paths", granted.readable)
        if kind == "write":
            verb, key, listed = ("Open", "writable_paths", granted.writable)
        grant = action("config.set", f"{verb} {target}", key=key, value=":".join([*listed, target]))
        if kind == "write":
            words = (
                "If a tool is missing there, install it yourself. To let agents write there, and"
            )
            return Hint("{} so change what you run from it, run {}.", words, grant)
        if any(map(is_secret, target.split("/"))):
            return Hint("It looks like a secret. To show it to every agent, run {}.", grant)
    return Hint("To allow it, run {}.", grant)


def in_words(denials: Sequence[Denial]) -> Hint:
    """Sentences to put after those about a failure."""
    parts = [part for each in denials for part in (each.reason, each.hint)]
    return Hint(" {} {}" * len(denials), *parts)


def to_blame(denials: Iterable[Denial], harmless: Iterable[Denied]) -> list[Denial]:
    """Those that a person could grant, and that a run which passed has not met too."""
    known = {tuple(each) for each in harmless}
    return [each for each in denials if each.actions and (each.kind, each.target) not in known]


def named_in(output: str, denials: Iterable[Denial]) -> list[Denial]:
    """For a failure with no passing run to compare: those that its last words are about."""
    last = "\n".join(output.strip().splitlines()[-5:])
    return [
        each
        for each in to_blame(denials, ())
        if (each.target.rpartition(":")[0] if each.kind == "host" else each.target.split("/")[-1])
        in last
    ]
