"""`timon import`: a file or a folder by its path, where the operation takes bytes."""

import io
import os
import zipfile
from pathlib import Path
from typing import get_args

from timon_cli.current_project import project_here
from timon_cli.files import open_input
from timon_cli.parser import Options, Parser
from timon_cli.terminal import say_json
from timon_cli.views import transfer
from timon_core import InvalidInput, Timon
from timon_core.foundation.json_values import to_json
from timon_core.rules.board import transfer as rules
from timon_core.rules.board.backlogs import limits
from timon_core.rules.errors import show

# Where the tools keep their backlog, seen from a repository or from a folder of their own.
_FOLDERS = ("backlog", ".backlog", ".")
_FILES = (
    *(".taskmaster/tasks/tasks.json", "tasks/tasks.json", "tasks.json"),
    *(".beads/issues.jsonl", "issues.jsonl"),
)


def add_flags(parser: Parser) -> None:
    parser.add_argument(
        "path",
        metavar="FILE_OR_DIR",
        help="A Backlog.md folder, Task Master's tasks.json, beads' issues.jsonl, the JSON of "
        "`gh issue list`, CSV, a Markdown checklist, or the JSON of `timon export`. - is stdin.",
    )
    parser.add_argument(
        "--project",
        metavar="SLUG",
        help="The project that gets the backlog. In a project's folder, that project.",
    )
    parser.add_argument(
        "--as", dest="into", choices=get_args(rules.Destination), help="Default: tasks."
    )
    parser.add_argument(
        "--column",
        dest="columns",
        action="append",
        metavar="FIELD=HEADER",
        help=f"The table's column for a field: {', '.join(rules.COLUMN_FIELDS)}. Repeatable.",
    )
    parser.add_argument("--dry-run", action="store_true", help="Show the result; change nothing.")


def execute(options: Options, *, as_json: bool) -> int:
    arguments = dict(options)
    path = arguments.pop("path")
    try:
        arguments["name"], arguments["content"] = read_backlog(path)
    except OSError as error:
        raise InvalidInput(
            f"{show(error.filename or path)} cannot be read: {error.strerror}.",
            "Give the path of a file or a folder.",
        ) from None
    operation = Timon.operation("transfer.import_file")
    with Timon.from_environment() as timon:
        if "project" not in arguments and not rules.is_export(arguments["content"]):
            arguments["project"] = project_here(timon, operation, arguments)
        result = timon.call(operation.name, arguments)
        if as_json:
            say_json(to_json(result))
        else:
            transfer.imported(timon, result)
    return 0


def read_backlog(given: str) -> tuple[str, bytes]:
    if given != "-" and Path(given).is_dir():
        if (backlog := _backlog_in(Path(given))).is_dir():
            return "backlog.zip", _zipped(backlog)
        given = str(backlog)
    name = "stdin" if given == "-" else Path(given).name
    with open_input(given) as stream:
        content = stream.read(limits.MAX_BACKLOG + 1)
        if rules.is_export(content):
            return name, content + stream.read()
    limits.check_size(name, len(content))
    return name, content


def _backlog_in(folder: Path) -> Path:
    folder = folder.resolve()
    places = [folder / name for name in _FOLDERS]
    places += [folder.parent] if folder.name == "tasks" else []
    found = [place for place in places if _is_backlog(place)][:1]
    found += [folder / name for name in _FILES if (folder / name).is_file()]
    if len(found) == 1:
        return found[0]
    if found:
        raise InvalidInput(
            f"{folder} holds both {found[0]} and {found[1]}.", "Import one of them by its path."
        )
    raise InvalidInput(
        f"{folder} holds no backlog of Backlog.md, Task Master or beads.",
        "Give the path of the file to import.",
    )


def _is_backlog(folder: Path) -> bool:
    """Any repository may have Markdown somewhere below a folder `tasks`."""
    its_own = folder.name in _FOLDERS or (folder / "config.yml").is_file()
    pattern = "**/*.md" if its_own else "*.md"
    return any(any((folder / name).glob(pattern)) for name in rules.TASK_FOLDERS)


def _zipped(folder: Path) -> bytes:
    below = (*rules.TASK_FOLDERS, "archive")
    found = sorted(path for name in below for path in (folder / name).rglob("*.[mM][dD]"))
    paths = [path for path in found if not path.is_dir()]
    # Of an archived task or a broken link only the name is sent, for the result to give.
    read = {p for p in paths if p.is_file() and not p.is_relative_to(folder / "archive")}
    limits.check_size(folder.name, sum(path.stat().st_size for path in read))
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in paths:
            name = os.fsencode(path.relative_to(folder).as_posix()).decode(errors="replace")
            archive.writestr(name, path.read_bytes() if path in read else b"")
    return stream.getvalue()
