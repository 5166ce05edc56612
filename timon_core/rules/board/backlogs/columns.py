"""Finding a table's header, and the field that each of its columns holds."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from timon_core.rules.board.backlogs import languages
from timon_core.rules.board.backlogs.items import letters
from timon_core.rules.board.backlogs.limits import MAX_BACKLOG
from timon_core.rules.board.transfer import COLUMN_FIELDS
from timon_core.rules.errors import InvalidInput, show, some

# What each field may be called, best first. Jira repeats a column for each link.
_ENGLISH = {
    "title": "title summary taskname tasktitle name task todo subject item issue",
    "id": "issuekey key identifier id taskid issueid number no nr #",
    "number": "issueid",
    "description": "description details body notes note",
    "criteria": "acceptancecriteria customfieldacceptancecriteria",
    "status": "status state",
    "category": "statuscategory",
    "done": "resolution done completed complete canceled completedat",
    "priority": "priority prio",
    "depends-on": "dependson dependencies dependency depends predecessors blockedby "
    "blockedbydependencies inwardissuelinkblocks",
    "blocks": "blocks blocking blockingdependencies outwardissuelinkblocks",
    "parent": "parentkey parentissue parent parentid parenttask",
    "link": "url link",
    "team": "team",
    "type": "type",
    "chain": "chainid",
    "delivery": "delivery",
}
_NAMES = {
    field: f"{names} {languages.HEADERS.get(field, '')}".split()
    for field, names in _ENGLISH.items()
}
_ALSO_VALUES = ("task", "todo", "item", "issue")  # As a row's type or status.
_SIGNS = ("team", "type", "chain", "delivery")  # Read only in Linear's or Timon's own export.
_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 50  # Rows.

Chosen = Sequence[tuple[str, str]]  # A field, and the header that a person has named for it.


class Header(NamedTuple):
    row: int
    delimiter: str
    cells: list[str]
    names: list[str]
    columns: dict[str, list[int]]

    @property
    def is_jiras(self) -> bool:
        return not {"issuekey", *languages.ISSUE_KEYS.split()}.isdisjoint(self.names)

    @property
    def has_foreign_ids(self) -> bool:
        ids = self.columns.get("id")
        return bool(ids and not {self.names[at] for at in ids} <= {*_ENGLISH["id"].split()})

    def unread(self) -> list[str]:
        read = {at for field, ats in self.columns.items() if field not in _SIGNS for at in ats}
        cells = (cell.strip() for at, cell in enumerate(self.cells) if at not in read)
        return list(dict.fromkeys(filter(None, cells)))


def chosen_columns(words: Sequence[str]) -> Chosen:
    chosen = []
    for word in words:
        name, _, header = word.partition("=")
        field = next((each for each in COLUMN_FIELDS if letters(each) == letters(name)), None)
        if field is None or not header.strip():
            raise InvalidInput(
                f"{show(word)} does not name a field and its column.",
                f"Write FIELD=HEADER, where the field is one of {', '.join(COLUMN_FIELDS)}.",
            )
        chosen += [(field, header.strip())]
    return chosen


def find_header(name: str, text: str, chosen: Chosen = ()) -> Header | None:
    """The early row that names the most fields, by whichever delimiter, if one is the title."""
    rows = _early_rows(text, chosen)
    wanted = {*names_of([header for _, header in chosen])}
    # Where the header lacks a title, a cell that says "To do" must not stand in for it.
    best = max(
        (row for row in rows if "title" in row.columns or len(row.cells) > 1),
        key=lambda h: (len(wanted & {*h.names}), len(h.columns), len(h.names), -h.row),
        default=None,
    )
    for _, header in chosen:
        if best is None or names_of([header])[0] not in best.names:
            raise InvalidInput(
                f"{show(name)} has no column {show(header)}.",
                f"Name one of its columns: {likely_headers(text)}.",
            )
    if best is None or "title" not in best.columns:
        return None
    if not chosen and len(best.columns) == 1:
        above = (h for h in rows if h.delimiter == best.delimiter and h.row < best.row)
        is_value = best.names[best.columns["title"][0]] in _ALSO_VALUES
        if is_value and any(_width(row) >= max(_width(best), 2) for row in above):
            return None
    return best


def likely_headers(text: str) -> str:
    """For a refusal: the cells of the fullest early row."""
    fullest = max(_early_rows(text, ()), key=lambda h: (_width(h), -h.row), default=None)
    cells = dict.fromkeys(filter(None, map(str.strip, fullest.cells if fullest else ())))
    return some(map(show, cells), 20)


def _width(row: Header) -> int:
    return sum(map(bool, row.names))


def _early_rows(text: str, chosen: Chosen) -> list[Header]:
    found = []
    for delimiter in _DELIMITERS:
        rows = islice(reader(text[: 1 << 20], delimiter, strict=False), _HEADER_WITHIN)
        with suppress(csv.Error):
            for number, cells in enumerate(rows, 1):
                names = names_of(cells)
                found += [Header(number, delimiter, cells, names, _columns(names, chosen))]
    return found


def names_of(cells: list[str]) -> list[str]:
    return [letters(cell[:100]) or cell.strip() for cell in cells]


def _columns(names: list[str], chosen: Chosen) -> dict[str, list[int]]:
    """A column that a person has named holds that field alone, and the field has no other."""
    places: dict[str, list[int]] = {}
    for at, name in enumerate(names):
        places.setdefault(name, []).append(at)
    named: dict[str, list[int]] = {}
    for field, header in chosen:
        named.setdefault(field, []).extend(places.get(names_of([header])[0], ()))
    taken = {at for ats in named.values() for at in ats}
    columns = {
        field: [at for name in known for at in places.get(name, ())]
        for field, known in _NAMES.items()
    }
    links = [(at, name) for at, name in enumerate(names) if "blocks" in name]
    for field, end in languages.LINK_ENDS.items():
        columns[field] += [at for at, name in links if re.search(end, name)]
    free = {field: [at for at in ats if at not in taken] for field, ats in columns.items()}
    return {field: ats for field, ats in (free | named).items() if ats}


def reader(text: str, delimiter: str, *, strict: bool) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BACKLOG))
    stream = io.StringIO(text)
    return csv.reader(stream, delimiter=delimiter, strict=strict, skipinitialspace=True)


def first_lines(text: str, header: Header) -> Iterator[int]:
    """The line on which each row starts. A quoted cell may span several."""
    rows = reader(text, header.delimiter, strict=False)
    yield 1
    with suppress(csv.Error):
        for _ in rows:
            yield rows.line_num + 1
