"""A project is a folder, usually in a git repository, and how to work in it."""

import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Annotated

from timon_core.rules.confinement.denials import Denial
from timon_core.rules.confinement.network import address_of, host_of
from timon_core.rules.delivery.chains import MergeStyle
from timon_core.rules.delivery.guards.flags import Approval
from timon_core.rules.delivery.remotes import LandingMode
from timon_core.rules.errors import InvalidInput, show
from timon_core.rules.forges.locations import ForgeKind
from timon_core.rules.lazy import frozen
from timon_core.rules.values import AtMost, Grant, Name, Text

_NO_NAME = re.compile(r"(.*\.)?[0-9]+|none")

Branch = Annotated[str, Text(255, r"[^\s-]\S*", "a branch's name")]
_Glob = Annotated[
    str,
    Text(
        500,
        r"(?![/~])(?!(.*/)?\.\.(/|$)).+",
        "a path or pattern inside the project's folder, such as .env or config/*.local",
    ),
]
_Variable = Annotated[
    str, Text(200, r"[A-Za-z_][A-Za-z0-9_]*", "a variable's name without its value")
]
Globs = Annotated[Sequence[_Glob], AtMost(100)]
Variables = Annotated[Sequence[_Variable], AtMost(100)]
Hosts = Annotated[Sequence[Annotated[str, Text(300)]], AtMost(100)]
Members = Annotated[Sequence[Name], AtMost(1000)]
Grants = Annotated[Sequence[Grant], AtMost(200)]


@frozen(kw_only=True)
class Project:
    """A registered folder. `base` is null when it is not in a git repository.

    With no `members`, it is open to every account.
    """

    id: int
    slug: str
    workspace: str
    cwd: str | None
    base: str | None
    remote: str | None
    push: bool
    landing: LandingMode
    publish: str | None
    forge: ForgeKind | None = None
    forge_url: str | None = None
    forge_repo: str | None = None
    forge_secret: str | None = None
    issue_label: str | None = None
    merge_style: MergeStyle = "merge"
    approval: Approval = "risky"
    protect: tuple[str, ...] = ()
    check: str | None
    setup: str | None
    setup_inputs: tuple[str, ...] = ()
    preview: str | None = None
    copy: tuple[str, ...]
    keep: tuple[str, ...] = ()
    pass_env: tuple[str, ...]
    allow: tuple[str, ...]
    allow_host: tuple[str, ...] = ()
    fallback_backend: str | None
    fallback_model: str | None
    members: tuple[str, ...]
    created_at: datetime


@frozen(kw_only=True)
class Workspace:
    """A named group of projects."""

    name: str
    projects: tuple[str, ...]


@frozen(kw_only=True)
class Trial:
    """One step of verifying a project."""

    name: str
    ok: bool
    detail: str
    hint: str | None = None
    output: str = ""
    denied: tuple[Denial, ...] = ()


@frozen(kw_only=True)
class Verification:
    """Whether a task could be set up, checked and committed in this project."""

    project: str
    ok: bool
    steps: tuple[Trial, ...]


def read_hosts(given: Sequence[str]) -> list[str]:
    """A project's `allow_host`. An address copied from a browser stands for its host and port."""
    hosts = []
    for text in given:
        host = host_of(text)
        # A bare port, an address with a slip in it, or the word that empties a setting.
        if host is None or (_NO_NAME.fullmatch(host.name) and not address_of(host.name)):
            raise InvalidInput(
                f"{show(text)} is not a host.",
                "Give one at a time, like example.com, *.example.com, 127.0.0.1:5432 or *.",
            )
        if host.is_loopback and host.port is None:
            raise InvalidInput(
                f"{show(text)} is this machine, which is opened one port at a time.",
                f"Name the port, as in {host}:5432.",
            )
        hosts += [str(host)]
    return [*dict.fromkeys(hosts)]


def top_of(cwd: str, prefix: str) -> Path:
    """The top of the repository in which `cwd` lies at `prefix`, such as `apps/web/`."""
    folder = Path(cwd)
    return (folder, *folder.parents)[prefix.count("/")]
