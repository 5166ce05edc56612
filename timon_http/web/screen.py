"""Drawing pages and fragments for one account."""

from collections.abc import Mapping
from datetime import UTC, datetime
from functools import partial
from secrets import token_hex
from typing import Any
from urllib.parse import urlencode

import jinja2
from markupsafe import Markup

from timon_core import NotFound, Timon, TimonError
from timon_core.rules.errors import show, some
from timon_core.rules.screen import routes
from timon_core.rules.versions import Outdated
from timon_http.web import assets, cures, text
from timon_http.web.fields import fields_of, version_of
from timon_http.web.site import FRAGMENTS, MENU, PAGES
from timon_http.web.view import Fragment, read


def fragment_url(name: str, /, **parameters: object) -> str:
    given = {key: value for key, value in parameters.items() if value not in (None, "")}
    return f"/ui/fragments/{name}?{urlencode(given, doseq=True)}"


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("timon_http.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters.update(text.FILTERS, zip=zip)
_TEMPLATES.globals.update(fields_of=fields_of, version_of=version_of)
_TEMPLATES.globals.update(ids=lambda: f"field-{token_hex(4)}")
_TEMPLATES.globals.update(
    assets=assets, cures=cures, fragment_url=fragment_url, now=partial(datetime.now, UTC)
)


def render(template: str, names: Mapping[str, object]) -> Markup:
    return Markup(_TEMPLATES.get_template(template).render(names))


def report(operation: str, result: object) -> str:
    """The dialog for a result that no page can read again, such as a new token. Most have none."""
    try:
        return render(f"reports/{operation}.html", {"result": result}).strip()
    except jinja2.TemplateNotFound:
        return ""


class Screen:
    """Lives for one request. Templates call `fragment` and `can`."""

    def __init__(self, timon: Timon, theme: str = "") -> None:
        self._timon = timon
        self._theme = theme
        self._me = timon.users.me()
        offered = {route.path for route in routes.open_to(self._me.permissions, routes.MENU)}
        self._menu = [item for item in MENU if item.path in offered]
        self._redrawn = True  # The browser has the page, with most of the fragments in this one.
        self._asked: Mapping[str, Any] = {}  # The page's address.
        self._subject = ""

    def page(self, path: str, given: Mapping[str, Any]) -> Markup:
        # Read first: whatever changes while the page is drawn then comes as an event.
        cursor = self._timon.events.wait(seconds=0).next_cursor
        page, self._redrawn = PAGES[path], False
        self._asked, self._subject = given, page.subject(path)
        around = {
            "subject": self._subject,
            "path": path,
            "view": page.layout,
            "chat_of": "",
            "here": next((item for item in MENU if item.path == path.partition("/{")[0]), None),
            "cursor": cursor,
            "theme": self._theme,
        }
        return self._render(f"pages/{page.template}", around | read(page.view, self._timon, given))

    def fragment(self, name: str, /, *, key: str = "", lazy: bool = False, **given: Any) -> Markup:
        """A fragment in the frame that keeps it up to date. A lazy one is fetched afterwards."""
        # The address adds the reader's choices. It cannot make a part show another record.
        given = self._chosen(key or name) | {k: v for k, v in given.items() if v not in (None, "")}
        names = {
            "key": key or name,
            "name": name,
            "url": fragment_url(name, **given),
            "row": _fragment_named(name),
            "content": None if lazy else self.content(name, given),
        }
        return render("parts/frame.html", names)

    def content(self, name: str, given: Mapping[str, Any]) -> Markup:
        """A refusal takes the fragment's place, and the rest of the page goes on."""
        try:
            names = read(_fragment_named(name).view, self._timon, given)
        except TimonError as error:
            return self.refusal(error)
        return self._render(f"fragments/{name}.html", names)

    def refusal(self, error: TimonError) -> Markup:
        outdated = isinstance(error, Outdated)
        return self._render("parts/refusal.html", {"error": error, "outdated": outdated})

    def can(self, operation: str) -> bool:
        """Only decides which controls to show. The operation itself refuses."""
        return Timon.operation(operation).permission in self._me.permissions

    def _chosen(self, key: str) -> dict[str, Any]:
        """`search` is for the page's subject, and `todo.state` for the part `todo`."""
        parts = ((*name.rpartition("."), value) for name, value in self._asked.items())
        return {name: value for whose, _, name, value in parts if (whose or self._subject) == key}

    def _render(self, template: str, names: Mapping[str, object]) -> Markup:
        own = {"me": self._me, "fragment": self.fragment, "can": self.can}
        own |= {"menu": self._menu, "redrawn": self._redrawn}
        return render(template, {**own, **names})


def _fragment_named(name: str) -> Fragment:
    if name not in FRAGMENTS:
        raise NotFound(f"There is no fragment {show(name)}.", f"Use one of {some(FRAGMENTS, 50)}.")
    return FRAGMENTS[name]
