"""A view's whole layout, and a change to it."""

import itertools
import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Annotated

from attrs import evolve

from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import Conflict, InvalidInput, show, some
from timon_core.rules.lazy import frozen
from timon_core.rules.screen import columns, islands
from timon_core.rules.screen.catalog import PAGE, Catalog, Content, View, ZoneName
from timon_core.rules.screen.columns import FIRST_COLUMNS, ColumnChange, Columns
from timon_core.rules.screen.islands import WHOLE_PAGE, Node, Side
from timon_core.rules.values import AtMost, Name

MAX_SAVED = 50

# The zones of each view's page, with the widgets that they start with.
_FIRST_ZONES: dict[View, dict[str, tuple[str, ...]]] = {
    "cockpit": {
        "top": ("engine",),
        "left": ("attention", "todo"),
        "middle": ("tasks",),
        "right": ("assistant", "quotas", "spend"),
    },
    "chat": {"missions": ("missions",), "work": ("tasks", "todo")},
    "agents": {"side": ("tasks",)},
    "board": {},
    "graph": {},
}


@frozen(kw_only=True)
class Zone:
    """A place for widgets, and those that it holds, in order."""

    name: ZoneName
    widgets: Annotated[Sequence[Name], AtMost(50)]


Zones = Annotated[Sequence[Zone], AtMost(60)]


@frozen(kw_only=True)
class Layout:
    view: View
    zones: dict[str, tuple[str, ...]]
    taken_out: tuple[str, ...] = ()
    columns: Columns = ()
    tree: Node = WHOLE_PAGE
    focused: int | None = 1
    next_island: int = 2  # An id is never used again, or a proposal could hit another island.

    @property
    def placed(self) -> dict[str, str]:
        return {widget: zone for zone, widgets in self.zones.items() for widget in widgets}


@frozen(kw_only=True)
class Change:
    """A proposal keeps this, and not its result, so that it applies to the screen as it is then."""

    zones: Sequence[Zone] = ()
    columns: Sequence[ColumnChange] = ()
    content: Content | None = None
    island: int | None = None
    side: Side = "right"
    arrangement: Node | None = None

    @property
    def contents(self) -> list[Content]:
        whole = self.arrangement.contents if self.arrangement else []
        return [self.content] if self.content else whole


@frozen(kw_only=True)
class SavedLayout:
    """A view's layout, kept under a name. It holds the islands too, or only the widgets."""

    name: str
    view: View
    islands: bool
    saved_at: datetime


def first_layout(view: View) -> Layout:
    beside = FIRST_COLUMNS if view == "chat" else ()
    return Layout(view=view, zones=dict(_FIRST_ZONES[view]), columns=beside)


def changed(layout: Layout, change: Change, catalog: Catalog, project: str | None) -> Layout:
    """`project` is the view's."""
    for content in change.contents:
        catalog.check_content(layout.view, content)
    for zone in change.zones:
        for widget in zone.widgets:
            catalog.check_widget(widget)
    _check_once("column", [each.name for each in change.columns], "Give its changes together.")
    new = evolve(layout, columns=columns.changed(layout.columns, change.columns))
    if change.content:
        content, id = _within(change.content, project), layout.next_island
        tree = islands.opened(layout.tree, content, at=change.island, side=change.side, new_id=id)
        new = focusing(evolve(new, tree=tree, next_island=id + 1), content)
    elif change.arrangement:
        wanted = change.arrangement.with_islands(
            lambda each: evolve(each, tabs=tuple(_within(tab, project) for tab in each.tabs))
        )
        new = _with_tree(new, wanted)
    return _filled(new, change.zones)


def restored(layout: Layout, saved: Layout, *, with_islands: bool) -> Layout:
    new = _with_tree(layout, saved.tree) if with_islands else layout
    new = evolve(new, columns=saved.columns)
    names = _zone_names(new)
    zones = [Zone(name=name, widgets=held) for name, held in saved.zones.items() if name in names]
    return _filled(new, zones)


def closing(layout: Layout, content: Content) -> Layout:
    return _filled(evolve(layout, tree=islands.closed(layout.tree, content)), ())


