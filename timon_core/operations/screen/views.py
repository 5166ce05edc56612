"""One view of one account's screen."""

from typing import Any

from timon_core.foundation import plugins
from timon_core.foundation.json_values import read_argument, read_result
from timon_core.foundation.transaction import Transaction
from timon_core.operations.conversations.mission_records import readable
from timon_core.rules.access.permissions import require_project
from timon_core.rules.cards.cards import Json
from timon_core.rules.errors import InvalidInput
from timon_core.rules.screen import islands, layouts, views
from timon_core.rules.screen.catalog import WIDGETS, Catalog, Content, View
from timon_core.rules.screen.islands import Node
from timon_core.rules.screen.layouts import Change, Layout, SavedLayout
from timon_core.store.board.tasks import task_numbered
from timon_core.store.screen.screens import LayoutRow, SavedLayoutRow
from timon_core.store.team.agents import agent_named
from timon_core.store.team.projects import ProjectRow, project_named


class Surface:
    """The caller's own: a mission's is that of the account that launched it."""

    def __init__(self, tx: Transaction, view: View, project: str | None) -> None:
        self._tx, self._account_id = tx, tx.caller.account_id
        own = _chat_of(tx, project) if view == "chat" else None
        self.project: str | None = own.slug if own else None
        self._place = {"account_id": self._account_id, "view": view, "project_id": own and own.id}
        self._row = LayoutRow.first(*(getattr(LayoutRow, k) == v for k, v in self._place.items()))
        stored = self._row and read_result(self._row.layout, Layout)
        self.layout = stored or layouts.first_layout(view)
        self.catalog = Catalog((*WIDGETS, *plugins.widgets()), tx.caller.permissions)

    def after(self, change: Change) -> Layout:
        new = layouts.changed(self.layout, change, self.catalog, self.project)
        for content in change.contents:
            check_reachable(self._tx, content)
        return new

    def keep(self, layout: Layout) -> None:
        if self._row:
            self._row.change(layout=views.compact(layout))
        else:
            self._row = LayoutRow.create(**self._place, layout=views.compact(layout))
        self.layout = layout
        announce(self._tx, "screen.arranged", f"The view {layout.view} is rearranged")

    def save_as(self, name: str, *, with_islands: bool) -> SavedLayout:
        view, key = self.layout.view, name.casefold()
        own = SavedLayoutRow.account_id == self._account_id, SavedLayoutRow.view == view
        SavedLayoutRow.delete().where(*own, SavedLayoutRow.key == key).execute()
        layouts.check_room(SavedLayoutRow.select().where(*own).count())
        fields: Json = {"name": name, "view": view, "islands": with_islands}
        fields["saved_at"] = self._tx.now
        layout = views.compact(self.layout)
        SavedLayoutRow.create(account_id=self._account_id, key=key, layout=layout, **fields)
        announce(self._tx, "screen.saved", f"A layout of the view {view} is saved")
        return SavedLayout(**fields)

    def widgets(self) -> views.WidgetLayout:
        return views.widget_layout(self.layout, self.catalog, self.project)

    def islands(self) -> views.IslandLayout:
        return views.island_layout(self.layout, self.catalog, self.project)


def announce(tx: Transaction, kind: str, message: str, **data: Any) -> None:
    tx.record(kind, message, private_to=tx.caller.account_id, **data)


def widget_change(**fields: Any) -> Change:
    if not any(fields.values()):
        raise InvalidInput("No change is given.", "Give zones, columns or both.")
    return Change(**fields)


def island_change(content: Content | None, arrangement: Json | None, **fields: Any) -> Change:
    if (content is None) == (arrangement is None):
        given = "Both content and arrangement are" if content else "No content or arrangement is"
        raise InvalidInput(f"{given} given.", "Give one content to open, or the whole arrangement.")
    if arrangement is None:
        return Change(content=content, **fields)
    tree: Node = read_argument("arrangement", arrangement, Node)
    islands.check_shape(tree)
    return Change(arrangement=tree, **fields)


def check_reachable(tx: Transaction, content: Content) -> None:
    """What a content names must exist, and be the account's to see."""
    if content.project:
        require_project(tx.caller, project_named(content.project).id)
    if content.agent:
        require_project(tx.caller, agent_named(content.agent).project_id)
    if content.id is not None and content.kind == "task":
        require_project(tx.caller, task_numbered(content.id).project_id)
    elif content.id is not None:
        readable(tx.caller, content.id)


def _chat_of(tx: Transaction, slug: str | None) -> ProjectRow | None:
    if slug is None:
        return ProjectRow.first(ProjectRow.id == tx.caller.project_id)
    project = project_named(slug) if slug else None
    require_project(tx.caller, project.id if project else None)
    return project
