"""The pages of the web app, and its menu."""

import re
from collections.abc import Collection, Sequence
from typing import Annotated

from timon_core.rules.access.permissions import Permission
from timon_core.rules.errors import InvalidInput, show, some
from timon_core.rules.lazy import frozen
from timon_core.rules.values import AtMost, Line

Paths = Annotated[Sequence[Line], AtMost(100)]


@frozen
class Route:
    """A page of the web app. A {field} of its path stands for a value."""

    path: str
    title: str


@frozen(kw_only=True)
class Menu:
    """The menu's entries that the account may open, and the paths of those that it has hidden."""

    hidden: tuple[str, ...]
    entries: tuple[Route, ...]


MENU = (
    Route("/", "Board"),
    Route("/chat", "Chat"),
    Route("/cockpit", "Cockpit"),
    Route("/graph", "Graph"),
    Route("/report", "Report"),
    Route("/scorecard", "Scorecard"),
    Route("/projects", "Projects"),
    Route("/agents", "Agents"),
    Route("/skills", "Skills"),
    Route("/mcp-servers", "MCP servers"),
    Route("/secrets", "Secrets"),
    Route("/routines", "Routines"),
    Route("/triggers", "Triggers"),
    Route("/pipelines", "Pipelines"),
    Route("/workflows", "Workflows"),
    Route("/agenda", "Agenda"),
    Route("/settings", "Settings"),
    Route("/backends", "Backends"),
    Route("/plugins", "Plugins"),
    Route("/notifications", "Notifications"),
    Route("/backups", "Backups"),
    Route("/users", "Users"),
    Route("/tokens", "Tokens"),
    Route("/audit", "Audit log"),
)
ROUTES = (
    *MENU,
    Route("/inbox", "Inbox"),
    Route("/tasks/{id}", "Task {id}"),
    Route("/chat/{id}", "Mission {id}"),
    Route("/projects/{slug}", "Project {slug}"),
    Route("/agents/{name}", "Settings of {name}"),
    Route("/pipelines/{id}", "Pipeline {id}"),
    Route("/workflows/{slug}", "Workflow {slug}"),
    Route("/workflows/{slug}/proposals/{proposal_id}", "Proposal {proposal_id} for {slug}"),
    Route("/workflows/{slug}/runs/{run_id}", "Run {run_id} of {slug}"),
)
_NEEDS: dict[str, Permission] = {
    "/secrets": "secrets:manage",
    "/users": "users:manage",
    "/audit": "audit:read",
}

_NAME = r"[A-Za-z0-9][A-Za-z0-9._-]*"
_FIELDS = {
    **{name: rf"(?P<{name}>[0-9]{{1,15}})" for name in ("id", "proposal_id", "run_id")},
    **{name: f"(?P<{name}>{_NAME})" for name in ("name", "slug")},
}
_QUERY = r"/?(\?[\w=&%+.,:~-]*)?"


def needed_for(route: Route) -> Permission:
    return _NEEDS.get(route.path, "kanban:read")


def open_to(permissions: Collection[Permission], routes: Sequence[Route]) -> tuple[Route, ...]:
    return tuple(route for route in routes if needed_for(route) in permissions)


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
