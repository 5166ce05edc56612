"""`timon service install`: writes the file by which the system keeps `timon serve` running."""

import os
import plistlib
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from timon_cli import layout
from timon_cli.layout import suggest
from timon_cli.local import require_own_machine, this_installation
from timon_cli.parser import Options, Parser
from timon_cli.serve import add_flags as add_serve_flags
from timon_cli.terminal import say, say_json
from timon_core import Conflict, InvalidInput
from timon_core.foundation.home import Home
from timon_core.rules.errors import show
from timon_http.address import host_and_port

_UNIT = """\
[Unit]
Description=Timon

[Service]
# The colon keeps a $ in a path as it is.
ExecStart={command}
Environment={variables}
EnvironmentFile=-{home}/service.env
Restart=on-failure
RestartSec=5
# Agents outlive a restart, and the next engine adopts them.
KillMode=process

[Install]
WantedBy=default.target
"""


class _Service(NamedTuple):
    path: Path
    content: bytes
    steps: dict[str, str]


def add_flags(parser: Parser) -> None:
    add_serve_flags(parser)
    parser.add_argument(
        "--manager",
        choices=list(_MANAGERS),
        default="launchd" if sys.platform == "darwin" else "systemd",
        help="What runs it. Default: %(default)s.",
    )
    parser.add_argument("--replace", action="store_true", help="Write over a different file.")


def execute(options: Options, *, as_json: bool) -> int:
    require_own_machine("service install")
    host_and_port(options["bind"])
    home = Home()
    command = [*this_installation(), "serve", "--bind", options["bind"].strip()]
    # A service gets a bare PATH, on which it would find neither the agent CLIs nor their tools.
    variables = {"TIMON_HOME": str(home.path), "PATH": os.environ.get("PATH", os.defpath)}
    path, content, steps = _MANAGERS[options["manager"]](command, variables, home)
    if path.exists() and path.read_bytes() != content and "replace" not in options:
        raise Conflict(f"{path} exists, and differs.", "To write over it, add --replace.")
    home.create()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    if as_json:
        say_json({"path": str(path), "commands": list(steps.values())})
    else:
        say(f"Wrote {path}")
        layout.paragraph("The service gets this shell's PATH, and none of its other variables.")
        suggest(steps)
    return 0


def _systemd(command: list[str], variables: dict[str, str], home: Home) -> _Service:
    unit = _UNIT.format(
        command=" ".join(map(_quoted, [f":{command[0]}", *command[1:]])),
        variables=" ".join(_quoted(f"{name}={value}") for name, value in variables.items()),
        home=str(home.path).replace("%", "%%"),
    )
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    steps = {
        "Load it": "systemctl --user daemon-reload",
        "Start it": "systemctl --user enable timon && systemctl --user restart timon",
        "Keep it after logout": "loginctl enable-linger",
    }
    return _Service(config / "systemd/user/timon.service", unit.encode(), steps)


def _quoted(word: str) -> str:
    if not word.isprintable():
        raise InvalidInput(f"{show(word)} cannot go in a unit.", "Remove its control characters.")
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'


def _launchd(command: list[str], variables: dict[str, str], home: Home) -> _Service:
    agent = {
        "Label": "timon",
        "ProgramArguments": command,
        "EnvironmentVariables": variables,
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "AbandonProcessGroup": True,
        "ExitTimeOut": 90,
        "StandardOutPath": str(home.path / "service.log"),
        "StandardErrorPath": str(home.path / "service.log"),
    }
    path = Path.home() / "Library/LaunchAgents/timon.plist"
    steps = {"Start it": f"launchctl bootstrap gui/{os.getuid()} {shlex.quote(str(path))}"}
    return _Service(path, plistlib.dumps(agent), steps)


_MANAGERS = {"systemd": _systemd, "launchd": _launchd}
