"""How a view is split into islands."""

from typing import Any

from attrs import evolve

from timon_core.foundation.operation import read, write
from timon_core.foundation.session import Area
from timon_core.operations.screen.views import Surface, island_change
from timon_core.rules.screen import geometry, layouts
from timon_core.rules.screen.catalog import ChatOf, Content, View
from timon_core.rules.screen.geometry import DividerName, Share
from timon_core.rules.screen.islands import Side, TabKey, content_keyed
from timon_core.rules.screen.layouts import SavedLayout
from timon_core.rules.screen.views import IslandLayout
from timon_core.rules.values import Id, Label
from timon_core.store.team.projects import in_project


class Islands(Area):
    """The panels that your screen is split into."""

    @read("kanban:read", project=in_project)
    def get(self, view: View, *, project: ChatOf | None = None) -> IslandLayout:
        """Show a view's islands and tabs, the limits, and the contents that can be opened.

        Args:
            view: The view.
            project: For a chat, its project; "" for the chat outside any. By default, your own.
        """
        return Surface(self._tx, view, project).islands()

    @write("kanban:read", project=in_project, people_only=True)
    def arrange(
        self,
        view: View,
        *,
        project: ChatOf | None = None,
        content: Content | None = None,
        island: Id | None = None,
        side: Side = "right",
        arrangement: dict[str, Any] | None = None,
    ) -> IslandLayout:
        """Open or move one content on your own screen, or set the whole arrangement.

        Args:
            view: The view.
            project: For a chat, its project; "" for the chat outside any. By default, your own.
            content: What to open, such as {"kind": "terminal"}.
            island: The island to open it by. By default, the page's.
            side: Where it goes.
            arrangement: The whole tree, as `timon islands get VIEW --json` gives it.
        """
        surface = Surface(self._tx, view, project)
        surface.keep(surface.after(island_change(content, arrangement, island=island, side=side)))
        return surface.islands()

    @write("kanban:read", project=in_project, people_only=True)
    def show(self, view: View, *, tab: TabKey, project: ChatOf | None = None) -> IslandLayout:
        """Bring a tab to the front, and focus its island.

        Args:
            view: The view.
            tab: The tab's key.
            project: For a chat, its project; "" for the chat outside any. By default, your own.
        """
        surface = Surface(self._tx, view, project)
        surface.keep(layouts.focusing(surface.layout, content_keyed(surface.layout.tree, tab)))
        return surface.islands()

    @write("kanban:read", project=in_project, people_only=True)
    def close(self, view: View, *, tab: TabKey, project: ChatOf | None = None) -> IslandLayout:
        """Close a tab. A terminal or a browser goes on running.

        Args:
            view: The view.
            tab: The tab's key.
            project: For a chat, its project; "" for the chat outside any. By default, your own.
        """
        surface = Surface(self._tx, view, project)
        surface.keep(layouts.closing(surface.layout, content_keyed(surface.layout.tree, tab)))
        return surface.islands()

    @write("kanban:read", project=in_project, people_only=True)
    def resize(
        self, view: View, *, divider: DividerName, share: Share, project: ChatOf | None = None
    ) -> IslandLayout:
        """Move the line between two islands.

        Args:
            view: The view.
            divider: The divider's name.
            share: The percentage of their room that the first gets.
            project: For a chat, its project; "" for the chat outside any. By default, your own.
        """
        surface = Surface(self._tx, view, project)
        tree = geometry.resized(surface.layout.tree, divider, share)
        surface.keep(evolve(surface.layout, tree=tree))
        return surface.islands()

    @write("kanban:read", project=in_project)
    def preset_save(self, view: View, *, name: Label, project: ChatOf | None = None) -> SavedLayout:
        """Save a view as a named layout, with its islands. Nothing changes on screen.

        Args:
            view: The view.
            name: Its name in the appearance menu. A layout with that name is replaced.
            project: For a chat, its project; "" for the chat outside any. By default, your own.
        """
        return Surface(self._tx, view, project).save_as(name, with_islands=True)
