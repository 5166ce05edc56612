"""What the tables of the site are made of."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, NamedTuple, get_type_hints

from timon_core import Timon
from timon_core.foundation.json_values import read_argument
from timon_core.foundation.schema import schema_of
from timon_core.rules.screen.routes import Route
from timon_http.arguments import typed

Names = dict[str, Any]
View = Callable[..., Names]


def nothing(timon: Timon) -> Names:
    """The view of a page that only arranges fragments."""
    return {}


class Page(NamedTuple):
    template: str
    view: View = nothing
    layout: str | None = None  # The core's name for it, if its screen can be rearranged.
    icon: str = ""  # This and the next are for a page that is in the menu.
    section: str = ""  # The bar has one link for a section, whose pages have a menu of their own.

    def subject(self, path: str) -> str:
        """The fragment that the page is about."""
        return path[1:] if self.template == "records.html" else self.template.removesuffix(".html")


class Fragment(NamedTuple):
    """A part that can be drawn alone. Its template is `fragments/NAME.html`."""

    view: View
    on: tuple[str, ...] = ()  # An event whose kind starts with one of these has it drawn again.
    remembers: tuple[str, ...] = ()  # The parameters that a browser keeps.


class MenuItem(NamedTuple):
    label: str
    path: str
    icon: str
    section: str

    @classmethod
    def of(cls, route: Route, page: Page) -> "MenuItem":
        return cls(route.title, route.path, page.icon, page.section)


def read(view: View, timon: Timon, given: Mapping[str, Any]) -> Names:
    """Call a view with those of an address's parameters that it declares, as their types."""
    arguments = {
        name: read_argument(name, typed(given[name], schema_of(hint)), hint)
        if isinstance(given[name], str | list)
        else given[name]
        for name, hint in _parameters(view).items()
        if given.get(name) not in (None, "")
    }
    return view(timon, **arguments)


@cache
def _parameters(view: View) -> dict[str, Any]:
    hints = get_type_hints(view, include_extras=True)
    return {name: hint for name, hint in hints.items() if name not in ("timon", "return")}
