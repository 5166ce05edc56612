"""From a backlog's dependencies and subtasks to what each task waits for."""

from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from timon_core.rules.board.backlogs.items import Backlog, Item, key_of
from timon_core.rules.errors import DependencyCycle, InvalidInput, show, some

_MOST_CIRCLES = 100


class Links:
    """Entries are named by their position.

    A parent waits for its subtasks, and they wait for what it depends on. These links are only
    implied, so one gives way where it would close a circle. So does that of an entry that is done.
    """

    def __init__(self, backlog: Backlog) -> None:
        self._backlog = backlog
        self._items = backlog.items
        self._positions = _positions(backlog.items)
        self.parents: dict[int, int] = {}
        self.orphans: list[int] = []
        # For each entry, what it needs that is not in the file. An earlier import may have it.
        self.outside: dict[int, list[str]] = {}
        self._stated: list[set[int]] = [set() for _ in backlog.items]
        for at, item in enumerate(backlog.items):
            self._read(at, item)
        self.needs = [set(needs) for needs in self._stated]
        for child, parent in self.parents.items():
            if parent not in self._stated[child]:
                self.needs[parent].add(child)
            self.needs[child] |= self._inherited(child)
        self._open_circles()

    def _read(self, at: int, item: Item) -> None:
        for ref in item.needs:
            if (needed := self._find(item, ref)) is None:
                self.outside.setdefault(at, []).append(ref)
            else:
                self._stated[at].add(needed)
        for ref in item.blocks:
            if (dependent := self._find(item, ref)) is not None:
                self._stated[dependent].add(at)
        parent = self._find(item, item.parent) if item.parent else None
        if item.parent and parent is None:
            self.orphans.append(at)
        elif parent is not None and parent != at:
            self.parents[at] = parent

    def _find(self, item: Item, ref: str) -> int | None:
        position = self._positions.get(key_of(ref))
        if position is None and not self._backlog.tracker:
            raise InvalidInput(
                f"{item.place} refers to {show(ref)}, which is not in the file.",
                "Give the id or the whole title of one entry, or take the reference out.",
            )
        return position

    def _inherited(self, child: int) -> set[int]:
        line, needs = {child}, set[int]()
        while (child := self.parents.get(child, child)) not in line and len(line) < 20:
            line.add(child)
            needs |= {need for need in self._stated[child] if self.parents.get(need) != child}
        return needs - line

    def _open_circles(self) -> None:
        for tries in range(_MOST_CIRCLES + 1):
            try:
                TopologicalSorter(dict(enumerate(self.needs))).prepare()
                return
            except CycleError as error:
                circle = error.args[1][::-1]
            loose = [
                (at, need)
                for at, need in pairwise(circle)
                if need not in self._stated[at] or self._items[at].state == "done"
            ]
            if not loose or tries == _MOST_CIRCLES:
                raise DependencyCycle(
                    f"{self._items[circle[0]].place} would wait for itself, through "
                    f"{some(show(self._items[at].ref) for at in circle[1:])}.",
                    "Remove one dependency of that circle, and import again.",
                )
            self.needs[loose[0][0]].remove(loose[0][1])


def _positions(items: list[Item]) -> dict[str, int]:
    positions: dict[str, int] = {}
    for at, item in enumerate(items):
        if (first := positions.setdefault(key_of(item.ref), at)) != at:
            raise InvalidInput(
                f"{item.place} has the id {show(item.ref)}. {items[first].place} has it too.",
                "Give each its own.",
            )
    return positions
