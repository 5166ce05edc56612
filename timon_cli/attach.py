"""`timon task attach`: files by their paths, where the operation takes one file's bytes."""

from timon_cli.files import read_attachment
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
    with Timon.from_environment() as timon:
        # All are judged before one is sent, so that a refused command can be typed again.
        held, files = list(timon.tasks.get(id).attachments), []
        for file in map(read_attachment, options["files"]):
            kind, size = rules.media_type(file.name, file.content), len(file.content)
            rules.check_room(id, held, file.name, size)
            held += [rules.Attachment(id=0, task_id=id, name=file.name, media_type=kind, size=size)]
            files += [file]
        added = tuple(timon.attachments.add(id, name=f.name, content=f.content) for f in files)
        if as_json:
            say_json(to_json(Page(tuple(map(to_json, added)))))
        else:
            for each in added:
                attachments.added(each)
    return 0
