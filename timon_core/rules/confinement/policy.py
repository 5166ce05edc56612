"""When processes are confined, and what is a confined one's own."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from attrs import Factory

from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import Forbidden, Unavailable
from timon_core.rules.lazy import frozen

CHOICES = ("auto", "off", "required")
SWITCH_OFF = action("config.set", "Run agents unconfined", key="confinement", value="off")
_INSTALLERS = {
    "apt": "apt install",
    "dnf": "dnf install",
    "pacman": "pacman -S",
    "zypper": "zypper install",
    "apk": "apk add",
}
INSTALLERS = tuple(_INSTALLERS)
# A project's fields that open the wall, or run outside it.
OPENING_FIELDS = ("allow_host", "copy", "pass_env", "publish")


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

    # JSON files at the top of its state folders. It gets copies, and renewed tokens come back.
    sign_in: Sequence[Path] = ()
    settings: Sequence[Path] = ()  # Files and folders that it only reads.
    copies: Mapping[Path, str] = Factory(dict)  # Put into its state folders before each turn.
    hosts: Sequence[str] = ()  # As `--allow-host` takes them, or as URLs.
    unmentioned: Sequence[str] = ()  # Hosts that it calls and can do without, such as telemetry.
    env: Mapping[str, str] = Factory(dict)


@frozen
class Lack:
    """Why a machine cannot confine, and what would let it."""

    reason: str
    cure: str

    @property
    def hint(self) -> Hint:
        return Hint("{} Or, to give agents all your rights, run {}.", self.cure, SWITCH_OFF)

    def error(self) -> Unavailable:
        return Unavailable(f"Agents cannot be confined: {self.reason}.", self.hint)


NOT_LINUX = Lack("bubblewrap needs Linux", "Run Timon in a Linux virtual machine.")


def not_installed(installer: str | None) -> Lack:
    line = f"sudo {_INSTALLERS[installer or 'apt']} bubblewrap"
    return Lack("bubblewrap is not installed", f"Run `{line}`.")


def does_not_run(complaint: str, *, apparmor: bool) -> Lack:
    cure = (
        "Let it make user namespaces, with `sudo sysctl user.max_user_namespaces=10000`. "
        "A container must be started with that right."
    )
    if apparmor:
        cure = (
            "AppArmor keeps it from making user namespaces. Give it a profile that allows them, or "
            "run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`."
        )
    return Lack(f"bubblewrap does not run ({complaint})", cure)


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


def check_attended(cwd: str, *, attended: bool) -> None:
    """To register a repository is to be shown it."""
    if not attended:
        raise Forbidden(
            f"A confined agent may register {cwd} only in a person's conversation.",
            "Ask the user to register it.",
        )


def instructions(hosts: Sequence[str], *, web: bool) -> str:
    """What a confined agent is told."""
    reached = ["the package registries", *["the public web"] * web, *hosts]
    return (
        "# Confinement\n\n"
        "You are confined. The user's home, other projects and the ignored secrets of their "
        "checkout are hidden. Outside your working folder and the package caches, files are "
        "read-only or, as in /tmp and ~, thrown away when this turn ends.\n\n"
        "You have a network of your own: your servers may take any port, and those of the machine "
        f"are out of reach. Through the proxy in $HTTPS_PROXY you reach {', '.join(reached)}.\n\n"
        "When a host or a path is closed to you, do not work around it, and do not weaken the work "
        "to do without it. `timon task why ID` names what was denied, with the command by which a "
        "person can grant it. If you cannot go on without it, say so and block your task."
    )
