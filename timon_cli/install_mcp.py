"""`timon mcp install`: prints what connects the user's own agent CLI to the board."""

import json
import os
import shlex
from collections.abc import Callable

from timon_cli.local import this_installation
from timon_cli.parser import Options, Parser
from timon_cli.terminal import note, say, say_json
from timon_core.foundation.home import Home

_TIMEOUT = 900  # Seconds. A tool may wait for 600, which is past most clients' own limit.

_Variables = dict[str, str]


def add_flags(parser: Parser) -> None:
    parser.add_argument(
        "client",
        nargs="?",
        default=None,
        choices=list(_CLIENTS),
        help="The agent CLI. By default, all four.",
    )


def execute(options: Options, *, as_json: bool) -> int:
    if url := os.environ.get("TIMON_URL"):
        variables = {"TIMON_URL": url, "TIMON_TOKEN": "YOUR_TOKEN"}
    else:
        variables = {"TIMON_HOME": str(Home().path)}
    command = [*this_installation(), "mcp", "serve"]
    items = [
        {"client": client, "file": file, "snippet": write(command, variables)}
        for client, (file, write) in _CLIENTS.items()
        if options["client"] in (None, client)
    ]
    if as_json:
        say_json({"items": items, "next_cursor": None})
        return 0
    for item in items:
        note(f"For {item['client']}, {f'add to {file}' if (file := item['file']) else 'run'}:")
        say(f"{item['snippet']}\n")
    if url:
        note("Put a token from `timon token create` in place of YOUR_TOKEN.")
    return 0


def _stdio(command: list[str], variables: _Variables) -> dict[str, object]:
    program, *args = command
    return {
        "type": "stdio",
        "command": program,
        "args": args,
        "env": variables,
        "timeout": _TIMEOUT * 1000,
    }


def _claude(command: list[str], variables: _Variables) -> str:
    server = json.dumps(_stdio(command, variables))
    return shlex.join(["claude", "mcp", "add-json", "--scope", "user", "timon", server])


def _codex(command: list[str], variables: _Variables) -> str:
    def toml(value: object) -> str:
        return json.dumps(value, ensure_ascii=False)  # TOML has no surrogate pairs.

    env = ", ".join(f"{name} = {toml(value)}" for name, value in variables.items())
    return (
        f"[mcp_servers.timon]\ncommand = {toml(command[0])}\nargs = {toml(command[1:])}\n"
        f"env = {{ {env} }}\ntool_timeout_sec = {_TIMEOUT}"
    )


def _copilot(command: list[str], variables: _Variables) -> str:
    server = _stdio(command, variables) | {"tools": ["*"]}
    return json.dumps({"mcpServers": {"timon": server}}, indent=2)


def _opencode(command: list[str], variables: _Variables) -> str:
    server = {
        "type": "local",
        "command": command,
        "environment": variables,
        "timeout": _TIMEOUT * 1000,
    }
    return json.dumps({"mcp": {"timon": server}}, indent=2)


# Claude Code rewrites its file all the time, so it gets a command instead.
_CLIENTS: dict[str, tuple[str | None, Callable[[list[str], _Variables], str]]] = {
    "claude": (None, _claude),
    "codex": ("~/.codex/config.toml", _codex),
    "copilot": ("~/.copilot/mcp-config.json", _copilot),
    "opencode": ("~/.config/opencode/opencode.json", _opencode),
}
