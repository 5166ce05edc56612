"""Where a workflow is drawn: its nodes in rows from the top, and its ways back at the side."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from graphlib import TopologicalSorter
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from timon_core.records import WorkflowEdge

WIDTH, HEIGHT = 200, 52
_ROW = 108
_GAP = 28
_LANE = 14
_MARGIN = 36

Point = tuple[int, int]
# A node, or the place that a long edge keeps for itself in a row that it passes.
_Slot = str | tuple[WorkflowEdge, int]


class Wire(NamedTuple):
    edge: WorkflowEdge
    path: str
    port: Point


class Chart(NamedTuple):
    width: int
    height: int
    corners: dict[str, Point]
    wires: list[Wire]


def draw(nodes: Sequence[str], edges: Sequence[WorkflowEdge]) -> Chart:
    """The first node is on top. It takes any graph, since a draft need not be sound."""
    back = _ways_back(nodes, edges)
    row_of = _rows(nodes, [edge for edge in edges if edge not in back])
    routes: dict[WorkflowEdge, list[_Slot]] = {}
    for edge in (edge for edge in edges if edge not in back):
        passed = [(edge, row) for row in range(row_of[edge.source] + 1, row_of[edge.target])]
        routes[edge] = [edge.source, *passed, edge.target]
    x = _centres(row_of, list(routes.values()))

    def top(slot: _Slot) -> int:
        return _MARGIN + _ROW * (row_of[slot] if isinstance(slot, str) else slot[1])

    # A way back takes the side that its source is nearer to, so that it crosses fewer edges.
    on_left = [edge for edge in back if x[edge.source] <= x[edge.target]]
    x = {slot: at + _LANE * len(on_left) for slot, at in x.items()}
    right = max((at + _breadth(slot) // 2 for slot, at in x.items()), default=0)
    heading = {edge: x[route[1]] for edge, route in routes.items()}
    heading |= {edge: right + _GAP + _LANE * number for number, edge in enumerate(back)}
    heading |= {edge: _LANE * number for number, edge in enumerate(on_left, 1)}
    wires = []
    for edge in edges:
        start = x[edge.source] + _port_offset(edge, heading), top(edge.source) + HEIGHT
        if edge in back:
            path = _around(start, heading[edge], (x[edge.target], top(edge.target)))
        else:
            path = _down(start, [(x[slot], top(slot)) for slot in routes[edge][1:]])
        wires += [Wire(edge, path, start)]
    return Chart(
        width=max([right, *heading.values()]) + _MARGIN,
        height=max(map(top, nodes), default=0) + HEIGHT + _MARGIN + _LANE * bool(back),
        corners={id: (x[id] - WIDTH // 2, top(id)) for id in nodes},
        wires=wires,
    )


def _ways_back(nodes: Sequence[str], edges: Sequence[WorkflowEdge]) -> list[WorkflowEdge]:
    back, seen = [], set()

    def walk(id: str, trail: set[str]) -> None:
        seen.add(id)
        for edge in (edge for edge in edges if edge.source == id):
            if edge.target in trail:
                back.append(edge)
            elif edge.target not in seen:
                walk(edge.target, trail | {edge.target})

    for id in nodes:
        if id not in seen:
            walk(id, {id})
    return back


def _rows(nodes: Sequence[str], edges: Sequence[WorkflowEdge]) -> dict[str, int]:
    above = {id: [edge.source for edge in edges if edge.target == id] for id in nodes}
    rows: dict[str, int] = {}
    for id in TopologicalSorter(above).static_order():
        rows[id] = max((rows[each] + 1 for each in above[id]), default=0)
    return {id: rows[id] for id in nodes}


def _centres(row_of: Mapping[str, int], routes: Sequence[Sequence[_Slot]]) -> dict[_Slot, int]:
    """Each row stands as nearly under what leads to it as its own width allows."""
    rows: dict[int, list[_Slot]] = defaultdict(list)
    above: dict[_Slot, list[_Slot]] = defaultdict(list)
    for upper, lower in (pair for route in routes for pair in pairwise(route)):
        above[lower].append(upper)
    for slot in dict.fromkeys([*above, *row_of]):
        rows[row_of[slot] if isinstance(slot, str) else slot[1]].append(slot)
    x: dict[_Slot, float] = {}
    for _, slots in sorted(rows.items()):
        wanted = {slot: fmean([x[each] for each in above[slot]] or [0]) for slot in slots}
        free = float("-inf")
        for slot in sorted(slots, key=wanted.__getitem__):
            x[slot] = max(wanted[slot], free + _breadth(slot) / 2)
            free = x[slot] + _breadth(slot) / 2 + _GAP
        pushed = fmean(x[slot] - wanted[slot] for slot in slots)
        x.update({slot: x[slot] - pushed for slot in slots})
    left = min((at - _breadth(slot) / 2 for slot, at in x.items()), default=0)
    return {slot: round(at - left) + _MARGIN for slot, at in x.items()}


def _breadth(slot: _Slot) -> int:
    return WIDTH if isinstance(slot, str) else 0


def _port_offset(edge: WorkflowEdge, heading: Mapping[WorkflowEdge, int]) -> int:
    """A node's ports stand in the order of where they lead, so that their edges do not cross."""
    own = sorted((each for each in heading if each.source == edge.source), key=heading.__getitem__)
    ports = list(dict.fromkeys(each.port for each in own))
    return round(WIDTH * ((ports.index(edge.port) + 0.5) / len(ports) - 0.5))


def _down(start: Point, stops: Sequence[Point]) -> str:
    (x, y), path = start, f"M{start[0]} {start[1]}"
    for number, (to_x, to_y) in enumerate(stops, 1):
        middle = (y + to_y) // 2
        path += f" C{x} {middle + 10} {to_x} {middle - 10} {to_x} {to_y - 6}"
        x, y = to_x, to_y + HEIGHT if number < len(stops) else to_y - 1
        path += f" V{y}"
    return path


def _around(start: Point, lane: int, end: Point) -> str:
    (x, y), (to_x, to_y) = start, end
    bend = 8 if lane > x else -8
    return (
        f"M{x} {y} V{y + 22} q0 8 {bend} 8 H{lane - bend} q{bend} 0 {bend} -8 V{to_y - 12} "
        f"q0 -8 {-bend} -8 H{to_x + 10 * bend} q{-bend} 0 {-bend} 8 V{to_y - 1}"
    )
