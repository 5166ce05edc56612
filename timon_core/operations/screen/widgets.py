"""The widgets of a view, and the columns of a chat."""

from timon_core.foundation.operation import read, write
from timon_core.foundation.session import Area
from timon_core.operations.screen.views import Surface, widget_change
from timon_core.rules.screen.catalog import ChatOf, View
from timon_core.rules.screen.columns import ColumnChanges
from timon_core.rules.screen.layouts import SavedLayout, Zones
from timon_core.rules.screen.views import WidgetLayout
from timon_core.rules.values import Label
from timon_core.store.team.projects import in_project


class Widgets(Area):
    """The cards on your screen."""

    @read("kanban:read", project=in_project)
    def get(self, view: View, *, project: ChatOf | None = None) -> WidgetLayout:
        """Show a view's zones and widgets, those that can be placed, and a chat's columns.

        Args:
            view: The view.
            project: For a chat, its project; "" for the chat outside any. By default, your own.
        """
        return Surface(self._tx, view, project).widgets()

    @write("kanban:read", project=in_project, people_only=True)
    def arrange(
        self,
        view: View,
        *,
        project: ChatOf | None = None,
        zones: Zones = (),
        columns: ColumnChanges = (),
    ) -> WidgetLayout:
        """Rearrange your own widgets and columns.

        Args:
            view: The view.
            project: For a chat, its project; "" for the chat outside any. By default, your own.
            zones: Each zone that changes, with all the widgets that it will hold.
            columns: What changes in a chat's columns.
        """
        surface = Surface(self._tx, view, project)
        surface.keep(surface.after(widget_change(zones=zones, columns=columns)))
        return surface.widgets()

    @write("kanban:read", project=in_project)
    def preset_save(self, view: View, *, name: Label, project: ChatOf | None = None) -> SavedLayout:
        """Save a view's widgets and columns as a named layout. Nothing changes on screen.

        Args:
            view: The view.
            name: Its name in the appearance menu. A layout with that name is replaced.
            project: For a chat, its project; "" for the chat outside any. By default, your own.
        """
        return Surface(self._tx, view, project).save_as(name, with_islands=False)
