"""The handle through which a program uses Timon."""

import importlib
import os
from collections.abc import Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

from timon_core.foundation.operation import Operation, operations_of
from timon_core.rules.errors import NotFound, Unauthenticated, show

if TYPE_CHECKING:
    from timon_core.engine.engine import Engine
    from timon_core.foundation.remote import Remote
    from timon_core.foundation.session import Clock, Session
    from timon_core.operations.access.audit import Audit
    from timon_core.operations.access.backups import Backups
    from timon_core.operations.access.config import Config
    from timon_core.operations.access.docs import Docs
    from timon_core.operations.access.events import Events
    from timon_core.operations.access.plugins import Plugins
    from timon_core.operations.access.signins import Signins
    from timon_core.operations.access.tokens import Tokens
    from timon_core.operations.access.users import Users
    from timon_core.operations.automation.agenda import Agenda
    from timon_core.operations.automation.calendars import Calendars
    from timon_core.operations.automation.pipelines import Pipelines
    from timon_core.operations.automation.routines import Routines
    from timon_core.operations.automation.triggers import Triggers
    from timon_core.operations.automation.workflow_drafts import WorkflowDrafts
    from timon_core.operations.automation.workflow_nodes import WorkflowNodes
    from timon_core.operations.automation.workflow_proposals import WorkflowProposals
    from timon_core.operations.automation.workflows import Workflows
    from timon_core.operations.board.attachments import Attachments
    from timon_core.operations.board.board import Board
    from timon_core.operations.board.budgets import Budgets
    from timon_core.operations.board.ideas import Ideas
    from timon_core.operations.board.plans import Plans
    from timon_core.operations.board.presets import Presets
    from timon_core.operations.board.queue import Queue
    from timon_core.operations.board.series import Series
    from timon_core.operations.board.tasks import Tasks
    from timon_core.operations.board.transfer import Transfer
    from timon_core.operations.cards.cards import Cards
    from timon_core.operations.cards.exhibits import Exhibits
    from timon_core.operations.cards.forms import Forms
    from timon_core.operations.cards.inbox import Inbox
    from timon_core.operations.cards.proposals import Proposals
    from timon_core.operations.cards.setup import Setup
    from timon_core.operations.cards.terminals import Terminals
    from timon_core.operations.conversations.history import History
    from timon_core.operations.conversations.memory import Memory
    from timon_core.operations.conversations.messages import Messages
    from timon_core.operations.conversations.missions import Missions
    from timon_core.operations.conversations.notifications import Notifications
    from timon_core.operations.delivery.previews import Previews
    from timon_core.operations.delivery.reviews import Reviews
    from timon_core.operations.delivery.rounds import Rounds
    from timon_core.operations.delivery.worktrees import Worktrees
    from timon_core.operations.screen.files import Files
    from timon_core.operations.screen.islands import Islands
    from timon_core.operations.screen.layouts import Layouts
    from timon_core.operations.screen.nav import Nav
    from timon_core.operations.screen.onboarding import Onboarding
    from timon_core.operations.screen.tour import Tour
    from timon_core.operations.screen.widgets import Widgets
    from timon_core.operations.team.agents import Agents
    from timon_core.operations.team.avatars import Avatars
    from timon_core.operations.team.backends import Backends
    from timon_core.operations.team.broker import Broker
    from timon_core.operations.team.browsers import Browsers
    from timon_core.operations.team.grants import Grants
    from timon_core.operations.team.identity import Identity
    from timon_core.operations.team.indexes import Indexes
    from timon_core.operations.team.machine import Machine
    from timon_core.operations.team.mcp_servers import McpServers
    from timon_core.operations.team.projects import Projects
    from timon_core.operations.team.roles import Roles
    from timon_core.operations.team.secrets import Secrets
    from timon_core.operations.team.skills import Skills
    from timon_core.operations.team.workers import Workers
    from timon_core.operations.team.workspaces import Workspaces
    from timon_core.rules.access.backup_restore import Restored

A = TypeVar("A")


