"""CSV as Jira, Linear, spreadsheets and Timon itself export it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

import attrs

from timon_core.rules.board.backlogs.items import (
    Backlog,
    Item,
    key_of,
    letters,
    ref_by_title,
    sections,
    state_of,
)
from timon_core.rules.board.backlogs.limits import MAX_BACKLOG, within_limit
from timon_core.rules.board.csv_export import unguarded
from timon_core.rules.errors import InvalidInput, show, some

# What each field may be called, best first. Jira repeats a column for each link.
_NAMES = {
    "title": "title summary taskname tasktitle name task todo subject item issue",
    "id": "issuekey key identifier id taskid issueid number no nr #",
    "number": "issueid",
    "text": "description details body notes note",
    "criteria": "acceptancecriteria customfieldacceptancecriteria",
    "status": "status state",
    "category": "statuscategory",
    "ended": "resolution done completed complete canceled completedat",
    "priority": "priority prio",
    "needs": "dependson dependencies dependency depends predecessors blockedby "
    "blockedbydependencies inwardissuelinkblocks",
    "blocks": "blocks blocking blockingdependencies outwardissuelinkblocks",
    "parent": "parentkey parentissue parent parentid parenttask",
    "link": "url link",
    "team": "team",
    "type": "type",
    "chain": "chainid",
    "delivery": "delivery",
}
_SIGNS = ("team", "type", "chain", "delivery")  # Read only in Linear's or Timon's own export.
_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 50  # Rows.
# A total, or the rule under a Markdown table's header.
_NO_ENTRY = re.compile(r"(?i)(grand |sub)?totals?:? [-0-9., ]+|[-:= ]+")
_NOTHING = ("-", "\u2013", "n/a", "none")
_UNDELIVERED = ("coding", "reviewing", "repairing", "grouped", "merging", "reverted")


class Header(NamedTuple):
    row: int
    delimiter: str
    cells: list[str]
    names: list[str]
    columns: dict[str, list[int]]


def find_header(text: str) -> Header | None:
    """The early row that names the most fields, by whichever delimiter, if one is the title."""
    found = []
    for delimiter in _DELIMITERS:
        rows = islice(_reader(text[: 1 << 20], delimiter, strict=False), _HEADER_WITHIN)
        with suppress(csv.Error):
            for number, cells in enumerate(rows, 1):
                header = Header(number, delimiter, cells, _names(cells), {})
                for field, names in _NAMES.items():
                    if columns := _columns(header.names, names):
                        header.columns[field] = columns
                found += [header] if "title" in header.columns or len(cells) > 1 else []
    # Where the header lacks a title, a cell that says "To do" must not stand in for it.
    best = max(found, key=lambda h: (len(h.columns), len(h.names), -h.row), default=None)
    return best if best and "title" in best.columns else None


def _names(cells: list[str]) -> list[str]:
    return [letters(cell[:100]) or cell.strip() for cell in cells]


def _columns(header: list[str], names: str) -> list[int]:
    present = [name for name in names.split() if name in header]
    return [at for name in present for at, each in enumerate(header) if each == name]


def _reader(text: str, delimiter: str, *, strict: bool) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BACKLOG))
    stream = io.StringIO(text)
    return csv.reader(stream, delimiter=delimiter, strict=strict, skipinitialspace=True)


def first_lines(text: str, header: Header) -> Iterator[int]:
    """The line on which each row starts. A quoted cell may span several."""
    reader: Any = _reader(text, header.delimiter, strict=False)
    yield 1
    with suppress(csv.Error):
        for _ in reader:
            yield reader.line_num + 1


class _Row:
    def __init__(self, header: Header, number: int, cells: list[str]) -> None:
        self.place = f"Row {number}"
        self._columns = header.columns
        self._cells = [unguarded(cell).strip() for cell in cells]

    def all(self, field: str) -> list[str]:
        return [self._cells[at] for at in self._columns.get(field, ()) if at < len(self._cells)]

    def __getitem__(self, field: str) -> str:
        return next(iter(self.all(field)), "")

    def any(self, field: str) -> str:
        return next(filter(None, self.all(field)), "")


def _rows(text: str, header: Header) -> Iterator[_Row]:
    # With one column there is nothing to separate, and programs then leave a comma unquoted.
    delimiter = header.delimiter if len(header.names) > 1 else "\x1f"
    number = 0
    try:
        for number, cells in enumerate(_reader(text, delimiter, strict=True), 1):
            if number <= header.row or not "".join(cells).strip() or _names(cells) == header.names:
                continue
            if _NO_ENTRY.fullmatch(" ".join(filter(None, cells))):
                continue
            if extra := "".join(cells[len(header.names) :]).strip():
                raise InvalidInput(
                    f"Row {number} has more cells than the header in row {header.row}: "
                    f"{show(extra)} is in no column.",
                    f"Put double quotes around a text that holds {show(delimiter)}.",
                )
            yield _Row(header, number, cells)
    except csv.Error as error:
        raise InvalidInput(
            f"Row {number + 1} has a double quote that is not closed as CSV needs: {error}.",
            'Put double quotes around the whole cell, and write each one inside it as "".',
        ) from None


def read(name: str, text: str, header: Header) -> Backlog:
    own = {"chain", "delivery"} <= header.columns.keys()
    tracker = "issuekey" in header.names or {"team", "id", "parent"} <= header.columns.keys()
    rows = (r for r in _rows(text, header) if not (own and (r["chain"] or r["type"] == "merge")))
    # Other rows may name one by its title, and Jira names a parent by its internal number.
    aliases: dict[str, str] = {}
    items = within_limit(_items(rows, aliases, own=own, tracker=tracker))
    aliases |= {key_of(item.ref): item.ref for item in items}
    linked = [
        attrs.evolve(
            item,
            needs=_refs(item.needs, aliases),
            blocks=_refs(item.blocks, aliases),
            parent=next(iter(_refs((item.parent,), aliases)), ""),
        )
        for item in items
    ]
    notes = []
    if not own and any(item.priority.isdigit() for item in items):
        notes += ["Priorities that are numbers are read as Timon's: 5 is urgent."]
    # People name their own columns, and one of those may hold the dependencies.
    if not (own or tracker) and (unread := _unread(header)):
        notes += [f"These columns are not imported: {some(map(show, unread))}."]
    source = "" if tracker else name
    return Backlog(format="csv", items=linked, tracker=tracker, source=source, notes=tuple(notes))


def _unread(header: Header) -> list[str]:
    read = {at for field, ats in header.columns.items() if field not in _SIGNS for at in ats}
    return [cell.strip() for at, cell in enumerate(header.cells) if cell.strip() and at not in read]


def _items(
    rows: Iterator[_Row], aliases: dict[str, str], *, own: bool, tracker: bool
) -> Iterator[Item]:
    seen = Counter[str]()
    for row in rows:
        if tracker and not row["id"]:
            raise InvalidInput(f"{row.place} has no id, as every issue has.", "Remove that row.")
        title, unnumbered = key_of(row["title"]), ref_by_title(row["title"], seen)
        ref = row["id"] or unnumbered
        aliases.update(dict.fromkeys(filter(None, (title, key_of(row["number"]))), ref))
        if seen[title] > 1 and row["id"]:
            del aliases[title]  # It could mean either.
        type: Any = row["type"] if own and row["type"] in ("doc", "chore", "research") else "code"
        yield Item(
            place=row.place,
            ref=ref,
            title=row["title"],
            description=sections(
                "\n\n".join(filter(None, row.all("text"))), acceptance_criteria=row["criteria"]
            ),
            status="" if own and row["delivery"] in _UNDELIVERED else _status(row),
            priority=row["priority"],
            type=type,
            needs=tuple(filter(None, row.all("needs"))),
            blocks=tuple(filter(None, row.all("blocks"))),
            parent=row.any("parent"),
            link=row["link"],
        )


def _status(row: _Row) -> str:
    """A team's own status is told by Jira's category or resolution, or by Linear's dates."""
    ended = row.any("ended")
    by_date = "Done" if re.search(r"\d+\D+\d+\D+\d+", ended) else ""
    words = [row["status"], row["category"], ended, by_date]
    return next((word for word in words if state_of(word)), row["status"] or ended)


def _refs(cells: tuple[str, ...], aliases: dict[str, str]) -> tuple[str, ...]:
    refs: list[str] = []
    for cell in cells:
        parts = [cell] if key_of(cell) in aliases else re.split(r"[,;\n]", cell)
        for part in parts:
            words = part.split()
            several = key_of(part) not in aliases and all(re.search(r"\d", w) for w in words)
            refs += words if several else [part.strip()]
    return tuple(aliases.get(key_of(ref), ref) for ref in refs if ref.lower() not in _NOTHING)
