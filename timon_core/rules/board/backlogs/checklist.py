"""A Markdown checklist. A box below another is its subtask, and other text there describes it."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from attrs import Factory, define

from timon_core.rules.board.backlogs.items import Backlog, Item, ref_by_title
from timon_core.rules.board.backlogs.limits import MAX_ITEMS, within_limit

_BULLET = r"[-*+•\u2013]|[0-9]+[.)]"
_BOX = re.compile(rf"\s*+(?:(?:{_BULLET})\s*+|(?=\[[ xX]\]))\[(\s*+[^\]]?\s*+)\](?![(:\[])(.*)")
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,}|<!--(?!.*-->))")
_HEADING = re.compile(r"#{2,6}\s+(.*)")
_STATUSES = {"x": "done", "✓": "done", "✔": "done", "-": "cancelled", "": "", "/": "started"}


@define
class _Entry:
    line: int
    indent: int
    mark: str
    title: str
    group: str
    parent: "_Entry | None"
    text: list[str] = Factory(list)
    ref: str = ""


def lines_with_boxes(text: str) -> set[int]:
    return {entry.line for entry in islice(_entries(text), MAX_ITEMS)}


def read(text: str) -> Backlog:
    # An entry's text follows it, so all are read first. One past the limit is enough to refuse.
    entries = list(islice(_entries(text), MAX_ITEMS + 1))
    return Backlog(format="checklist", items=within_limit(_items(entries)), tracker=False)


def _entries(text: str) -> Iterator[_Entry]:
    above: list[_Entry] = []
    group = fence = ""
    for number, line in enumerate(text.split("\n"), 1):
        line = line.expandtabs(4)
        indent = len(line) - len(line.lstrip())
        while line.strip() and above and above[-1].indent >= indent:
            above.pop()
        if not fence and (box := _BOX.match(line)) and box[2].strip():
            parent = above[-1] if above else None
            above.append(_Entry(number, indent, box[1].strip(), box[2], group, parent))
            yield above[-1]
            continue
        if above:
            above[-1].text.append(line)
        if fence:
            fence = "" if fence in line else fence
        elif opening := _FENCE.match(line):
            fence = opening[1].replace("<!--", "-->")
        elif heading := _HEADING.match(line):
            group = heading[1].strip("# ")


def _items(entries: list[_Entry]) -> Iterator[Item]:
    seen = Counter[str]()
    for entry in entries:
        entry.ref = ref_by_title(entry.title, seen)
        yield Item(
            place=f"Line {entry.line}",
            ref=entry.ref,
            title=entry.title,
            description=textwrap.dedent("\n".join(entry.text)).strip(),
            status=_STATUSES.get(entry.mark.lower(), f"[{entry.mark}]"),
            parent=entry.parent.ref if entry.parent else "",
            group=entry.group,
        )
