"""`timon terminal`: open a project's terminal, and attach to it."""

import os
import shlex
import sys
from pathlib import Path

from timon_cli.current_project import project_here
from timon_cli.flags import add_flags as add_operations_flags
from timon_cli.parser import Options, Parser
from timon_cli.terminal import say_json
from timon_cli.views import terminals
from timon_core import Timon
from timon_core.foundation.json_values import to_json

_OPEN = Timon.operation("terminals.open")


def add_flags(parser: Parser) -> None:
    add_operations_flags(parser, _OPEN)
    parser.add_argument(
        "--no-project", action="store_true", help="Take no project from the current folder."
    )


def execute(options: Options, *, as_json: bool) -> int:
    with Timon.from_environment() as timon:
        project = options.get("project")
        if project is None and "no_project" not in options:
            project = project_here(timon, _OPEN, {})
        terminal = timon.terminals.open(project)
    if as_json:
        say_json(to_json(terminal))
    elif sys.stdin.isatty() and sys.stdout.isatty() and Path(terminal.socket).is_socket():
        # With TMUX set, tmux would refuse to run inside the user's own.
        env = {name: value for name, value in os.environ.items() if name != "TMUX"}
        os.execvpe("tmux", shlex.split(terminal.command), env)
    else:
        terminals.opened(terminal)
    return 0
