"""The screen, the setup and the tour."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from timon_cli import layout
from timon_cli.terminal import say

if TYPE_CHECKING:
    from timon_core import Timon
    from timon_core.records import (
        Card,
        ChatColumn,
        IslandLayout,
        Menu,
        OnboardingProfile,
        SavedLayout,
        SetupStatus,
        TourStatus,
        WidgetLayout,
    )


def widgets(_: Timon, shown: WidgetLayout) -> None:
    layout.heading(f"Zones of {_place(shown.view, shown.project)}")
    layout.fields({zone.name: zone.widgets or "empty" for zone in shown.zones})
    if not shown.zones:
        say("None. An island of the kind zone adds one.")
    if shown.columns:
        layout.heading("Columns, from the left")
        layout.fields({column.name: _column(column) for column in shown.columns})
    layout.heading("Widgets")
    layout.fields({"taken out": shown.taken_out, "on offer": [each.name for each in shown.catalog]})


def islands(_: Timon, shown: IslandLayout) -> None:
    layout.heading(f"Islands of {_place(shown.view, shown.project)}")
    for island in shown.islands:
        tabs = ", ".join(f"[{tab.key}]" if tab.shown else tab.key for tab in island.tabs)
        box = island.box
        where = _box(box.x, box.y, box.width, box.height)
        layout.paragraph(f"{tabs} ({where}{', focused' * island.focused})", lead=f"  {island.id}  ")
    layout.heading("Contents on offer")
    settings = {c.kind: [*c.needs, *(f"[{name}]" for name in c.takes)] for c in shown.catalog}
    about = {each.kind: each.description for each in shown.catalog}
    layout.fields({" ".join([kind, *names]): about[kind] for kind, names in settings.items()})
    most = shown.limits
    say()
    layout.paragraph(
        f"At most {most.islands} islands, {most.levels} levels of splits, "
        f"{most.tabs_per_island} tabs in an island and {most.tabs} in all."
    )


def layout_saved(_: Timon, saved: SavedLayout) -> None:
    say(f"The layout {saved.name} is saved for the view {saved.view}.")


def layout_deleted(_: Timon, saved: SavedLayout) -> None:
    say(f"The layout {saved.name} is deleted.")


def menu(_: Timon, shown: Menu) -> None:
    layout.fields({e.path: e.title + " (hidden)" * (e.path in shown.hidden) for e in shown.entries})


def profile(_: Timon, chosen: OnboardingProfile) -> None:
    say(f"The profile is {chosen.profile}." if chosen.profile else "No profile is chosen yet.")


def setup(_: Timon, status: SetupStatus) -> None:
    say(f"The setup of {status.agent} is {status.state}.")
    if status.state == "pending":
        chat = f"Go on with `timon chat --mission {status.mission_id}`."
        say(chat if status.mission_id else "Begin with `timon setup start`.")


def tour(_: Timon, status: TourStatus) -> None:
    state = "offered after the setup" if status.state == "waiting" else status.state
    say(f"The guided tour is {state}.")
    follow = f"Follow it in the web app, at /chat/{status.mission_id}."
    say(follow if status.state == "running" else "Start it with `timon tour start`.")


def proposed(card: Card) -> None:
    body = card.body
    lines = [body["note"]] if body["note"] else []
    if card.kind == "arrangement":
        lines += _sketch(body)
    elif card.kind == "menu":
        lines += [f"Hidden: {', '.join(body['hidden']) or 'nothing'}"]
    elif card.kind == "page":
        lines += [f"In the web app, at {body['path']}"]
    else:
        lines += [f"Set it with `timon agent set-avatar {card.agent} IMAGE`, then answer."]
    for line in lines:
        layout.paragraph(line, lead="    ")


def _sketch(body: dict[str, Any]) -> list[str]:
    lines = [f"For {' and '.join(_place(body['view'], each) for each in body['projects'])}"]
    for island in body["islands"]:
        name = "New island" if island["new"] else "Island"
        lines += [f"{name} ({_box(**island['box'])}): {', '.join(island['tabs'])}"]
    for zone in body["zones"]:
        held = ", ".join(widget["title"] for widget in zone["widgets"])
        lines += [f"Zone {zone['title']}: {held or 'empty'}"]
    return [*lines, *body["words"]]


def _place(view: str, project: str | None) -> str:
    if view != "chat":
        return f"the view {view}"
    return f"the chat of {project}" if project else "the chat outside any project"


def _box(x: float, y: float, width: float, height: float) -> str:
    return f"{width:.0f}% by {height:.0f}% at {x:.0f}, {y:.0f}"


def _column(column: ChatColumn) -> str:
    tabs = ", ".join(f"[{t.title}]" if t.zone == column.shown else t.title for t in column.tabs)
    second = f"; a second column of {column.second_width} px" * column.second
    return f"{tabs}; {column.width} px{second}{'; collapsed' * column.collapsed}"
