"""When processes are confined, and what a confined one sees of the file system."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal

from attrs import Factory

from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import Forbidden, Unavailable
from timon_core.rules.lazy import frozen

CHOICES = ("auto", "off", "required")
GET_BUBBLEWRAP = (
    "Install bubblewrap, as with `apt install bubblewrap`, and let it make user namespaces."
)

Mode = Literal["write", "read", "hide"]


@frozen(kw_only=True)
class Reach:
    """The places that are one process's own. Of two that nest, the inner one counts."""

    writable: Sequence[Path] = ()
    readable: Sequence[Path] = ()  # Seen even inside Timon's home, and never written.

    def __or__(self, other: "Reach") -> "Reach":
        return Reach(
            writable=(*self.writable, *other.writable), readable=(*self.readable, *other.readable)
        )


@frozen(kw_only=True)
class Needs:
    """What a confined CLI must have of the user's. A path that does not exist is passed over."""

    sign_in: Sequence[Path] = ()  # Files that it may write, to renew a sign-in.
    settings: Sequence[Path] = ()  # Files and folders that it only reads.
    copies: Mapping[Path, str] = Factory(dict)  # Put into its state folders before each turn.
    hosts: Sequence[str] = ()  # As `--allow-host` takes them, or as URLs.
    unmentioned: Sequence[str] = ()  # Hosts that it calls and can do without, such as telemetry.
    env: Mapping[str, str] = Factory(dict)


def confines(setting: str, *, served: bool, problem: str | None) -> bool:
    """Whether an engine confines. Without a server, an agent needs the home to reach the board."""
    if setting == "required" and problem:
        raise Unavailable(
            f"The setting confinement is 'required', but {problem}.",
            Hint(
                "{} Or run {}.",
                GET_BUBBLEWRAP,
                action("config.set", key="confinement", value="auto"),
            ),
        )
    if setting == "required" and not served:
        raise Unavailable(
            "The setting confinement is 'required', and only `timon serve` confines agents.",
            Hint(
                "Run `timon serve`, or {}.", action("config.set", key="confinement", value="auto")
            ),
        )
    return setting != "off" and served and not problem


def check_registration(cwd: Path, git_dir: Path | None, open_to_agents: Iterable[Path]) -> None:
    """For a confined mission. A project's folder becomes writable, and its git settings are obeyed.

    Hidden folders hold what the user's own programs run, and the agent CLIs' state.
    """
    if git_dir is None or any(part.startswith(".") for part in cwd.parts):
        fault = "is not a git repository in plain view"
    elif any(git_dir.is_relative_to(place) for place in open_to_agents):
        fault = "is a repository that an agent could have written"
    else:
        return
    raise Forbidden(
        f"A confined agent may not register {cwd}, which {fault}.",
        "Ask the user to register it.",
    )


def mounts(
    *,
    temporary: Iterable[Path],
    outside: Iterable[Path],
    shared: Mapping[Path, Path],
    home: Path,
    hidden: Iterable[Path],
    reach: Reach,
    guarded: Iterable[Path],
) -> dict[Path, Mode]:
    """The mounts that make up a confined process's view, from the root inwards.

    `outside` places do not count as temporary, wherever they lie. `shared` maps each place that
    every process may write to where its links lead. `guarded` places stay read-only inside
    whatever is writable.
    """
    plan: dict[Path, Mode] = {Path("/"): "read"}

    def mode_of(path: Path) -> Mode:
        return next(plan[each] for each in (path, *path.parents) if each in plan)

    plan |= dict.fromkeys(temporary, "write")
    for path in outside:
        plan.setdefault(path, "read")
    plan |= {path: "hide" for path in hidden if not path.is_relative_to(home)}
    for named, real in sorted(shared.items()):
        # One that is writable already needs no mount, and an agent could have made it a link.
        if mode_of(named) != "write" and not real.is_relative_to(home):
            plan[real] = "write"
    plan[home] = "hide"
    plan |= dict.fromkeys(reach.readable, "read")
    plan |= dict.fromkeys(reach.writable, "write")
    for path in guarded:
        if mode_of(path) == "write":
            plan[path] = "read"
    # A mount cannot be renamed, but the folder around it could be, and a forgery put in its place.
    around = {parent for path in plan for parent in path.parents if mode_of(parent) == "write"}
    for parent in around:
        plan.setdefault(parent, "write")
    return dict(sorted(plan.items()))
