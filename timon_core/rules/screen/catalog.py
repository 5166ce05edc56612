"""What can stand on a screen: widgets, and the contents of islands."""

from collections.abc import Collection, Mapping, Sequence
from typing import Annotated, Literal

import attrs

from timon_core.rules.access.permissions import Permission
from timon_core.rules.errors import Forbidden, InvalidInput, show, some
from timon_core.rules.lazy import frozen
from timon_core.rules.values import AtMost, Id, Line, Name, Slug, Text

View = Literal["cockpit", "chat", "agents", "board", "graph"]
# Each project has a chat of its own. The empty name is the chat outside any project.
ChatOf = Annotated[str, Text(64, r"([A-Za-z0-9][A-Za-z0-9_-]*)?", "a project's slug, or nothing")]
ChatsOf = Annotated[Sequence[ChatOf], AtMost(50)]
ZoneName = Annotated[str, Text(40, r"[a-z][a-z0-9-]*", "a name in small letters, digits and '-'")]


@frozen
class Widget:
    """A card that can stand in a zone or an island. A plugin's shows what `operation` gives."""

    name: str
    title: str
    description: str
    permission: Permission = "kanban:read"
    operation: str | None = None


WIDGETS = (
    Widget("assistant", "Assistant", "The main agent, or the offer to set it up."),
    Widget("engine", "Engine", "The board's counts, with pause and stop."),
    Widget("attention", "Needs you", "Forms, approvals, blocked tasks and caps."),
    Widget("tasks", "Tasks", "The missions that run and the tasks that wait."),
    Widget("todo", "TO DO", "The notebook of ideas."),
    Widget("missions", "Missions", "The agents, each with its conversations."),
    Widget("agenda", "Agenda", "The week's appointments, routines and scheduled tasks."),
    Widget("quotas", "LLM quotas", "How much of each backend's allowance is used."),
    Widget("spend", "Spend", "Tokens and cost, by project."),
)


@frozen
class ContentKind:
    """Something that an island can hold, with the settings that it `needs` and also `takes`."""

    kind: str
    title: str
    description: str
    needs: tuple[str, ...] = ()
    takes: tuple[str, ...] = ()
    permission: Permission = "kanban:read"


CONTENTS = (
    ContentKind("page", "Page", "The view's own page, which always keeps its island."),
    ContentKind("board", "Board", "The Kanban.", takes=("project",)),
    ContentKind("graph", "Graph", "The tasks' dependencies.", takes=("project",)),
    ContentKind("agents", "Agents", "The tree of agents."),
    ContentKind("task", "Task", "A task's page.", ("id",)),
    ContentKind("chat", "Chat", "A mission's conversation.", ("id",)),
    ContentKind("widget", "Widget", "One widget.", ("widget",)),
    ContentKind("zone", "Widget zone", "A place to drop widgets, under a new name.", ("zone",)),
    ContentKind(
        "file", "File", "A project's text file.", ("path",), ("project",), "projects:manage"
    ),
    ContentKind("terminal", "Terminal", "A project's terminal.", (), ("project",), "terminal:open"),
    ContentKind("browser", "Browser", "The browser that an agent drives.", ("agent",)),
)
_KINDS = {each.kind: each for each in CONTENTS}


@frozen(kw_only=True)
class Content:
    """One tab of an island. Without `project`, it follows the project of its view."""

    kind: Name
    project: Slug | None = None
    agent: Name | None = None
    id: Id | None = None
    path: Line | None = None
    widget: Name | None = None
    zone: ZoneName | None = None

    @property
    def settings(self) -> dict[str, str | int]:
        return attrs.asdict(self, filter=lambda field, value: field.name != "kind" and value)

    @property
    def key(self) -> str:
        """Two contents with one key are the same thing."""
        return ":".join([self.kind, *map(str, self.settings.values())])


PAGE = Content(kind="page")


@frozen
class Catalog:
    """All that is installed, and the permissions of the account whose screen it is."""

    installed: tuple[Widget, ...]
    permissions: Collection[Permission]

    @property
    def widgets(self) -> dict[str, Widget]:
        return {each.name: each for each in self.installed if each.permission in self.permissions}

    def contents(self, view: View) -> dict[str, ContentKind]:
        allowed = (each for each in CONTENTS if each.permission in self.permissions)
        return {each.kind: each for each in allowed if not _is_own_page(view, each.kind)}

    def offers(self, view: View, content: Content) -> bool:
        return content.kind in self.contents(view) and content.widget in (None, *self.widgets)

    def check_widget(self, name: str) -> None:
        _check("widget", name, {each.name: each for each in self.installed}, self.widgets)

    def check_content(self, view: View, content: Content) -> None:
        if _is_own_page(view, content.kind):
            raise InvalidInput(f"{view} is this view's own page.", "Give the kind page.")
        _check("content", content.kind, _KINDS, self.contents(view))
        kind = _KINDS[content.kind]
        accepted = (*kind.needs, *kind.takes)
        if missing := some(name for name in kind.needs if name not in content.settings):
            raise InvalidInput(f"The content {kind.kind} has no {missing}.", f"Give its {missing}.")
        if extra := some(name for name in content.settings if name not in accepted):
            raise InvalidInput(
                f"The content {kind.kind} takes no {extra}.",
                f"It takes {some(accepted) or 'no setting'}.",
            )
        if content.widget:
            self.check_widget(content.widget)

    def widget_title(self, name: str) -> str:
        return next((each.title for each in self.installed if each.name == name), name)

    def title(self, view: View, content: Content) -> str:
        if content == PAGE:
            return view.capitalize()
        if content.widget:
            return self.widget_title(content.widget)
        if content.zone:
            return zone_title(content.zone)
        detail = f"#{content.id}" if content.id else content.agent or content.project
        return content.path or " ".join(filter(None, (_KINDS[content.kind].title, detail)))


def zone_title(name: str) -> str:
    return name.replace("-", " ").capitalize()


def _is_own_page(view: View, kind: str) -> bool:
    """The content `chat` is another mission's conversation, so a chat can hold one."""
    return kind == view and view != "chat"


def _check(
    noun: str, name: str, known: Mapping[str, Widget | ContentKind], allowed: Collection[str]
) -> None:
    cure = f"Use one of {some(allowed, 50)}."
    if name not in known:
        off = " A plugin's is there only while the plugin is on." * (noun == "widget")
        raise InvalidInput(f"There is no {noun} {show(name)}.", cure + off)
    if name not in allowed:
        needed = known[name].permission
        raise Forbidden(f"The {noun} {name} needs the permission {needed}.", cure)
