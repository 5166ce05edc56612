"""How much one import takes: bytes, entries, links, and the length of each."""

from timon_core.rules.errors import InvalidInput, show

MAX_BACKLOG = 64 << 20  # Bytes.
MAX_ITEMS = 50_000
LONGEST_TITLE = 500
_MOST_LINKS = 200_000
_LONGEST_TEXT = 1_000_000


def check_size(name: str, size: int) -> None:
    if size > MAX_BACKLOG:
        raise InvalidInput(
            f"{show(name)} is over the {MAX_BACKLOG >> 20} MB that one import takes.", "Split it."
        )


def check_count(place: str, count: int) -> None:
    if count > MAX_ITEMS:
        raise InvalidInput(
            f"{place} is past the {MAX_ITEMS:,} entries that one import takes.", "Split the file."
        )


def check_links(count: int) -> None:
    """Two phases of a checklist make a link for each pair of their entries."""
    if count > _MOST_LINKS:
        raise InvalidInput(
            f"The checklist's order makes over {_MOST_LINKS:,} dependencies.", "Split the file."
        )


def check_length(place: str, title: str, text: str) -> None:
    if len(text) > _LONGEST_TEXT:
        raise InvalidInput(
            f"{place} is too long: {show(title)}.",
            f"Keep its text to {_LONGEST_TEXT:,} characters.",
        )
