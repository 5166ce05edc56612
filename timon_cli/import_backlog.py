"""`timon import`: a file or a folder by its path, where the operation takes bytes."""

import io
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
    parser.add_argument("--dry-run", action="store_true", help="Show the result; change nothing.")


def execute(options: Options, *, as_json: bool) -> int:
    arguments = dict(options)
    path = arguments.pop("path")
    try:
        arguments["name"], arguments["content"] = _read(path)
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


def _read(given: str) -> tuple[str, bytes]:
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
    found = [place for place in places if _task_files(place)][:1]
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


def _task_files(folder: Path) -> list[Path]:
    return sorted(path for name in rules.TASK_FOLDERS for path in folder.glob(f"{name}/*.md"))


def _zipped(folder: Path) -> bytes:
    paths, stream = _task_files(folder), io.BytesIO()
    limits.check_size(folder.name, sum(path.stat().st_size for path in paths))
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in paths:
            archive.writestr(path.relative_to(folder).as_posix(), path.read_bytes())
    return stream.getvalue()
