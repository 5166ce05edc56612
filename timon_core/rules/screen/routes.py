"""The pages of the web app, and its menu."""

import re
from collections.abc import Sequence
from typing import Annotated

from attrs import frozen

from timon_core.rules.errors import InvalidInput, show, some
from timon_core.rules.values import AtMost, Line

Paths = Annotated[Sequence[Line], AtMost(100)]


@frozen
class Route:
    """A page of the web app. One with an `icon` is in the menu. A {field} stands for a value."""

    path: str
    title: str
    icon: str | None = None


@frozen(kw_only=True)
class Menu:
    """Every entry of the menu, and the paths of those that the account has hidden."""

    hidden: tuple[str, ...]
    entries: tuple[Route, ...]


ROUTES = (
    Route("/", "Board", "board"),
    Route("/chat", "Chat", "chat"),
    Route("/cockpit", "Cockpit", "gauge"),
    Route("/graph", "Graph", "graph"),
    Route("/projects", "Projects", "folder"),
    Route("/agents", "Agents", "people"),
    Route("/skills", "Skills", "book"),
    Route("/mcp-servers", "MCP servers", "plug"),
    Route("/secrets", "Secrets", "key"),
    Route("/routines", "Routines", "again"),
    Route("/triggers", "Triggers", "bolt"),
    Route("/pipelines", "Pipelines", "graph"),
    Route("/agenda", "Agenda", "calendar"),
    Route("/settings", "Settings", "sliders"),
    Route("/backends", "Backends", "terminal"),
    Route("/plugins", "Plugins", "puzzle"),
    Route("/notifications", "Notifications", "bell"),
    Route("/backups", "Backups", "archive"),
    Route("/users", "Users", "person"),
    Route("/tokens", "Tokens", "ticket"),
    Route("/audit", "Audit log", "list"),
    Route("/tasks/{id}", "Task {id}"),
    Route("/chat/{id}", "Mission {id}"),
    Route("/agents/{name}", "Settings of {name}"),
    Route("/projects/{slug}", "Project {slug}"),
    Route("/pipelines/{id}", "Pipeline {id}"),
)
MENU = tuple(route for route in ROUTES if route.icon)

_FIELDS = {
    "id": r"(?P<id>[0-9]{1,15})",
    "name": r"(?P<name>[A-Za-z0-9][A-Za-z0-9._-]*)",
    "slug": r"(?P<slug>[A-Za-z0-9][A-Za-z0-9_-]*)",
}
_QUERY = r"/?(\?[\w=&%+.,:~-]*)?"


def route_of(path: str) -> tuple[Route, dict[str, str]]:
    """The page at an address, and the values of its fields."""
    for route in ROUTES:
        pattern = route.path.rstrip("/").format(**_FIELDS) + _QUERY
        if path.startswith("/") and (found := re.fullmatch(pattern, path)):
            return route, found.groupdict()
    raise InvalidInput(
        f"{show(path)} is not a page of Timon.",
        f"Give one of {some((route.path for route in ROUTES), 50)}.",
    )


def hiding(paths: Sequence[str]) -> tuple[str, ...]:
    """In the menu's order."""
    entries = [route.path for route in MENU]
    for path in paths:
        if path.strip() not in entries:
            raise InvalidInput(f"{show(path)} is not in the menu.", f"Use {some(entries, 50)}.")
    return tuple(entry for entry in entries if entry in map(str.strip, paths))
