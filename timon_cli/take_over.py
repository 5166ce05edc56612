"""`timon task take-over`: get a chain's worktree, and perhaps step into it."""

import os
from pathlib import Path

from timon_cli import layout
from timon_cli.errors import UsageError
from timon_cli.flags import add_flags as add_operations_flags
from timon_cli.flags import arguments_from
from timon_cli.parser import Options, Parser
from timon_cli.terminal import say_json
from timon_core import Timon
from timon_core.foundation.json_values import to_json
from timon_core.records import TakenOver

_TAKE_OVER = Timon.operation("rounds.take_over")


def add_flags(parser: Parser) -> None:
    add_operations_flags(parser, _TAKE_OVER)
    doc = "Resume the session here and now, then stay in a shell in the worktree."
    parser.add_argument("--shell", action="store_true", help=doc)


def execute(options: Options, *, as_json: bool) -> int:
    if as_json and "shell" in options:
        raise UsageError("--shell and --json are both given.", "Leave one of the two out.")
    with Timon.from_environment() as timon:
        taken = timon.rounds.take_over(**arguments_from(options, _TAKE_OVER))
    if as_json:
        say_json(to_json(taken))
        return 0
    _show(taken)
    if "shell" in options:
        _enter(taken)
    return 0


def _show(taken: TakenOver) -> None:
    id = taken.task.id
    layout.paragraph(
        f"#{id} is yours, and its agents are stopped: {taken.task.title}", style="bold"
    )
    place = {"worktree": taken.path, "branch": taken.branch, "merge_in_conflict": taken.conflicts}
    layout.fields(place | {"session": taken.note})
    resume = {"Resume its coder, unconfined": taken.command} if taken.command else {}
    layout.suggest(resume | {"When you are done": f"timon task hand-back {id}"})


def _enter(taken: TakenOver) -> None:
    if os.environ.get("TIMON_URL") and not Path(taken.path).is_dir():
        raise UsageError(f"{taken.path} is on the server.", "Sign in there, and run the command.")
    os.chdir(taken.path)
    shell = os.environ.get("SHELL") or "/bin/sh"
    os.execv("/bin/sh", ["sh", "-c", f'{taken.command or ":"}; exec "$0"', shell])