def focusing(layout: Layout, content: Content) -> Layout:
    holder = layout.tree.holder(content)
    tree = islands.showing(layout.tree, content)
    return evolve(layout, tree=tree, focused=holder.id if holder else None)


def check_shareable(view: View, change: Change) -> None:
    """Whether one change can go to several projects."""
    if view != "chat":
        raise InvalidInput(
            f"The view {view} is the same in every project.", "Leave also_projects out."
        )
    if change.content and change.island:
        raise InvalidInput(
            f"Island {change.island} is one project's, and also_projects names others.",
            "Leave island out, or give the whole arrangement.",
        )


def check_room(saved: int) -> None:
    if saved >= MAX_SAVED:
        raise Conflict(
            f"This view has {MAX_SAVED} saved layouts already.",
            Hint("Save under one of their names, or delete one: see {}.", action("layouts.list")),
        )


def in_words(before: Layout, after: Layout, catalog: Catalog) -> Iterator[str]:
    """What a sketch does not show: the columns' changes, and whatever goes."""
    yield from columns.in_words(before.columns, after.columns)
    if gone := [widget for widget in before.placed if widget not in after.placed]:
        yield f"Take out {some(map(catalog.widget_title, gone), 50)}"
    if shut := [each for each in before.tree.contents if each not in after.tree.contents]:
        yield f"Close {some((catalog.title(after.view, each) for each in shut), 50)}"


def _with_tree(layout: Layout, wanted: Node) -> Layout:
    new_ids = itertools.count(layout.next_island)
    tree = islands.rearranged(layout.tree, wanted, new_ids)
    return evolve(layout, tree=tree, next_island=next(new_ids))


def _within(content: Content, project: str | None) -> Content:
    """One spelling for each content, so that it is found when it is open already."""
    named = content.project.lower() if content.project else None
    path = posixpath.normpath(content.path.strip()) if content.path else None
    if path and not (named or project):
        raise InvalidInput(f"The file {show(path)} has no project.", "Give its project.")
    if path and path.partition("/")[0] in ("", ".", ".."):
        raise InvalidInput(
            f"{show(content.path)} is not the path of a file within the project's folder.",
            "Give it from that folder, as in docs/plan.md.",
        )
    own = None if named == (project or "").lower() else named
    return evolve(content, path=path, project=own, agent=content.agent and content.agent.lower())


def _filled(layout: Layout, wanted: Sequence[Zone]) -> Layout:
    """A widget stands in one zone. Those of a zone that has gone are taken out."""
    names = _zone_names(layout)
    for zone in wanted:
        if zone.name not in names:
            raise InvalidInput(
                f"The view {layout.view} has no zone {show(zone.name)}.",
                f"Its zones are: {some(names, 60) or 'none'}. A tab or an island adds one.",
            )
    _check_once("zone", [zone.name for zone in wanted], "List its widgets together.")
    moved = [widget for zone in wanted for widget in zone.widgets]
    _check_once("widget", moved, "Put it in one zone, once.")
    kept = {name: tuple(w for w in layout.zones.get(name, ()) if w not in moved) for name in names}
    new = evolve(layout, zones=kept | {zone.name: tuple(zone.widgets) for zone in wanted})
    out = dict.fromkeys(w for w in (*layout.taken_out, *layout.placed) if w not in new.placed)
    ids = [island.id for island in layout.tree.islands]
    page = layout.tree.holder(PAGE) or WHOLE_PAGE
    return evolve(new, taken_out=tuple(out), focused=new.focused if new.focused in ids else page.id)


def _zone_names(layout: Layout) -> list[str]:
    own = [zone for column in layout.columns for zone in column.zones] or _FIRST_ZONES[layout.view]
    names = [*own, *(content.zone for content in layout.tree.contents if content.zone)]
    _check_once("zone", names, "Give each tab and each island a zone of its own.")
    return names


def _check_once(noun: str, names: Sequence[str], cure: str) -> None:
    for name, times in Counter(names).items():
        if times > 1:
            raise InvalidInput(f"The {noun} {name} would be there {times} times.", cure)
