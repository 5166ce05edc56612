"""Where islands and the dividers between them lie, in percent of the view."""

from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Annotated

from attrs import evolve

from timon_core.rules.actions import Blank, Hint, partial_action
from timon_core.rules.errors import Conflict
from timon_core.rules.lazy import frozen
from timon_core.rules.screen.islands import SMALLEST, Direction, Node, shares
from timon_core.rules.values import Between, Text

Share = Annotated[int, Between(SMALLEST, 100 - SMALLEST)]
DividerName = Annotated[str, Text(20, r"[0-9]+-[0-9]+", "a divider's name, such as 1-2")]


@frozen
class Box:
    """A rectangle, in percent of the view."""

    x: float = 0.0
    y: float = 0.0
    width: float = 100.0
    height: float = 100.0

    def part(self, direction: Direction | None, start: float, end: float) -> "Box":
        if direction == "row":
            x, width = self.x + start * self.width, (end - start) * self.width
            return evolve(self, x=round(x, 2), width=round(width, 2))
        y, height = self.y + start * self.height, (end - start) * self.height
        return evolve(self, y=round(y, 2), height=round(height, 2))


@frozen(kw_only=True)
class Divider:
    """The line between two neighbours that fill `box`. The first has `share` percent of it."""

    name: str
    split: Direction
    box: Box
    share: float


_WHOLE = Box()


def boxes(node: Node, box: Box = _WHOLE) -> Iterator[tuple[Node, Box]]:
    """Every split and every island."""
    yield node, box
    for child, (start, end) in zip(node.children, pairwise(_edges(node)), strict=True):
        yield from boxes(child, box.part(node.split, start, end))


def dividers(tree: Node) -> Iterator[Divider]:
    for node, box in boxes(tree):
        for at, name in enumerate(_names(node)):
            start, middle, end = _edges(node)[at : at + 3]
            share = round(100 * (middle - start) / (end - start), 2)
            pair = box.part(node.split, start, end)
            yield Divider(name=name, split=node.split or "row", box=pair, share=share)


def resized(tree: Node, divider: str, share: int) -> Node:
    if divider not in {each.name for each in dividers(tree)}:
        raise Conflict(
            f"There is no divider {divider}.",
            Hint(
                "The tree names them: see {}, with --json.",
                partial_action("islands.get", view=Blank("VIEW")),
            ),
        )
    return _resized(tree, divider, share)


def _resized(node: Node, divider: str, share: int) -> Node:
    children = [_resized(child, divider, share) for child in node.children]
    if divider in (names := _names(node)):
        first, second = children[(at := names.index(divider)) : at + 2]
        both = (first.size or 0) + (second.size or 0)
        size = min(max(round(both * share / 100), SMALLEST), both - SMALLEST)
        children[at : at + 2] = evolve(first, size=size), evolve(second, size=both - size)
    return evolve(node, children=tuple(children))


def _names(node: Node) -> list[str]:
    """After the islands on either side, so that a name never comes to mean another line."""
    return [f"{a.islands[-1].id}-{b.islands[0].id}" for a, b in pairwise(node.children)]


def _edges(node: Node) -> list[float]:
    return [0.0, *accumulate(shares(node.children))]
