"""CSV as Jira, Linear, spreadsheets and Timon itself export it."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import count
from typing import Any

import attrs

from timon_core.rules.board.backlogs.columns import Header, names_of, reader
from timon_core.rules.board.backlogs.entries import gather
from timon_core.rules.board.backlogs.items import (
    Backlog,
    Item,
    key_of,
    note,
    ref_by_title,
    sections,
    state_of,
)
from timon_core.rules.board.csv_export import unguarded
from timon_core.rules.errors import InvalidInput, show

_TOTAL = re.compile(r"(?i)(grand |sub)?totals?:? [-0-9., ]+")
_RULE = re.compile(r"[-:= ]+")  # Under a Markdown table's header.
_NOTHING = ("-", "\u2013", "n/a", "none")
_UNDELIVERED = ("coding", "reviewing", "repairing", "grouped", "merging", "reverted")


class _Row:
    def __init__(self, header: Header, number: int, cells: list[str]) -> None:
        self.place = f"Row {number}"
        self.error: InvalidInput | None = None  # Why its cells cannot be told apart.
        self._columns = header.columns
        self._cells = [unguarded(cell).strip() for cell in cells]

    def all(self, field: str) -> list[str]:
        return [self._cells[at] for at in self._columns.get(field, ()) if at < len(self._cells)]

    def __getitem__(self, field: str) -> str:
        return next(iter(self.all(field)), "")

    def any(self, field: str) -> str:
        return next(filter(None, self.all(field)), "")


def _rows(text: str, header: Header, totals: list[str]) -> Iterator[_Row]:
    """Adds to `totals` the rows that are passed over as such."""
    # With one column there is nothing to separate, and programs then leave a comma unquoted.
    delimiter = header.delimiter if len(header.names) > 1 else "\x1f"
    for number, cells in _cells(text, delimiter):
        if number <= header.row:
            continue
        if isinstance(cells, InvalidInput):
            row = _Row(header, number, [])
            row.error = cells
            yield row
            continue
        filled = " ".join(filter(None, cells))
        if not filled.strip() or names_of(cells) == header.names or _RULE.fullmatch(filled):
            continue
        if _TOTAL.fullmatch(filled):
            totals.append(str(number))
            continue
        row = _Row(header, number, cells)
        if extra := "".join(cells[len(header.names) :]).strip():
            row.error = InvalidInput(
                f"Row {number} has more cells than the header in row {header.row}: "
                f"{show(extra)} is in no column.",
                f"Put double quotes around a text that holds {show(delimiter)}.",
            )
        yield row


def _cells(text: str, delimiter: str) -> Iterator[tuple[int, list[str] | InvalidInput]]:
    rows, lines = reader(text, delimiter, strict=True), text.split("\n")
    for number in count(1):
        start = rows.line_num
        try:
            if (cells := next(rows, None)) is None:
                return
        except csv.Error as error:
            cells = InvalidInput(
                f"Row {number} has a double quote that is not closed as CSV needs: {error}.",
                'Put double quotes around the whole cell, and write each one inside it as "".',
            )
            # After a quote that stays open, nobody can tell where any later row starts.
            if rows.line_num > start + 1 or lines[start].count('"') % 2:
                raise cells from None
        yield number, cells


def read(name: str, text: str, header: Header) -> Backlog:
    own = {"chain", "delivery"} <= header.columns.keys()
    tracker = header.is_jiras or {"team", "id", "parent"} <= header.columns.keys()
    totals: list[str] = []
    rows = _rows(text, header, totals)
    # Other rows may name one by its title, and Jira names a parent by its internal number.
    aliases: dict[str, str] = {}
    seen = Counter[str]()
    items, left_out = gather(
        ((r.place, r) for r in rows if not (own and (r["chain"] or r["type"] == "merge"))),
        lambda _, row: _item(row, aliases, seen, own=own, tracker=tracker),
    )
    aliases |= {key_of(item.ref): item.ref for item in items}
    linked = [
        attrs.evolve(
            item,
            needs=_refs(item.needs, aliases),
            blocks=_refs(item.blocks, aliases),
            parent=_parent(item.parent, aliases),
        )
        for item in items
    ]
    notes = () if own else _notes(header, items, tracker=tracker)
    return Backlog(
        format="csv",
        items=linked,
        left_out=left_out,
        tracker=tracker,
        source="" if tracker else name,
        notes=(*notes, *note("These rows are taken for totals, and not imported", totals)),
        once_without_ids=name if header.has_foreign_ids else "",
    )


def _notes(header: Header, items: list[Item], *, tracker: bool) -> Iterator[str]:
    if any(item.priority.isdigit() for item in items):
        yield "Priorities that are numbers are read as Timon's: 5 is urgent."
    # People name their own columns, and one of those may hold the dependencies.
    unread = [cell for cell in header.unread() if not tracker or "block" in cell.lower()]
    yield from note("These columns are not imported", map(show, unread))
    if header.unread() and header.columns.keys().isdisjoint(("status", "category", "done")):
        yield "No column gives a status, so all are open. See `--column status=HEADER`."


def _item(
    row: _Row, aliases: dict[str, str], seen: Counter[str], *, own: bool, tracker: bool
) -> Item:
    if row.error:
        raise row.error
    if tracker and not row["id"]:
        raise InvalidInput(f"{row.place} has no id, as every issue has.", "Give it its key.")
    title, unnumbered = key_of(row["title"]), ref_by_title(row["title"], seen)
    ref = row["id"] or unnumbered
    aliases.update(dict.fromkeys(filter(None, (title, key_of(_plain(row["number"])))), ref))
    if seen[title] > 1 and row["id"]:
        aliases.pop(title, None)  # It could mean either.
    type: Any = row["type"] if own and row["type"] in ("doc", "chore", "research") else "code"
    return Item(
        place=row.place,
        ref=ref,
        title=row["title"],
        description=sections(
            "\n\n".join(filter(None, row.all("description"))), acceptance_criteria=row["criteria"]
        ),
        status="" if own and row["delivery"] in _UNDELIVERED else _status(row),
        priority=row["priority"],
        type=type,
        needs=tuple(filter(None, row.all("depends-on"))),
        blocks=tuple(filter(None, row.all("blocks"))),
        parent=row.any("parent"),
        link=row["link"],
    )


def _status(row: _Row) -> str:
    """A team's own status is told by Jira's category or resolution, or by Linear's dates."""
    ended = row.any("done")
    by_date = "Done" if re.search(r"\d+\D+\d+\D+\d+", ended) else ""
    words = [row["status"], row["category"], ended, by_date]
    return next((word for word in words if state_of(word)), row["status"] or ended)


def _plain(cell: str) -> str:
    """10002 of `10,002` or `1.0002E+04`, which a spreadsheet makes of an id."""
    if re.fullmatch(r"[0-9]{1,3}([,.'\s][0-9]{3})+", cell):
        return re.sub(r"\D", "", cell)
    if re.fullmatch(r"(?i)[0-9]([.,][0-9]{1,15})?e\+[0-9]{1,2}", cell):
        return f"{float(cell.replace(',', '.')):f}"
    return cell


def _parent(cell: str, aliases: dict[str, str]) -> str:
    """There is one at most, so a comma inside a number separates nothing."""
    named = cell if key_of(cell) in aliases else _plain(cell)
    return next(iter(_refs((named,), aliases)), "")


def _refs(cells: tuple[str, ...], aliases: dict[str, str]) -> tuple[str, ...]:
    refs: list[str] = []
    for cell in cells:
        parts = [cell] if key_of(cell) in aliases else re.split(r"[,;\n]", cell)
        for part in parts:
            words = part.split()
            several = key_of(part) not in aliases and all(re.search(r"\d", w) for w in words)
            refs += words if several else [part.strip()]
    return tuple(aliases.get(key_of(ref), ref) for ref in refs if ref.lower() not in _NOTHING)
