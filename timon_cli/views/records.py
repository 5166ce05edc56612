"""Any record, and any list of them."""

from collections.abc import Callable, Sequence
from typing import Any

import attrs

from timon_cli import layout
from timon_cli.terminal import say

Row = Callable[[Any], dict[str, object]]
_MOST_COLUMNS = 6


def columns(*names: str) -> Row:
    return lambda record: {name: getattr(record, name) for name in names}


def listing(records: Sequence[Any], row: Row | None = None) -> None:
    row = row or columns(*list(attrs.fields_dict(type(records[0])))[:_MOST_COLUMNS])
    layout.table([row(record) for record in records])


def details(record: Any) -> None:
    if not attrs.has(type(record)):
        say(layout.text_of(record) or "Done.")
        return
    values = attrs.asdict(record, recurse=False)
    if not any(map(layout.text_of, values.values())):
        say("Nothing to show.")
    nested = {name: found for name, value in values.items() if (found := _records_in(value))}
    layout.fields({name: value for name, value in values.items() if name not in nested})
    for name, records in nested.items():
        layout.heading(name.replace("_", " ").capitalize())
        listing(records)


def _records_in(value: object) -> list[Any]:
    items = value if isinstance(value, tuple | list) else [value]
    return [item for item in items if attrs.has(type(item))]
