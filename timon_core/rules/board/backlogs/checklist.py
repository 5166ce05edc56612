"""A Markdown checklist. A box below another is its subtask, and other text there describes it."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from attrs import Factory, define

from timon_core.rules.board.backlogs.checklist_order import in_order
from timon_core.rules.board.backlogs.entries import gather
from timon_core.rules.board.backlogs.items import Backlog, Item, note, one_line, ref_by_title
from timon_core.rules.board.backlogs.limits import MAX_ITEMS

_BULLET = r"[-*+•\u2013]|[0-9]+[.)]"
_BOX = re.compile(rf"\s*+(?:(?:{_BULLET})\s*+|(?=\[[ xX]\]))\[(\s*+[^\]]?\s*+)\](?![(:\[])(.*)")
_ANY_BOX = re.compile(r"[-*+] \[[ xX]\] +\S")
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,}|<!--(?!.*-->))")
_HEADING = re.compile(r"(#{1,6})\s+(.*)")
_PHASE = re.compile(r"(?i)\W*phase +(?:[0-9]|[a-z]\b)")
_OPTIONAL = re.compile(r"\\?\*\s")  # Kiro's star, right after the box.
_NUMBERED = re.compile(r"\s*[0-9]+\.[0-9.]*\s")
_STATUSES = {"x": "done", "✓": "done", "✔": "done", "-": "started", "": "", "/": "started"}


@define
class _Entry:
    line: int
    indent: int
    mark: str
    title: str
    group: str
    phase: int  # The line of its heading, or 0.
    parent: "_Entry | None"
    text: list[str] = Factory(list)
    ref: str = ""


def lines_with_boxes(text: str) -> set[int]:
    return {entry.line for entry in islice(_entries(text, []), MAX_ITEMS)}


def read(text: str) -> Backlog:
    # An entry's text follows it, so all are read first. One past the limit is enough to refuse.
    hidden: list[int] = []
    entries = list(islice(_entries(text, hidden), MAX_ITEMS + 1))
    seen = Counter[str]()
    items, left_out = gather(
        ((f"Line {entry.line}", entry) for entry in entries),
        lambda place, entry: _item(place, entry, seen),
    )
    return Backlog(
        format="checklist",
        items=in_order(items, {entry.ref: entry.phase for entry in entries if entry.phase}),
        left_out=left_out,
        tracker=False,
        notes=note(
            "These lines' boxes are quoted or follow text, and not imported", map(str, hidden)
        ),
    )


def _entries(text: str, hidden: list[int]) -> Iterator[_Entry]:
    """Adds to `hidden` the lines whose boxes become neither an entry nor the text of one."""
    above: list[_Entry] = []
    group = fence = ""
    phase = phase_level = 0
    for number, line in enumerate(text.split("\n"), 1):
        line = line.expandtabs(4)
        indent = len(line) - len(line.lstrip())
        while line.strip() and above and above[-1].indent >= indent:
            above.pop()
        if not fence and (box := _BOX.match(line)) and box[2].strip():
            parent = above[-1] if above else None
            above.append(_Entry(number, indent, box[1].strip(), box[2], group, phase, parent))
            yield above[-1]
            continue
        if above:
            above[-1].text.append(line)
        elif _ANY_BOX.search(line):
            hidden.append(number)
        if fence:
            fence = "" if fence in line else fence
        elif opening := _FENCE.match(line):
            fence = opening[1].replace("<!--", "-->")
        elif heading := _HEADING.match(line):
            level = len(heading[1])
            group = heading[2].strip("# ") if level > 1 else group
            if _PHASE.match(heading[2]):
                phase, phase_level = number, level
            elif level <= phase_level:
                phase = 0


def _item(place: str, entry: _Entry, seen: Counter[str]) -> Item:
    star = _OPTIONAL.match(entry.title)
    title = entry.title[star.end() :] if star else entry.title
    entry.ref = one_line(ref_by_title(title, seen))
    remark = "are marked as optional, and run like the others" if star else ""
    # Kiro numbers its tasks. Other tools write a dash for what is cancelled.
    unclear = entry.mark == "-" and not _NUMBERED.match(title)
    if entry.mark == "-" and not unclear:
        remark = "are marked [-], which is read as in progress"
    return Item(
        place=place,
        ref=entry.ref,
        title=title,
        description=textwrap.dedent("\n".join(entry.text)).strip(),
        status=_STATUSES.get(entry.mark.lower(), f"[{entry.mark}]"),
        parent=entry.parent.ref if entry.parent else "",
        group=entry.group,
        hold="[-] may mean in progress or cancelled" if unclear else "",
        remark=remark,
    )
