"""The web app's pages and menu."""

from collections.abc import Sequence

from timon_core.foundation.operation import read, write
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import Transaction
from timon_core.operations.screen.views import announce
from timon_core.rules.screen.routes import MENU, ROUTES, Menu, Paths, Route, hiding, open_to
from timon_core.rules.values import Page
from timon_core.store.screen.screens import PreferenceRow


class Nav(Area):
    """The pages of the app, and which of them your menu shows."""

    @read("kanban:read")
    def get(self) -> Menu:
        """Show the menu's entries, and which are hidden. A hidden page opens by its address."""
        return menu_of(self._tx)

    @write("kanban:read", people_only=True)
    def set(self, *, hidden: Paths = ()) -> Menu:
        """Hide pages from your own menu. With none given, it shows every page again.

        Args:
            hidden: The paths of all the pages to hide.
        """
        hide(self._tx, hidden)
        return menu_of(self._tx)

    @read("kanban:read")
    def routes(self) -> Page[Route]:
        """List the pages of the app. In a path, put a value in the place of a {field}."""
        return Page(open_to(self._tx.caller.permissions, ROUTES))


def menu_of(tx: Transaction) -> Menu:
    hidden = tuple(PreferenceRow.of(tx.caller.account_id).hidden_pages)
    return Menu(hidden=hidden, entries=open_to(tx.caller.permissions, MENU))


def hide(tx: Transaction, paths: Sequence[str]) -> None:
    PreferenceRow.put(tx.caller.account_id, hidden_pages=hiding(paths))
    announce(tx, "screen.menu", "The menu is changed")
