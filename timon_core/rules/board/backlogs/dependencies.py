"""From a backlog's dependencies and subtasks to what each task waits for."""

from functools import cache
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from timon_core.rules.board.backlogs.items import Backlog, Item, key_of
from timon_core.rules.errors import DependencyCycle, show, some

_MOST_CIRCLES = 100
_MOST_NAMESAKES = 20  # An id that more entries have names none of them.


class Links:
    """Entries are named by their position.

    A parent waits for its subtasks, and they wait for what it depends on. These links are only
    implied, so one gives way where it would close a circle. So does that of an entry that is done.
    Any other circle loses a link too, and that link's entry is in `circles`.
    """

    def __init__(self, backlog: Backlog) -> None:
        self._items = backlog.items
        self._key_of = cache(key_of)
        self._positions: dict[str, list[int]] = {}
        for at, item in enumerate(backlog.items):
            self._positions.setdefault(key_of(item.ref), []).append(at)
        self.namesakes = [ats for ats in self._positions.values() if len(ats) > 1]
        self.circles: dict[int, list[int]] = {}  # For an entry, the needs that it has lost.
        self.blocking_outside: list[tuple[int, str]] = []
        self.parents: dict[int, int] = {}
        self.orphans: set[int] = set()
        # For each entry, what it needs that is not in the file. An earlier import may have it.
        self.outside: dict[int, list[str]] = {}
        self._stated: list[set[int]] = [set() for _ in backlog.items]
        self._follows = [{at for ref in i.follows for at in self._find(ref)} for i in self._items]
        for at, item in enumerate(backlog.items):
            self._read(at, item)
        self.needs = [own | self._follows[at] for at, own in enumerate(self._stated)]
        for child, parent in self.parents.items():
            if parent not in self._stated[child]:
                self.needs[parent].add(child)
            self.needs[child] |= self._inherited(child)
        self._open_circles()

    def blockers(self, at: int) -> set[int]:
        """What it needs, without the subtasks that it only waits for as their parent."""
        return {n for n in self.needs[at] if self.parents.get(n) != at or n in self._stated[at]}

    def _read(self, at: int, item: Item) -> None:
        """A link to an id that several entries have goes to each of them."""
        for ref in item.needs:
            if not (needed := self._find(ref)):
                self.outside.setdefault(at, []).append(ref)
            elif needed == [at]:
                self.circles.setdefault(at, []).append(at)
            self._stated[at].update(each for each in needed if each != at)
        for ref in item.blocks:
            if not (dependents := self._find(ref)):
                self.blocking_outside.append((at, ref))
            for dependent in set(dependents) - {at}:
                self._stated[dependent].add(at)
        if item.parent and not self._find(item.parent):
            self.orphans.add(at)
        elif item.parent and (parents := [each for each in self._find(item.parent) if each != at]):
            self.parents[at] = max((each for each in parents if each < at), default=parents[0])

    def _find(self, ref: str) -> list[int]:
        found = self._positions.get(self._key_of(ref), [])
        return found if len(found) <= _MOST_NAMESAKES else []

    def _inherited(self, child: int) -> set[int]:
        line, needs = {child}, set[int]()
        while (child := self.parents.get(child, child)) not in line and len(line) < 20:
            line.add(child)
            needs |= {
                need
                for need in self._stated[child] | self._follows[child]
                if self.parents.get(need) != child
            }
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
            if tries == _MOST_CIRCLES:
                raise DependencyCycle(
                    f"The dependencies go in over {_MOST_CIRCLES} circles. "
                    f"{self._items[circle[0]].place} would wait for itself, through "
                    f"{some(show(self._items[at].ref) for at in circle[1:])}.",
                    "Remove a dependency from each, and import again.",
                )
            if loose:
                at, need = loose[0]
            else:  # The link that points furthest down the file is the likeliest slip.
                at, need = max(pairwise(circle), key=lambda link: link[1] - link[0])
                self.circles.setdefault(at, []).append(need)
            self.needs[at].remove(need)
