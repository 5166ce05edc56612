"""`timon run`."""

import signal
import sys

from timon_cli.errors import UsageError
from timon_cli.layout import paragraph
from timon_cli.parser import Options, Parser
from timon_cli.progress import watch
from timon_cli.terminal import can_redraw, say, say_json
from timon_cli.views import board
from timon_core import Timon
from timon_core.foundation.json_values import to_json


def add_flags(parser: Parser) -> None:
    ending = parser.add_mutually_exclusive_group()
    ending.add_argument(
        "--until-idle",
        action="store_true",
        help="Return when all that is left needs a person. Exit 1 if anything is left.",
    )
    ending.add_argument(
        "--once", action="store_true", help="Do what can be done now, and wait for no agent."
    )
    parser.add_argument(
        "--plain", action="store_true", help="Print lines only, with no live view on a terminal."
    )
    parser.add_argument(
        "--max-wait",
        type=float,
        metavar="SECONDS",
        help="With --until-idle, do not wait for a retry or start time that is further away.",
    )


def execute(options: Options, *, as_json: bool) -> int:
    until_idle = "until_idle" in options
    if "max_wait" in options and not until_idle:
        raise UsageError("--max-wait works only with --until-idle.", "Add --until-idle.")
    live = not options.pop("plain", False) and "once" not in options and can_redraw()
    signals: list[int] = []
    with Timon.from_environment() as timon:
        summary = watch(timon, quiet=as_json, live=live, on_signal=signals.append, **options)
        asking = timon.workflow_nodes.waiting().items
    if as_json:
        say_json(to_json(summary))
    else:
        board.summary(summary, asking)
        if summary.working:
            say()
            paragraph(
                "Agents and checks go on in the background. `timon run` picks up their work, "
                "and `timon stop` ends them."
            )
    # A script that reads the output ends a run with a signal, and counts on the codes below.
    if signal.SIGINT in signals and sys.stdout.isatty():
        return 130
    return 1 if until_idle and (summary.left or summary.working or summary.forges or asking) else 0
