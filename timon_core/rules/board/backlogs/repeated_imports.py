"""Which entries of a backlog an earlier import has brought."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from timon_core.rules.board.backlogs.backlog_md import number_of
from timon_core.rules.board.backlogs.items import Backlog, Item, key_of


class Origin(NamedTuple):
    """What the task or idea `id` was in its backlog when it was imported."""

    id: int
    source: str
    key: str
    title: str


def recognise(backlog: Backlog, origins: Sequence[Origin]) -> dict[int, Origin]:
    """The origin of each entry that has one, by its position. The surest signs go first."""
    own = [origin for origin in origins if origin.source == backlog.source]
    known: dict[int, Origin] = {}

    def pair(candidates: Sequence[Origin], sign: Callable[[Origin | Item], object]) -> None:
        taken, free = set(known.values()), defaultdict(list)
        for origin in reversed(candidates):
            if origin not in taken:
                free[sign(origin)].append(origin)
        for at, item in enumerate(backlog.items):
            if at not in known and free[sign(item)]:
                known[at] = free[sign(item)].pop()

    pair(origins, lambda each: (each.key, each.title))  # Also in a copy with another name.
    if not backlog.tracker:
        pair(own, lambda each: each.title)  # Rows were numbered anew.
    if backlog.format == "checklist":
        pair(own, lambda each: each.title.lstrip("\\* "))  # 0.1.0 kept Kiro's star.
    if backlog.format == "backlog.md":
        pair(own, _without_prefix)
    if file := backlog.once_without_ids:
        by_title = [o for o in origins if o.source == file or o.key.startswith(key_of(o.title))]
        pair(by_title, lambda each: each.title)
    pair(own, lambda each: each.key)  # It has a new title.
    return known


def _without_prefix(each: Origin | Item) -> tuple[str, str, str]:
    id, _, born = each.key.partition(" ")
    return number_of(id), born, each.title
