"""A Backlog.md folder, as a zip archive: one Markdown file with front matter for each task."""

import io
import re
import zipfile
from pathlib import PurePosixPath

import yaml

from timon_core.rules.board.backlogs.decoding import Fields
from timon_core.rules.board.backlogs.items import Backlog, Item
from timon_core.rules.board.backlogs.limits import check_size, within_limit
from timon_core.rules.board.transfer import TASK_FOLDERS
from timon_core.rules.errors import InvalidInput, show
from timon_core.rules.text import decoded

FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?\n)---[ \t]*(?:\n|$)", re.DOTALL)
_MARKER = re.compile(r"^<!-- [A-Z_:]+:(?:BEGIN|END) -->[ \t]*\n?", re.MULTILINE)
# `assignee: @ada` is no YAML, yet Backlog.md accepts it.
_PEOPLE = re.compile(r"^(?:assignee|reporter):.*\n(?:[ \t]*- .*\n)*", re.MULTILINE)


def read_archive(name: str, content: bytes) -> Backlog:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = [each for each in archive.infolist() if _is_task(each.filename)]
            check_size(name, sum(each.file_size for each in members))
            files = {each.filename: archive.read(each) for each in members}
    except InvalidInput:
        raise
    except Exception as error:  # noqa: BLE001  Each decompressor has errors of its own.
        raise InvalidInput(
            f"The archive {show(name)} cannot be read: {error}.", "Import the folder itself."
        ) from None
    if not files:
        raise InvalidInput(
            f"{show(name)} holds no Backlog.md task, such as 'tasks/task-1 - Title.md'.",
            "Give the folder `backlog`. Save a workbook as 'CSV UTF-8' first.",
        )
    return read({path: decoded(show(path), files[path]) for path in sorted(files, key=_by_number)})


def read(files: dict[str, str]) -> Backlog:
    items = within_limit(_item(PurePosixPath(path), text) for path, text in files.items())
    return Backlog(format="backlog.md", items=items, tracker=True)


def _is_task(member: str) -> bool:
    path = PurePosixPath(member)
    in_use = path.parent.name in TASK_FOLDERS and path.parent.parent.name != "archive"
    return in_use and path.suffix == ".md" and not re.match(r"(?i)\.|readme\.md", path.name)


def _by_number(path: str) -> tuple[bool, list[int]]:
    id = PurePosixPath(path).name.partition(" ")[0]
    return id.startswith("draft"), [int(number) for number in re.findall(r"[0-9]{1,9}", id)]


def _item(path: PurePosixPath, text: str) -> Item:
    place = f"The file {show(str(path))}"
    if not (front := FRONT_MATTER.match(text)):
        raise InvalidInput(
            f"{place} does not start with front matter between two lines of ---.",
            "Mend it, or move it out of that folder.",
        )
    try:
        # Every value stays text: task 2.10 is not task 2.1.
        task = Fields(place, yaml.load(_PEOPLE.sub("", front[1]), yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError) as error:
        raise InvalidInput(
            f"{place} has front matter that is not YAML: {' '.join(str(error).split())}",
            "Mend it. A title with a colon needs quotes.",
        ) from None
    body = _MARKER.sub("", text[front.end() :]).strip().removeprefix("## Description")
    prefix = re.sub(r"[0-9.]+$", "", task.id()).replace("DRAFT", "TASK")

    def refs(name: str) -> tuple[str, ...]:
        return tuple(prefix + id if id[0].isdigit() else id for id in task.texts(name))

    return Item(
        place=place,
        ref=task.id(),
        title=task.text("title"),
        description=body.strip(),
        status="Done" if path.parent.name == "completed" else task.text("status"),
        priority=task.text("priority"),
        needs=refs("dependencies"),
        parent=next(iter(refs("parent_task_id")), ""),
        group=task.text("milestone"),
        born=task.text("created_date"),  # The id of an archived task is given out again.
    )
