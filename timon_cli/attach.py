"""`timon task attach`: files by their paths, where the operation takes their bytes."""

from timon_cli.files import read_attachments
from timon_cli.flags import arguments_from
from timon_cli.parser import Options, Parser
from timon_cli.terminal import say_json
from timon_cli.views import attachments
from timon_core import Timon
from timon_core.foundation.json_values import to_json
from timon_core.rules.board import attachments as rules
from timon_core.rules.values import Page


def add_flags(parser: Parser) -> None:
    parser.add_argument("id", metavar="ID", help="The task's id.")
    parser.add_argument(
        "files",
        metavar="FILE",
        nargs="+",
        help=f"An image or a document of at most {rules.MAX_FILE // rules.MB} MB.",
    )


def execute(options: Options, *, as_json: bool) -> int:
    id = arguments_from(options, Timon.operation("attachments.add"))["id"]
    file, *others = files = read_attachments(options["files"])
    with Timon.from_environment() as timon:
        first = timon.attachments.add(id, name=file.name, content=file.content, others=others)
        held = timon.tasks.get(id).attachments
        added = [each for each in held if 0 <= each.id - first.id < len(files)]
        if as_json:
            say_json(to_json(Page(tuple(map(to_json, added)))))
        else:
            for each in added:
                attachments.added(each)
    return 0
