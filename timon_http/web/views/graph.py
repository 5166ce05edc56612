"""The picture of the dependencies: each task stands to the right of all that it needs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from graphlib import TopologicalSorter
from statistics import fmean

from timon_core import Timon
from timon_http.web.view import Names
from timon_http.web.views import lookups

Place = tuple[int, int]  # Column and row.


def graph(timon: Timon, *, project: str = "") -> Names:
    projects, slug = lookups.projects(timon, project)
    found = timon.board.graph(project=slug)
    tasks = {task.id: task for task in found.tasks}
    needs = {id: [each for each in task.depends_on if each in tasks] for id, task in tasks.items()}
    return {
        "projects": projects,
        "project": slug,
        "tasks": tasks,
        "needs": needs,
        "places": arrange(needs),
        "unlisted": found.unlisted,
    }


def arrange(needs: Mapping[int, Sequence[int]]) -> dict[int, Place]:
    """Unconnected groups get rows of their own, so that their arrows never cross."""
    places: dict[int, Place] = {}
    for group in _groups(needs):
        top = max((row + 1 for _, row in places.values()), default=0)
        for column, ids in enumerate(_columns({id: needs[id] for id in group})):
            beside = {id: fmean([places[each][1] for each in needs[id]] or [top]) for id in ids}
            free = top
            for id in sorted(ids, key=lambda id: (beside[id], id)):
                row = max(free, int(beside[id]))
                places[id], free = (column, row), row + 1
    return places


def _columns(needs: Mapping[int, Sequence[int]]) -> list[tuple[int, ...]]:
    sorter, columns = TopologicalSorter(needs), []
    sorter.prepare()
    while ready := sorter.get_ready():
        columns.append(ready)
        sorter.done(*ready)
    return columns


def _groups(needs: Mapping[int, Sequence[int]]) -> list[set[int]]:
    group_of: dict[int, set[int]] = defaultdict(set)
    for id, needed in needs.items():
        joined = {id, *needed}.union(*(group_of[each] for each in (id, *needed)))
        group_of.update(dict.fromkeys(joined, joined))
    return [group for id, group in sorted(group_of.items()) if id == min(group)]
