"""A Backlog.md folder, as a zip archive: one Markdown file with front matter for each task."""

import io
import re
import zipfile
from pathlib import PurePosixPath

import attrs
import yaml

from timon_core.rules.board.backlogs.decoding import Fields
from timon_core.rules.board.backlogs.entries import gather
from timon_core.rules.board.backlogs.items import (
    Backlog,
    Item,
    is_cancelled,
    key_of,
    note,
    state_of,
)
from timon_core.rules.board.backlogs.limits import check_size
from timon_core.rules.board.transfer import TASK_FOLDERS
from timon_core.rules.errors import InvalidInput, show
from timon_core.rules.text import decoded

FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?\n)---[ \t]*(?:\n|$)", re.DOTALL)
_MARKER = re.compile(r"^<!-- [A-Z_:]+:(?:BEGIN|END) -->[ \t]*\n?", re.MULTILINE)
# `assignee: @ada` is no YAML, yet Backlog.md accepts it.
_PEOPLE = re.compile(r"^(?:assignee|reporter):.*\n(?:[ \t]*- .*\n)*", re.MULTILINE)
_NUMBERED = re.compile(r"(?:([^\W\d]+)-?)?([0-9]+(?:\.[0-9]+)*)")
_NOT_TASKS = ("draft", "doc", "decision", "m")  # Prefixes whose numbers are counted apart.


def read_archive(name: str, content: bytes) -> Backlog:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            found = [each for each in archive.infolist() if _folders(each.filename)]
            members = [each for each in found if not _is_archived(each.filename)]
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
    backlog = read({path: files[path] for path in sorted(files, key=_by_number)})
    archived = (PurePosixPath(e.filename).name for e in found if _is_archived(e.filename))
    below = {show("/".join(folders)): None for path in files if len(folders := _folders(path)) > 1}
    notes = (
        *note("These are archived, and not imported", map(show, archived)),
        *note("The tasks in these subfolders are imported too", below),
    )
    return attrs.evolve(backlog, notes=notes)


def read(files: dict[str, bytes]) -> Backlog:
    items, left_out = gather(
        ((f"The file {show(path)}", path) for path in files),
        lambda place, path: _item(place, _folders(path), decoded(place, files[path])),
    )
    return Backlog(format="backlog.md", items=_renamed(items), left_out=left_out, tracker=True)


def number_of(id: str) -> str:
    """What stays of a task's id when the prefix or the padding changes: 3.1 of BACK-003.01."""
    found = _NUMBERED.fullmatch(id.casefold())
    if not found:
        return id
    kind = f"{found[1]}-" if found[1] in _NOT_TASKS else ""
    return kind + re.sub(r"\b0+(?=[0-9])", "", found[2])


def _renamed(items: list[Item]) -> list[Item]:
    """Backlog.md renames its files when the prefix changes, but not what they refer to."""
    known = {key_of(item.ref) for item in items}
    by_number: dict[str, set[str]] = {}
    for item in items:
        by_number.setdefault(number_of(item.ref), set()).add(key_of(item.ref))

    def present(ref: str) -> str:
        same = by_number.get(number_of(ref), set())
        return next(iter(same)) if key_of(ref) not in known and len(same) == 1 else ref

    renamed = []
    for item in items:
        needs, parent = tuple(map(present, item.needs)), present(item.parent)
        same = (needs, parent) == (item.needs, item.parent)
        remark = item.remark if same else "name a task by an older id, and find it by its number"
        renamed += [attrs.evolve(item, needs=needs, parent=parent, remark=remark)]
    return renamed


def _folders(member: str) -> tuple[str, ...]:
    """From the folder of tasks down to the file. Empty if the file is no task's."""
    path = PurePosixPath(member)
    if path.suffix.lower() != ".md" or re.match(r"(?i)\.|readme\.md", path.name):
        return ()
    folders = path.parts[:-1]
    starts = [at for at, name in enumerate(folders) if name in TASK_FOLDERS]
    # The last, since a zip of the repository has folders above, which may have any name.
    return folders[starts[-1] :] if starts else ()


def _is_archived(member: str) -> bool:
    folders = PurePosixPath(member).parts[:-1]
    return "archive" in folders[-len(_folders(member)) - 1 :]


def _by_number(path: str) -> tuple[bool, list[int]]:
    id = PurePosixPath(path).name.partition(" ")[0]
    return id.startswith("draft"), [int(number) for number in re.findall(r"[0-9]{1,9}", id)]


def _item(place: str, folders: tuple[str, ...], text: str) -> Item:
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
    # A folder such as `completed`, `drafts` or `later` says more than a status that was left over.
    by_folder = next((name for name in folders[::-1] if state_of(name) in ("done", "held")), "")
    status = task.text("status")
    if by_folder == "completed":
        status = status if is_cancelled(status) else "Done"
    elif by_folder == "drafts":
        status = "Draft"
    hold = f"it lies in {show(by_folder)}" if by_folder and state_of(status) != "held" else ""

    def refs(name: str) -> tuple[str, ...]:
        return tuple(prefix + id if id[0].isdigit() else id for id in task.texts(name))

    return Item(
        place=place,
        ref=task.id(),
        title=task.text("title"),
        description=body.strip(),
        status=status,
        priority=task.text("priority"),
        needs=refs("dependencies"),
        parent=next(iter(refs("parent_task_id")), ""),
        group=task.text("milestone"),
        born=task.text("created_date"),  # The id of an archived task is given out again.
        hold=hold or task.flaw(),
    )