class _Area(Generic[A]):
    """Imports its area on first use, so that a command pays only for its own."""

    def __init__(self, layer: str) -> None:
        self._layer = layer

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name
        _AREAS[name] = self

    @cached_property
    def cls(self) -> Any:
        module = importlib.import_module(f"timon_core.operations.{self._layer}.{self._name}")
        return getattr(module, self._name.title().replace("_", ""))

    def __get__(self, timon: "Timon | None", owner: type) -> A:
        area: A = self.cls if timon is None else self.cls(timon._port)
        return area


_AREAS: dict[str, _Area[Any]] = {}


def _plugin_areas() -> dict[str, Any]:
    from timon_core.foundation.plugins import areas

    return areas()


class Timon:
    """Timon's whole API, for one caller. A handle may be shared between threads."""

    tasks: "_Area[Tasks]" = _Area("board")
    queue: "_Area[Queue]" = _Area("board")
    board: "_Area[Board]" = _Area("board")
    ideas: "_Area[Ideas]" = _Area("board")
    attachments: "_Area[Attachments]" = _Area("board")
    plans: "_Area[Plans]" = _Area("board")
    series: "_Area[Series]" = _Area("board")
    presets: "_Area[Presets]" = _Area("board")
    budgets: "_Area[Budgets]" = _Area("board")
    transfer: "_Area[Transfer]" = _Area("board")
    worktrees: "_Area[Worktrees]" = _Area("delivery")
    reviews: "_Area[Reviews]" = _Area("delivery")
    rounds: "_Area[Rounds]" = _Area("delivery")
    previews: "_Area[Previews]" = _Area("delivery")
    projects: "_Area[Projects]" = _Area("team")
    workspaces: "_Area[Workspaces]" = _Area("team")
    roles: "_Area[Roles]" = _Area("team")
    agents: "_Area[Agents]" = _Area("team")
    identity: "_Area[Identity]" = _Area("team")
    avatars: "_Area[Avatars]" = _Area("team")
    backends: "_Area[Backends]" = _Area("team")
    workers: "_Area[Workers]" = _Area("team")
    grants: "_Area[Grants]" = _Area("team")
    skills: "_Area[Skills]" = _Area("team")
    mcp_servers: "_Area[McpServers]" = _Area("team")
    secrets: "_Area[Secrets]" = _Area("team")
    broker: "_Area[Broker]" = _Area("team")
    machine: "_Area[Machine]" = _Area("team")
    indexes: "_Area[Indexes]" = _Area("team")
    browsers: "_Area[Browsers]" = _Area("team")
    docs: "_Area[Docs]" = _Area("access")
    missions: "_Area[Missions]" = _Area("conversations")
    cards: "_Area[Cards]" = _Area("cards")
    inbox: "_Area[Inbox]" = _Area("cards")
    forms: "_Area[Forms]" = _Area("cards")
    exhibits: "_Area[Exhibits]" = _Area("cards")
    terminals: "_Area[Terminals]" = _Area("cards")
    proposals: "_Area[Proposals]" = _Area("cards")
    setup: "_Area[Setup]" = _Area("cards")
    widgets: "_Area[Widgets]" = _Area("screen")
    islands: "_Area[Islands]" = _Area("screen")
    layouts: "_Area[Layouts]" = _Area("screen")
    files: "_Area[Files]" = _Area("screen")
    nav: "_Area[Nav]" = _Area("screen")
    onboarding: "_Area[Onboarding]" = _Area("screen")
    tour: "_Area[Tour]" = _Area("screen")
    messages: "_Area[Messages]" = _Area("conversations")
    memory: "_Area[Memory]" = _Area("conversations")
    history: "_Area[History]" = _Area("conversations")
    notifications: "_Area[Notifications]" = _Area("conversations")
    pipelines: "_Area[Pipelines]" = _Area("automation")
    routines: "_Area[Routines]" = _Area("automation")
    triggers: "_Area[Triggers]" = _Area("automation")
    agenda: "_Area[Agenda]" = _Area("automation")
    calendars: "_Area[Calendars]" = _Area("automation")
    workflows: "_Area[Workflows]" = _Area("automation")
    workflow_drafts: "_Area[WorkflowDrafts]" = _Area("automation")
    workflow_nodes: "_Area[WorkflowNodes]" = _Area("automation")
    workflow_proposals: "_Area[WorkflowProposals]" = _Area("automation")
    events: "_Area[Events]" = _Area("access")
    backups: "_Area[Backups]" = _Area("access")
    config: "_Area[Config]" = _Area("access")
    plugins: "_Area[Plugins]" = _Area("access")
    users: "_Area[Users]" = _Area("access")
    audit: "_Area[Audit]" = _Area("access")
    tokens: "_Area[Tokens]" = _Area("access")
    signins: "_Area[Signins]" = _Area("access")

    def __init__(self, port: "Session | Remote") -> None:
        self._port = port

    @classmethod
    def open(
        cls, home: str | os.PathLike[str] | None = None, *, clock: "Clock | None" = None
    ) -> Self:
        """Work on a local home as its owner. It is `TIMON_HOME` or `~/.timon` unless given.

        The home is created on first use. `clock` stands in for the time of day.
        """
        from timon_core.foundation.session import Session

        return cls(Session.open(home, clock))

    @classmethod
    def connect(cls, url: str, token: str) -> Self:
        """Work on a server, as the token's account."""
        from timon_core.foundation.remote import Remote

        return cls(Remote(url, token))

    @classmethod
    def from_environment(cls) -> Self:
        """Follow `TIMON_URL`, `TIMON_HOME` and `TIMON_TOKEN`, as the command line does."""
        token = os.environ.get("TIMON_TOKEN", "")
        if url := os.environ.get("TIMON_URL"):
            return cls.connect(url, token)
        if token:
            return cls.open().acting_as(token)
        if os.environ.get("TIMON_MISSION_ID"):
            raise Unauthenticated(
                "This is a mission's environment, and TIMON_TOKEN is not set.",
                "Keep the TIMON_TOKEN that the mission was started with.",
            )
        return cls.open()

    @staticmethod
    def restore(
        backup: str | os.PathLike[str], home: str | os.PathLike[str] | None = None
    ) -> "Restored":
        """Put a backup into a local home that nobody has open. What it replaces is kept."""
        from timon_core.foundation.home import Home
        from timon_core.operations.access.backup_restore import restore
        from timon_core.operations.board.queue import Queue

        return restore(Path(backup), Home(home), lambda session: Queue(session).stop())

    def acting_as(self, token: str) -> Self:
        """A handle for the token's caller. The token is checked at each call."""
        return type(self)(self._port.acting_as(token))

    @cached_property
    def engine(self) -> "Engine":
        from timon_core.engine.engine import Engine

        return Engine(self._port)

    @staticmethod
    def catalog() -> list[Operation]:
        """Every operation, also those of installed plugins. This imports them all."""
        areas = [*(area.cls for area in _AREAS.values()), *_plugin_areas().values()]
        return [each for area in areas for each in operations_of(area)]

    @staticmethod
    def operation(name: str) -> Operation:
        """The operation with a name such as `tasks.create`."""
        key, _, method = name.partition(".")
        area = _AREAS[key].cls if key in _AREAS else _plugin_areas().get(key)
        found = getattr(vars(area).get(method), "operation", None) if area else None
        if isinstance(found, Operation) and not method.startswith("_"):
            return found
        raise NotFound(f"There is no operation {show(name)}.", "See GET /api/openapi.json.")

    def call(self, name: str, arguments: Mapping[str, Any]) -> Any:
        """Call an operation by name, with arguments as JSON gives them."""
        operation = self.operation(name)
        return self._port.invoke(operation, getattr(self, operation.area), arguments)

    def save(self, name: str, arguments: Mapping[str, Any], version: Mapping[str, str]) -> Any:
        """As `call`, for an editor: refused unless the record still has the version that it saw."""
        from timon_core.foundation import versions
        from timon_core.foundation.session import Session

        operation = self.operation(name)
        check = partial(versions.check, self.call, operation, arguments, version)
        if isinstance(self._port, Session) and operation.kind == "write":
            return self._port.invoke(operation, getattr(self, operation.area), arguments, check)
        check()
        return self.call(name, arguments)

    if not TYPE_CHECKING:  # Or a type checker would accept any misspelt area.

        def __getattr__(self, name: str) -> Any:
            if not name.startswith("_") and (area := _plugin_areas().get(name)):
                return area(self._port)
            return super().__getattribute__(name)

    def close(self) -> None:
        self._port.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
