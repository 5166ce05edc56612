"""Reading a backlog's entries one by one, so that an odd one costs only itself."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

import attrs

from timon_core.rules.board.backlogs.items import Item, key_of
from timon_core.rules.board.backlogs.limits import check_count
from timon_core.rules.errors import InvalidInput

_Entry = TypeVar("_Entry")


class Gathered(NamedTuple):
    items: list[Item]
    left_out: tuple[str, ...]


def gather(entries: Iterable[tuple[str, _Entry]], read: Callable[[str, _Entry], Item]) -> Gathered:
    """Each entry comes with its place. A file of which none can be read is refused."""
    items: list[Item] = []
    errors: list[InvalidInput] = []
    for count, (place, entry) in enumerate(entries, 1):
        check_count(place, count)
        try:
            items.append(read(place, entry))
        except InvalidInput as error:
            errors.append(error)
    if errors and not items:
        raise errors[0]
    left_out = tuple(f"Left out: {error.message} {error.hint}" for error in errors)
    return Gathered(_without_copies(items), left_out)


def _without_copies(items: list[Item]) -> list[Item]:
    """Pages that overlap, and merges, repeat an entry. Its work must not be done twice."""
    copies = Counter(items)
    versions = Counter((key_of(item.ref), item.title) for item in copies)
    kept = []
    for item, count in copies.items():
        if versions[key_of(item.ref), item.title] > 1:
            kept += [attrs.evolve(item, hold="the file has several versions of it")]
        elif count > 1:
            kept += [attrs.evolve(item, remark="are repeated word for word, and imported once")]
        else:
            kept += [item]
    return kept
