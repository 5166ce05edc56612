"""Saved layouts."""

from typing import Any, cast

from timon_core.foundation.json_values import read_result
from timon_core.foundation.operation import read, write
from timon_core.foundation.session import Area
from timon_core.operations.screen.views import Surface, announce
from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import NotFound, show
from timon_core.rules.screen.catalog import ChatOf, View
from timon_core.rules.screen.layouts import Layout, SavedLayout, first_layout, restored
from timon_core.rules.screen.views import WidgetLayout
from timon_core.rules.values import Label, Page
from timon_core.store.screen.screens import SavedLayoutRow
from timon_core.store.team.projects import in_project


class Layouts(Area):
    """The arrangements that you or your agents have saved."""

    @read("kanban:read", people_only=True)
    def list(self, *, view: View | None = None) -> Page[SavedLayout]:
        """List your saved layouts.

        Args:
            view: Only those of this view.
        """
        rows = SavedLayoutRow.where(SavedLayoutRow.account_id == self._tx.caller.account_id)
        rows.sort(key=lambda row: (row.view, row.key))
        return Page(tuple(_record(row) for row in rows if view in (None, row.view)))

    @write("kanban:read", project=in_project, people_only=True)
    def apply(self, view: View, *, name: Label, project: ChatOf | None = None) -> WidgetLayout:
        """Arrange a view as a saved layout has it.

        Args:
            view: The view.
            name: The layout's name.
            project: For a chat, its project; "" for the chat outside any. By default, your own.
        """
        surface, row = Surface(self._tx, view, project), self._named(view, name)
        saved = read_result(row.layout, Layout)
        surface.keep(restored(surface.layout, saved, with_islands=row.islands))
        return surface.widgets()

    @write("kanban:read", project=in_project, people_only=True)
    def reset(self, view: View, *, project: ChatOf | None = None) -> WidgetLayout:
        """Put a view back as it was at first: one island, and the usual widgets.

        Args:
            view: The view.
            project: For a chat, its project; "" for the chat outside any. By default, your own.
        """
        surface = Surface(self._tx, view, project)
        surface.keep(restored(surface.layout, first_layout(view), with_islands=True))
        return surface.widgets()

    @write("kanban:read", people_only=True)
    def delete(self, view: View, *, name: Label) -> SavedLayout:
        """Delete a saved layout. Nothing changes on screen.

        Args:
            view: The view.
            name: The layout's name.
        """
        (row := self._named(view, name)).delete_instance()
        announce(self._tx, "screen.forgotten", f"A saved layout of the view {view} is deleted")
        return _record(row)

    def _named(self, view: View, name: str) -> SavedLayoutRow:
        own = SavedLayoutRow.account_id == self._tx.caller.account_id, SavedLayoutRow.view == view
        if row := SavedLayoutRow.first(*own, SavedLayoutRow.key == name.casefold()):
            return row
        raise NotFound(
            f"The view {view} has no layout {show(name)}.", Hint("See {}.", action("layouts.list"))
        )


def _record(row: SavedLayoutRow) -> SavedLayout:
    view = cast(Any, row.view)
    return SavedLayout(name=row.name, view=view, islands=row.islands, saved_at=row.saved_at)
