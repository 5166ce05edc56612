"""`timon task attach`: files by their paths, where the operation takes one file's bytes."""

from pathlib import Path

from timon_cli.files import read_limited
from timon_cli.flags import arguments_from
from timon_cli.parser import Options, Parser
from timon_cli.terminal import say_json
from timon_cli.views import attachments
from timon_core import InvalidInput, Timon
from timon_core.foundation.json_values import read_argument, to_json
from timon_core.rules.board import attachments as rules
from timon_core.rules.errors import show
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
        for file in map(_read, options["files"]):
            size = len(file.content)
            rules.check_room(id, held, file.name, size)
            held += [rules.Attachment(id=0, task_id=id, name=file.name, media_type="", size=size)]
            files += [file]
        added = tuple(timon.attachments.add(id, name=f.name, content=f.content) for f in files)
        if as_json:
            say_json(to_json(Page(tuple(map(to_json, added)))))
        else:
            for each in added:
                attachments.added(each)
    return 0


def _read(path: str) -> rules.File:
    content = read_limited(path, rules.MAX_FILE)
    if len(content) > rules.MAX_FILE:
        raise InvalidInput(
            f"{show(path)} is over the {rules.MAX_FILE // rules.MB} MB that a file may have.",
            "Attach a smaller copy, or the part that matters.",
        )
    name = read_argument("name", Path(path).name, rules.FileName)
    return rules.File(name=name, media_type=rules.media_type(name, content), content=content)
