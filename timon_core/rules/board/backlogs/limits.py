"""How much one import takes: bytes, entries, and the length of each."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from timon_core.rules.errors import InvalidInput, show

if TYPE_CHECKING:
    from timon_core.rules.board.backlogs.items import Item

MAX_BACKLOG = 64 << 20  # Bytes.
MAX_ITEMS = 50_000
_LONGEST_TITLE = 500
_LONGEST_TEXT = 1_000_000


def check_size(name: str, size: int) -> None:
    if size > MAX_BACKLOG:
        raise InvalidInput(
            f"{show(name)} is over the {MAX_BACKLOG >> 20} MB that one import takes.", "Split it."
        )


def within_limit(items: Iterable["Item"]) -> list["Item"]:
    """Stops reading at the limit."""
    taken: list[Item] = []
    for item in items:
        if len(taken) == MAX_ITEMS:
            raise InvalidInput(
                f"{item.place} is past the {MAX_ITEMS:,} entries that one import takes.",
                "Split the file.",
            )
        taken.append(item)
    return taken


def check_lengths(place: str, title: str, text: str) -> None:
    if len(title) > _LONGEST_TITLE or len(text) > _LONGEST_TEXT:
        raise InvalidInput(
            f"{place} is too long: {show(title)}.",
            f"Keep a title to {_LONGEST_TITLE} characters and its text to {_LONGEST_TEXT:,}.",
        )
