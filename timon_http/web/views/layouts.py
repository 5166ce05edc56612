"""Zones of widgets, islands, and the dialogs that arrange them."""

import itertools
import zlib
from typing import NamedTuple

from timon_core import Timon
from timon_core.records import IslandTab, WidgetLayout
from timon_core.rules.screen.catalog import View
from timon_core.rules.screen.columns import ColumnName
from timon_http.web.view import Names
from timon_http.web.views import lookups


class Drawing(NamedTuple):
    """The fragment that draws a widget or a content."""

    fragment: str
    parameters: Names


def zones(
    timon: Timon,
    *,
    view: View = "cockpit",
    project: str = "",
    agent: str = "",
    id: int = 0,
    editing: bool = False,
) -> Names:
    """In a chat, `agent` and `id` say which conversation the list of missions marks."""
    layout = timon.widgets.get(view, project=project)
    return {
        "place": {"view": view, "project": project},
        "editing": editing,
        "zones": {zone.name: list(zone.widgets) for zone in layout.zones},
        "columns": layout.columns,
        "catalog": {widget.name: widget for widget in layout.catalog},
        "drawings": _widgets(layout, {"agent": agent, "id": id or None}),
    }


def columns(
    timon: Timon, *, project: str = "", agent: str = "", id: int = 0, editing: bool = False
) -> Names:
    return zones(timon, view="chat", project=project, agent=agent, id=id, editing=editing)


def column_tabs(timon: Timon, *, project: str = "", name: ColumnName = "aside") -> Names:
    layout = timon.widgets.get("chat", project=project)
    taken = {zone.name for zone in layout.zones}
    return {
        "place": {"view": "chat", "project": project},
        "column": next(column for column in layout.columns if column.name == name),
        "new_zone": next(zone for n in itertools.count(1) if (zone := f"tab-{n}") not in taken),
    }


def islands(
    timon: Timon, *, view: View = "cockpit", project: str = "", editing: bool = False
) -> Names:
    layout = timon.islands.get(view, project=project)
    tabs = [tab for island in layout.islands for tab in island.tabs]
    if len(tabs) == 1:
        return {"layout": None}
    names = zones(timon, view=view, project=project, editing=editing)
    return names | {
        "layout": layout,
        "pane_ids": {tab.key: f"pane-{zlib.crc32(tab.key.encode()):x}" for tab in tabs},
        "panes": {tab.key: _pane(tab, project, names["drawings"]) for tab in tabs},
    }


def island_form(
    timon: Timon, *, view: View = "cockpit", project: str = "", island: int = 0
) -> Names:
    return {
        "place": {"view": view, "project": project, "island": island or None},
        "kinds": [each for each in timon.islands.get(view).catalog if each.kind != "page"],
        "widgets": timon.widgets.get(view).catalog,
        "projects": lookups.slugs(timon),
        "agents": [agent.name for agent in lookups.every(timon.agents.list)],
    }


def appearance(timon: Timon, *, view: str = "", project: str = "") -> Names:
    return {
        "place": {"view": view, "project": project},
        "saved": [each for each in timon.layouts.list().items if each.view == view],
    }


def _widgets(layout: WidgetLayout, marked: Names) -> dict[str, Drawing]:
    own = {"project": layout.project, "pinned": True} if layout.project else {}
    special = {
        "tasks": Drawing("tasks", own),
        "todo": Drawing("todo", own),
        "missions": Drawing("missions", marked),
        "agenda": Drawing("week", {}),
    }
    return {
        widget.name: Drawing("plugin-widget", {"name": widget.name})
        if widget.operation
        else special.get(widget.name, Drawing(widget.name, {}))
        for widget in layout.catalog
    }


def _pane(tab: IslandTab, project: str, widgets: dict[str, Drawing]) -> Drawing | None:
    """The page and the zones are not fragments of their own."""
    settings = {"project": project, **tab.content}
    kind = settings.pop("kind")
    if not tab.available or kind in ("page", "zone"):
        return None
    if kind == "widget":
        return widgets[settings["widget"]]
    return Drawing("conversation" if kind == "chat" else kind, settings)
