"""What `doctor` makes of a machine: each lack, what it switches off, and the cure."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from timon_core.rules.confinement.policy import Lack
from timon_core.rules.errors import Unavailable, some
from timon_core.rules.lazy import frozen
from timon_core.rules.team import closed_backends
from timon_core.rules.team.agents import INSTALL, SIGN_IN, WITHOUT_KEYRING, Backend
from timon_core.rules.team.probes import TESTED_VERSIONS

if TYPE_CHECKING:  # Creating a task loads this file.
    from timon_core.rules.delivery.warm_checkouts import ColdReason

Status = Literal["ok", "note", "failed"]


@frozen(kw_only=True)
class Finding:
    """How one part of the machine stands. It has `failed` only if something in use needs it."""

    name: str
    status: Status
    detail: str
    switches_off: str | None = None
    hint: str | None = None


@frozen(kw_only=True)
class Checkup:
    """Whether this machine has what its work needs. It is `ok` unless a finding has failed."""

    ok: bool
    findings: tuple[Finding, ...]


def checkup(findings: Sequence[Finding]) -> Checkup:
    return Checkup(ok=all(each.status != "failed" for each in findings), findings=tuple(findings))


def of_cli(backend: Backend, *, path: str | None, broken: bool, users: Sequence[str]) -> Finding:
    """`users` says what is set to run on it."""
    name, tested = backend.name, TESTED_VERSIONS[backend.name]

    def lacking(detail: str, hint: str) -> Finding:
        chosen = f"It is chosen by {some(users)}." if users else "Nothing is set to use it."
        return Finding(
            name=name,
            status="failed" if users else "note",
            detail=detail,
            switches_off=f"No agent can run on {name}. {chosen}",
            hint=hint,
        )

    if backend.installed is None:
        hint = "Run `timon backend refresh`."
        return Finding(name=name, status="note", detail="It has not been looked for.", hint=hint)
    if not backend.installed:
        return lacking("It is not installed.", closed_backends.how_to_install(name))
    if broken:
        return lacking(
            f"{path} does not run: {backend.problem}.", closed_backends.how_to_install(name)
        )

    detail, hints = f"Found at {path}.", []
    if backend.version == tested:
        detail += f" Version {tested}, as tested."
    elif backend.version:
        detail += f" Version {backend.version}; Timon was tested with {tested}."
        hints += [f"If it misbehaves, run `{INSTALL[name]}@{tested}`."]
    if backend.signed_in is False:
        sign_in = f"Sign in with `{SIGN_IN[name]}` as the user who runs Timon."
        hints = [WITHOUT_KEYRING[name], *hints] if name in WITHOUT_KEYRING else hints
        return lacking(f"{detail} Not signed in.", " ".join([sign_in, *hints]))
    detail += " Signed in." if backend.signed_in else " Whether it is signed in is not known."
    if backend.problem:
        detail += f" When asked, {backend.problem}."
        hints += [f"Run `{name}` in a terminal to see what it says."]
    status: Status = "note" if hints else "ok"
    return Finding(name=name, status=status, detail=detail, hint=" ".join(hints) or None)


def of_acp_agent(name: str, *, found: bool, users: Sequence[str]) -> Finding:
    if found:
        return Finding(name=name, status="ok", detail="Its program was found. It speaks ACP.")
    return Finding(
        name=name,
        status="failed" if users else "note",
        detail="Its program was not found.",
        switches_off=f"No agent can run on {name}.",
        hint=f"Install it, or give its whole path with `timon backend add {name} --acp PATH`.",
    )


def of_closure(backend: Backend, users: Sequence[str]) -> Finding | None:
    """A turn may have met what no question shows, such as a key that the service refuses."""
    name, cause = backend.name, backend.closed_for
    if cause is None or backend.closed_until is None:
        return None
    if cause == "missing" and backend.installed is False:  # `of_cli` says so already.
        return None
    return Finding(
        name=name,
        status="failed" if users and cause in closed_backends.NEED_A_PERSON else "note",
        detail=f"A turn found that {closed_backends.state(name, cause, backend.closed_until)}",
        switches_off="Its tasks wait, or move to their fallback.",
        hint=closed_backends.cure(name, cause),
    )


def of_git(version: tuple[int, ...] | None, oldest: tuple[int, ...], *, used: bool) -> Finding:
    found, needed = (".".join(map(str, each or ())) for each in (version, oldest))
    if version and version >= oldest:
        return Finding(name="git", status="ok", detail=f"Version {found}.")
    return Finding(
        name="git",
        status="failed" if used else "note",
        detail=f"Version {found} is too old." if version else "It is not installed.",
        switches_off="A repository's code, review, doc and merge tasks cannot run.",
        hint=f"Install git {needed} or later.",
    )


def of_database(path: str, damage: str | None) -> Finding:
    if damage is None:
        return Finding(name="database", status="ok", detail=f"At {path}.")
    return Finding(
        name="database",
        status="failed",
        detail=f"{path} is damaged: {damage}",
        switches_off="Any command may fail, or miss records.",
        hint="Stop Timon and keep a copy. Restore a backup, or try `.recover` in `sqlite3`.",
    )


def of_confinement(
    *, wanted: bool, by_setting: bool, lack: Lack | None, idle: Sequence[str] = ()
) -> Finding:
    """`wanted` is what a running engine has decided, whose own variables may differ from ours.

    `idle` are the opened paths that open nothing.
    """
    if wanted and lack:
        return Finding(
            name="confinement",
            status="failed",
            detail=lack.error().message,
            switches_off="No agent, set-up or check starts.",
            hint=lack.hint,
        )
    if wanted and idle:
        return Finding(
            name="confinement",
            status="note",
            detail=f"It is on. These do not exist, or lie in Timon's home: {some(idle)}.",
            switches_off="They open nothing.",
            hint="Correct the settings readable_paths and writable_paths.",
        )
    if wanted:
        detail = "Agents, set-ups, checks and git in their folders run under bubblewrap."
        return Finding(name="confinement", status="ok", detail=detail)
    cause, cure = "The setting is off.", "Run `timon config set confinement auto`."
    if by_setting:
        cause, cure = "The engine has TIMON_CONFINEMENT=off.", "Start it without that variable."
    return Finding(
        name="confinement",
        status="note",
        detail=f"Work runs unconfined. {cause}",
        switches_off="Agents, set-ups and checks have all your rights: your keys, the network, "
        "Timon's database and the base.",
        hint=f"{lack.cure} {cure}" if lack else cure,
    )


def of_extra(name: str, lack: Unavailable | None, switches_off: str) -> Finding:
    """A part that no task needs."""
    if lack is None:
        return Finding(name=name, status="ok", detail="What it needs is installed.")
    return Finding(
        name=name, status="note", detail=lack.message, switches_off=switches_off, hint=lack.hint
    )


def of_engine(*, running: bool) -> Finding:
    if running:
        return Finding(name="engine", status="ok", detail="It is running.")
    return Finding(
        name="engine",
        status="note",
        detail="It is not running.",
        switches_off="No task starts and nothing lands.",
        hint="Start it with `timon run` or `timon serve`.",
    )


def of_warm_checkouts(sizes: Sequence[int], limit_mb: int) -> Finding:
    detail = (
        f"Results of set-ups that are kept: {len(sizes)}. They take up to {sum(sizes) / 1e6:,.0f} "
        f"MB, and warm_limit_mb is {limit_mb:,}."
    )
    return Finding(name="warm", status="ok", detail=detail)


def of_cold_set_up(slug: str, cold: "ColdReason") -> Finding:
    cures = {
        "inputs": "If it only makes ignored files in the checkout, name the files that it reads "
        f"with `timon project update {slug} --setup-inputs GLOB`.",
        "environment": "Have it make a .venv in the checkout. For Poetry, start the set-up with "
        "POETRY_VIRTUALENVS_IN_PROJECT=true.",
        "limit": "Raise it with `timon config set warm_limit_mb MB`.",
        "set-up": "That costs only time. See `timon docs read warm-checkouts`.",
    }
    detail = f"The set-up of {slug} runs for each task: {cold.reason}."
    return Finding(name="warm", status="note", detail=detail, hint=cures[cold.cure])
