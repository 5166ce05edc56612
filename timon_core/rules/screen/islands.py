"""A view as a tree of splits, whose leaves are islands of tabs."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Literal

import attrs
from attrs import evolve

from timon_core.rules.errors import Conflict, InvalidInput, show, some
from timon_core.rules.lazy import frozen
from timon_core.rules.screen.catalog import PAGE, Content
from timon_core.rules.values import AtMost, Between, Id, Text

Direction = Literal["row", "column"]
Side = Literal["right", "left", "below", "above", "tab"]
TabKey = Annotated[str, Text(700)]
SMALLEST = 5  # Percent of its split, so that no island is out of sight.


@frozen
class IslandLimits:
    """The most that a view may have."""

    islands: int = 8
    levels: int = 3
    tabs_per_island: int = 12
    tabs: int = 32


LIMITS = IslandLimits()


@frozen(kw_only=True)
class Node:
    """An island has `tabs`. A `split` has `children`, which share it by their `size`."""

    id: Id | None = None
    size: Annotated[int, Between(1, 100)] | None = None
    tabs: Annotated[Sequence[Content], AtMost(100)] = ()
    shown: Annotated[int, Between(0, 99)] = 0
    split: Direction | None = None
    children: Annotated[Sequence["Node"], AtMost(100)] = ()

    @property
    def islands(self) -> list["Node"]:
        return [leaf for each in self.children for leaf in each.islands] if self.split else [self]

    @property
    def contents(self) -> list[Content]:
        return [tab for island in self.islands for tab in island.tabs]

    @property
    def levels(self) -> int:
        return 1 + max(child.levels for child in self.children) if self.split else 0

    def holder(self, content: Content) -> "Node | None":
        return next((island for island in self.islands if content in island.tabs), None)

    def with_islands(self, change: Callable[["Node"], "Node"]) -> "Node":
        if not self.split:
            return change(self)
        return evolve(self, children=tuple(child.with_islands(change) for child in self.children))


attrs.resolve_types(Node)
WHOLE_PAGE = Node(id=1, tabs=(PAGE,))


def opened(tree: Node, content: Content, *, at: int | None, side: Side, new_id: int) -> Node:
    """Beside the island `at`, or the page's. What is open already is moved."""
    if content == PAGE:
        raise InvalidInput("The page keeps its island.", "Move the other contents around it.")
    target = tree.holder(PAGE) if at is None else island_numbered(tree, at)

    def place(island: Node) -> Node:
        rest = _without(island, content)
        if island is not target:
            return rest
        if side == "tab":
            return evolve(rest, tabs=(*rest.tabs, content), shown=len(rest.tabs))
        pair = evolve(rest, size=None), Node(id=new_id, tabs=(content,))
        return Node(
            size=island.size,
            split="row" if side in ("left", "right") else "column",
            children=pair[::-1] if side in ("left", "above") else pair,
        )

    return _settled(tree.with_islands(place))


def closed(tree: Node, content: Content) -> Node:
    if content == PAGE:
        raise InvalidInput("The page keeps its island.", "Close the other contents.")
    return _settled(tree.with_islands(lambda island: _without(island, content)))


def showing(tree: Node, content: Content) -> Node:
    return tree.with_islands(
        lambda each: evolve(each, shown=each.tabs.index(content)) if content in each.tabs else each
    )


def rearranged(tree: Node, wanted: Node, new_ids: Iterator[int]) -> Node:
    """An island whose contents stay on screen keeps its id, and the page's has the first claim."""
    wanted = _settled(wanted)
    ids: dict[Sequence[Content], int | None] = {}
    for content in (PAGE, *wanted.contents):
        old, new = tree.holder(content), wanted.holder(content)
        if old and new and old.id not in ids.values():
            ids.setdefault(new.tabs, old.id)
    return wanted.with_islands(lambda each: evolve(each, id=ids.get(each.tabs) or next(new_ids)))


def island_numbered(tree: Node, id: int) -> Node:
    for island in tree.islands:
        if island.id == id:
            return island
    raise Conflict(
        f"Island {id} is not on the screen: it may have been closed.",
        f"Use one of the islands {some(each.id for each in tree.islands)}.",
    )


def content_keyed(tree: Node, key: str) -> Content:
    found = {content.key: content for content in tree.contents}
    if key not in found:
        raise Conflict(f"No tab {show(key)} is open.", f"Use one of {some(found, LIMITS.tabs)}.")
    return found[key]


def check_shape(node: Node) -> None:
    """For a tree from outside."""
    if bool(node.tabs) == bool(node.split) or bool(node.split) != bool(node.children):
        has = [name for name in ("tabs", "split", "children") if getattr(node, name)]
        raise InvalidInput(
            f"A part of the arrangement has {' and '.join(has) or 'nothing in it'}.",
            "Give an island its tabs, or give a split, row or column, with its children.",
        )
    if node.tabs and node.shown >= len(node.tabs):
        raise InvalidInput(
            f"shown is {node.shown} in an island with {len(node.tabs)} tabs.", "Count from 0."
        )
    for child in node.children:
        check_shape(child)


def _without(island: Node, content: Content) -> Node:
    if content not in island.tabs:
        return island
    tabs = tuple(tab for tab in island.tabs if tab != content)
    shown = island.shown - (island.tabs.index(content) <= island.shown)
    return evolve(island, tabs=tabs, shown=max(shown, 0))


def _settled(tree: Node) -> Node:
    if PAGE not in tree.contents:
        raise InvalidInput("The view's page has no island.", 'Give one the tab {"kind": "page"}.')
    tree = evolve(_tidy(tree), size=None)
    fullest = max(len(island.tabs) for island in tree.islands)
    for noun, count, most in (
        ("islands", len(tree.islands), LIMITS.islands),
        ("levels of splits", tree.levels, LIMITS.levels),
        ("tabs in one island", fullest, LIMITS.tabs_per_island),
        ("tabs", len(tree.contents), LIMITS.tabs),
    ):
        if count > most:
            raise InvalidInput(
                f"The view would have {count} {noun}, and may have {most}.",
                "Close some contents, or share them out differently between islands and tabs.",
            )
    key, times = Counter(content.key for content in tree.contents).most_common(1)[0]
    if times > 1:
        raise InvalidInput(f"The content {show(key)} is there {times} times.", "Give it once.")
    return tree


def _tidy(node: Node) -> Node:
    """No empty island, no split of one, and no row directly inside a row."""
    if not node.split:
        return node
    kept = [_tidy(child) for child in node.children if child.contents]
    if len(kept) == 1:
        return evolve(kept[0], size=node.size)
    parts: list[tuple[Node, float]] = []
    for child, share in zip(kept, shares(kept), strict=True):
        inner = child.children if child.split == node.split else [child]
        parts += [(each, share * part) for each, part in zip(inner, shares(inner), strict=True)]
    sized = (evolve(each, size=max(SMALLEST, round(100 * share))) for each, share in parts)
    return evolve(node, id=None, children=tuple(sized))


def shares(nodes: Sequence[Node]) -> list[float]:
    """Those with no size share what the others leave of 100, or else get an average one."""
    given = [node.size for node in nodes if node.size]
    left, unsized = 100 - sum(given), len(nodes) - len(given)
    default = left / max(unsized, 1) if left > 0 else sum(given) / len(given)
    sizes = [node.size or default for node in nodes]
    return [size / sum(sizes) for size in sizes]
