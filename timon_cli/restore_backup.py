"""`timon backup restore`."""

import shlex

from timon_cli import layout
from timon_cli.layout import suggest
from timon_cli.local import require_own_machine
from timon_cli.parser import Options, Parser
from timon_cli.terminal import say_json
from timon_core import Timon
from timon_core.foundation.json_values import to_json


def add_flags(parser: Parser) -> None:
    parser.add_argument("backup", metavar="BACKUP", help="The backup's folder.")


def execute(options: Options, *, as_json: bool) -> int:
    require_own_machine("backup restore")
    restored = Timon.restore(options["backup"])
    if as_json:
        say_json(to_json(restored))
        return 0
    layout.paragraph(
        f"Restored {restored.backup}. The board is paused: work that has landed since is open "
        "on it again. Tokens that were revoked since work again."
    )
    steps = {"Look it over": "timon task list --all-projects", "Go on": "timon resume --board-only"}
    if restored.replaced:
        steps["Undo this"] = f"timon backup restore {shlex.quote(restored.replaced)}"
    suggest(steps)
    return 0
