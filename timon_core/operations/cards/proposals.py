"""What an agent proposes for the screen. Nothing changes until the person applies it."""

from collections.abc import Callable
from typing import Annotated, Any

from timon_core.foundation.operation import write
from timon_core.foundation.session import Area
from timon_core.operations.automation.pipelines import Pipelines
from timon_core.operations.automation.workflow_proposals import WorkflowProposals
from timon_core.operations.automation.workflows import Workflows
from timon_core.operations.cards.new_cards import raise_card, status_of, subject_of
from timon_core.operations.screen.nav import menu_of
from timon_core.operations.screen.tour import tour_of
from timon_core.operations.screen.views import (
    Surface,
    announce,
    check_reachable,
    island_change,
    widget_change,
)
from timon_core.rules.access.permissions import require
from timon_core.rules.cards.cards import CardStatus, Json
from timon_core.rules.screen import routes, views
from timon_core.rules.screen.catalog import ChatOf, ChatsOf, Content, View
from timon_core.rules.screen.columns import ColumnChanges
from timon_core.rules.screen.islands import Side
from timon_core.rules.screen.layouts import Change, Zones, check_shareable
from timon_core.rules.screen.routes import Paths
from timon_core.rules.values import Id, Line, Text
from timon_core.store.team.projects import in_project

Note = Annotated[str, Text(300)]

# The record that a page shows.
_NAMED: dict[str, Callable[[str], Content]] = {
    "/tasks/{id}": lambda id: Content(kind="task", id=int(id)),
    "/chat/{id}": lambda id: Content(kind="chat", id=int(id)),
    "/projects/{slug}": lambda slug: Content(kind="board", project=slug),
    "/agents/{name}": lambda name: Content(kind="agents", agent=name),
}


class Proposals(Area):
    """Cards that offer to change the screen of the account that launched the mission."""

    @write("kanban:change", project=in_project)
    def widgets(
        self,
        view: View,
        *,
        project: ChatOf | None = None,
        zones: Zones = (),
        columns: ColumnChanges = (),
        note: Note = "",
    ) -> CardStatus:
        """Propose another arrangement of the user's widgets and chat columns, as a card to apply.

        Read widgets_get first. The user's answer comes as a message.

        Args:
            view: The view.
            project: For a chat, its project; "" for the chat outside any. By default, your own.
            zones: Each zone that changes, with all the widgets that it will hold, in order. A
                widget is moved from where it was. One that is left out is taken out.
            columns: What changes in a chat's columns. Each of `tabs` is a zone, and `shown` names
                one. `second` opens the zone NAME-second. Widths are in pixels.
            note: Why, in a sentence or two.
        """
        return self._arrangement(
            view, project, (), widget_change(zones=zones, columns=columns), note
        )

    @write("kanban:change", project=in_project)
    def islands(
        self,
        view: View,
        *,
        project: ChatOf | None = None,
        content: Content | None = None,
        island: Id | None = None,
        side: Side = "right",
        arrangement: dict[str, Any] | None = None,
        zones: Zones = (),
        columns: ColumnChanges = (),
        also_projects: ChatsOf = (),
        note: Note = "",
    ) -> CardStatus:
        """Propose to open one content on the user's screen, or a whole split, as a card to apply.

        Read islands_get first. The user's answer comes as a message.

        Args:
            view: The view.
            project: For a chat, its project; "" for the chat outside any. By default, your own.
            content: What to open, such as {"kind": "terminal"}. If it is open, it is moved.
            island: The island to open it by. By default, the page's.
            side: Where it goes.
            arrangement: The whole view instead, with the page in it: {"split": "row", "children":
                [{"size": 60, "tabs": [{"kind": "page"}]}, {"tabs": [{"kind": "terminal"}]}]}. A
                child may be a split too, by row or column.
            zones: The widgets of zones, as in widgets_propose. A new zone island is one.
            columns: What changes in a chat's columns, as in widgets_propose.
            also_projects: Other projects whose chat gets the same; "" for the one outside any.
            note: Why, in a sentence or two.
        """
        change = island_change(
            content, arrangement, island=island, side=side, zones=zones, columns=columns
        )
        if also_projects:
            check_shareable(view, change)
        return self._arrangement(view, project, also_projects, change, note)

    @write("kanban:change")
    def nav(self, *, hidden: Paths = (), note: Note = "") -> CardStatus:
        """Propose which pages to hide from the user's menu, as a card to apply.

        Args:
            hidden: The paths of all the pages to hide. With none, every page is shown again.
            note: Why, in a sentence or two.
        """
        paths, menu = routes.hiding(hidden), menu_of(self._tx)
        entries = [{"title": each.title, "hidden": each.path in paths} for each in menu.entries]
        body = {"hidden": paths, "entries": entries, "note": note}
        return self._raise("menu", "Apply this menu", body)

    @write("kanban:change")
    def navigate(self, path: Line, *, note: Note = "") -> CardStatus:
        """Ask the user to go to a page of the app. In a guided tour, it opens at once.

        Args:
            path: One of ui_routes, such as /cockpit or /tasks/12. Never an outside address.
            note: What they will find there.
        """
        tx = self._tx
        route, fields = routes.route_of(path := path.strip())
        require(tx.caller, routes.needed_for(route))
        self._check_exists(route.path, fields)
        page, tour = route.title.format(**fields), tour_of(tx)
        body = {"path": path, "page": page, "note": note}
        if tour.state != "running" or tour.mission_id != tx.caller.mission_id:
            return self._raise("page", f"Go to {page}", body)
        card = raise_card(tx, "page", f"Opened {page}", body, waits=False)
        card.change(news="The page opens now in the user's browser.")
        announce(tx, "screen.led", f"The tour opens {page}", path=path, mission_id=tour.mission_id)
        return status_of(card)

    def _check_exists(self, route: str, fields: dict[str, str]) -> None:
        if named := _NAMED.get(route):
            check_reachable(self._tx, named(*fields.values()))
        elif route == "/pipelines/{id}":
            Pipelines(self._port).get(fields["id"])
        elif "slug" in fields:
            Workflows(self._port).get(fields["slug"])
        if "run_id" in fields:
            Workflows(self._port).status(int(fields["run_id"]))
        if "proposal_id" in fields:
            WorkflowProposals(self._port).get(int(fields["proposal_id"]))

    def _arrangement(
        self, view: View, project: str | None, others: ChatsOf, change: Change, note: str
    ) -> CardStatus:
        surfaces = (Surface(self._tx, view, each) for each in (project, *others))
        sketches = {
            each.project or "": views.sketch(each.layout, each.after(change), each.catalog)
            for each in surfaces
        }
        body = views.one_sketch(sketches) | {"view": view, "projects": [*sketches], "note": note}
        body["change"] = views.compact(change)
        return self._raise("arrangement", "Apply this arrangement", body)

    def _raise(self, kind: str, title: str, body: Json) -> CardStatus:
        return status_of(raise_card(self._tx, kind, title, body, subject=subject_of(kind, body)))
