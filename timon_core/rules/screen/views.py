"""A layout as its readers get it."""

from collections.abc import Mapping
from typing import Any

import attrs

from timon_core.rules.cards.cards import Json
from timon_core.rules.lazy import frozen
from timon_core.rules.screen import geometry
from timon_core.rules.screen.catalog import Catalog, ContentKind, View, Widget, zone_title
from timon_core.rules.screen.columns import ChatColumn
from timon_core.rules.screen.geometry import Box, Divider
from timon_core.rules.screen.islands import LIMITS, IslandLimits
from timon_core.rules.screen.layouts import Layout, Zone, in_words


@frozen(kw_only=True)
class WidgetLayout:
    """A view's widgets. `catalog` has all that the account can place, and a chat has `columns`."""

    view: View
    project: str | None
    zones: tuple[Zone, ...]
    taken_out: tuple[str, ...]
    columns: tuple[ChatColumn, ...]
    catalog: tuple[Widget, ...]


@frozen(kw_only=True)
class IslandTab:
    """An open content. It is not `available` once its plugin or its permission has gone."""

    key: str
    title: str
    content: dict[str, Any]
    shown: bool
    available: bool


@frozen(kw_only=True)
class Island:
    """A rectangle of a view, which shows one of its tabs."""

    id: int
    box: Box
    focused: bool
    tabs: tuple[IslandTab, ...]


@frozen(kw_only=True)
class IslandLayout:
    """A view's islands. `arrangement` is in the form that a proposal takes."""

    view: View
    project: str | None
    islands: tuple[Island, ...]
    arrangement: dict[str, Any]
    dividers: tuple[Divider, ...]
    limits: IslandLimits
    catalog: tuple[ContentKind, ...]


def compact(record: Any) -> Json:
    """As JSON, without the fields that have their default."""
    return attrs.asdict(
        record,
        filter=lambda field, value: value != field.default,
        value_serializer=lambda _, __, value: list(value) if isinstance(value, tuple) else value,
    )


def widget_layout(layout: Layout, catalog: Catalog, project: str | None) -> WidgetLayout:
    offered = catalog.widgets
    return WidgetLayout(
        view=layout.view,
        project=project,
        zones=tuple(
            Zone(name=name, widgets=tuple(each for each in held if each in offered))
            for name, held in layout.zones.items()
        ),
        taken_out=tuple(each for each in layout.taken_out if each in offered),
        columns=layout.columns,
        catalog=tuple(offered.values()),
    )


def island_layout(layout: Layout, catalog: Catalog, project: str | None) -> IslandLayout:
    return IslandLayout(
        view=layout.view,
        project=project,
        islands=_islands(layout, catalog),
        arrangement=compact(layout.tree),
        dividers=tuple(geometry.dividers(layout.tree)),
        limits=LIMITS,
        catalog=tuple(catalog.contents(layout.view).values()),
    )


def sketch(before: Layout, after: Layout, catalog: Catalog) -> Json:
    """What a proposal's card shows. Zones and islands are there if they change."""
    old_ids = {island.id for island in before.tree.islands}
    titles = {tab.zone: tab.title for column in after.columns for tab in column.tabs}
    zones = [
        {
            "name": zone.name,
            "title": titles.get(zone.name) or zone_title(zone.name),
            "widgets": [
                {"title": catalog.widget_title(each), "new": before.placed.get(each) != zone.name}
                for each in zone.widgets
            ],
        }
        for zone in widget_layout(after, catalog, None).zones
    ]
    islands = [
        {
            "box": attrs.asdict(island.box),
            "tabs": [tab.title for tab in island.tabs],
            "new": island.id not in old_ids,
        }
        for island in _islands(after, catalog)
    ]
    return {
        "zones": zones if (before.zones, before.columns) != (after.zones, after.columns) else [],
        "islands": islands if before.tree != after.tree else [],
        "words": list(in_words(before, after, catalog)),
    }


def one_sketch(by_project: Mapping[str, Json]) -> Json:
    """The first that changes is drawn. The words name each chat, unless all agree."""
    sketches = list(by_project.values())
    drawn = next((each for each in sketches if any(each.values())), sketches[0])
    shared = [line for line in drawn["words"] if all(line in each["words"] for each in sketches)]
    own = [
        f"{line}, in the chat {f'of {project}' if project else 'outside any project'}"
        for project, each in by_project.items()
        for line in each["words"]
        if line not in shared
    ]
    return drawn | {"words": shared + own}


def _islands(layout: Layout, catalog: Catalog) -> tuple[Island, ...]:
    return tuple(
        Island(
            id=node.id,
            box=box,
            focused=node.id == layout.focused,
            tabs=tuple(
                IslandTab(
                    key=content.key,
                    title=catalog.title(layout.view, content),
                    content=compact(content),
                    shown=at == node.shown,
                    available=catalog.offers(layout.view, content),
                )
                for at, content in enumerate(node.tabs)
            ),
        )
        for node, box in geometry.boxes(layout.tree)
        if node.id
    )
