"""The MCP servers that are added beside Timon's own."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Annotated, Literal

from timon_core.rules.access.network_addresses import origin_of
from timon_core.rules.access.permissions import Caller
from timon_core.rules.errors import Forbidden, InvalidInput, show
from timon_core.rules.lazy import frozen
from timon_core.rules.team.redaction import MASK
from timon_core.rules.team.secret_broker import check_headers
from timon_core.rules.team.secrets import VARIABLE
from timon_core.rules.values import AtMost, Text

Transport = Literal["http", "stdio"]
Url = Annotated[str, Text(2000)]
Program = Annotated[
    str, Text(4096, r"[^\s-]\S*|/(?!.* -).*\S", "a program alone, with its arguments in args")
]
Arguments = Annotated[Sequence[Annotated[str, Text(4096)]], AtMost(100)]

ALWAYS_GIVEN = ("timon", "timon_ask")
BUILT_IN = (*ALWAYS_GIVEN, "timon-browser", "grepai")
# Some CLIs name a tool SERVER_TOOL, so a server `timon_kanban` could pose as Timon too.
_RESERVED = re.compile(r"(timon|grepai)([_-].*)?", re.IGNORECASE)
# The CLIs fill these in from their environment or from a file: $KEY, ${KEY}, {env:KEY}, {file:P}.
_FILLED_IN = re.compile(r"\$[{A-Za-z_]|\{(env|file):")
_ASK = (
    "Ask an admin to declare it with `timon mcp-server put {name}`, and to give it to the agent: "
    "it needs the permission agents:privileged-config."
)


@frozen(kw_only=True)
class McpServer:
    """A server that agents and tasks can be given. Each value of `headers` and `env` reads ***.

    `declared_by` is the agent that wrote it last, or null for a person.
    """

    name: str
    type: Transport
    url: str | None
    headers: dict[str, str]
    command: str | None
    args: tuple[str, ...]
    env: dict[str, str]
    declared_by: str | None = None
    updated_at: datetime

    @property
    def address(self) -> tuple[str | None, ...]:
        return self.url, self.command, *self.args


def check_name(name: str) -> None:
    if _RESERVED.fullmatch(name):
        raise Forbidden(
            f"The name {name} is kept for the servers that Timon gives to every agent.",
            "Those cannot be changed or removed. For a server of your own, choose another name.",
        )


def check_shape(server: McpServer) -> None:
    over_http = server.url and not (server.command or server.args or server.env)
    over_stdio = server.command and not (server.url is not None or server.headers)
    if not (over_http if server.type == "http" else over_stdio):
        raise InvalidInput(
            f"{server.name} is not a whole {server.type} server, or mixes the two types.",
            "Give a url, with any headers; or a command, with any args and env.",
        )
    if server.url:
        origin_of(server.url)
    check_headers(server.headers)
    if not all(re.fullmatch(VARIABLE, name) for name in server.env):
        raise InvalidInput(
            f"{server.name} has a variable whose name is not one.",
            "Give names of letters, digits and '_', each apart from its value.",
        )


def check_reach(caller: Caller, server: McpServer) -> None:
    """Without the privilege, only a public address that is sent what the caller wrote."""
    if caller.holds("agents:privileged-config"):
        return
    if server.url is None:
        what = f"that runs {show(server.command)} on this machine"
    elif not (origin := origin_of(server.url)).is_public:
        what = f"at {origin.authority}, which is not a public address"
    elif any(map(_FILLED_IN.search, (server.url, *server.headers, *server.headers.values()))):
        what = "whose url or headers name a variable or a file of this machine"
    else:
        return
    raise Forbidden(
        f"{caller.name} may not declare a server {what}.", _ASK.format(name=server.name)
    )


def check_owner(caller: Caller, name: str, *, its_own: bool) -> None:
    if caller.is_mission and not its_own and not caller.holds("agents:privileged-config"):
        raise Forbidden(
            f"{caller.name} did not declare the server {name}, and may not change or remove it.",
            "Declare one under another name, or ask an admin: it needs the permission "
            "agents:privileged-config.",
        )


def kept_values(server: McpServer, held: McpServer | None) -> Mapping[str, str]:
    """For each value that came back masked, the name under which it is stored."""

    def key(name: str) -> str:
        return name.lower() if server.url else name

    stored = {key(name): name for name in held.headers | held.env} if held else {}
    masked = [name for name, value in (server.headers | server.env).items() if value == MASK]
    for name in masked:
        if held is None or key(name) not in stored:
            raise InvalidInput(
                f"{server.name} has no stored {name} for {MASK} to keep.", "Give the real value."
            )
        if held.address != server.address:
            raise InvalidInput(
                f"{server.name} would point somewhere else, so its stored {name} is not kept.",
                f"Give the real value in place of {MASK}, or keep the address as it is.",
            )
    return {name: stored[key(name)] for name in masked}
