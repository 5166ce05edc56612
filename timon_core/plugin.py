"""All that a plugin is written with. These names are public."""

from typing import Any, ClassVar

from timon_core.backends.command import CommandDriver
from timon_core.backends.driver import Driver, Invocation, Output
from timon_core.backends.turn_rights import Turn
from timon_core.foundation import session
from timon_core.foundation.operation import operations_of, read, staged, write
from timon_core.handle import Timon
from timon_core.operations.automation.nodes import CATALOGUE
from timon_core.operations.automation.nodes.kind import Leave
from timon_core.rules.access.plugins import Manifest, PluginBackend
from timon_core.rules.automation.workflows.definitions import NodePort, NodeSetting, NodeType
from timon_core.rules.missions.turns import Ending, Entry, Spend
from timon_core.rules.screen.catalog import Widget
from timon_core.rules.values import Page
from timon_core.store.team.projects import in_project

__all__ = [
    "Area",
    "CommandDriver",
    "Driver",
    "Ending",
    "Entry",
    "Invocation",
    "Leave",
    "Manifest",
    "Node",
    "NodePort",
    "NodeSetting",
    "NodeType",
    "Output",
    "Page",
    "PluginBackend",
    "Spend",
    "Turn",
    "Widget",
    "in_project",
    "read",
    "staged",
    "write",
]


class Area(session.Area):
    """A group of operations. Those of a class `Standup` are named `standup.*`."""

    def __init_subclass__(cls) -> None:
        for name in {each.area for each in operations_of(cls)} & vars(Timon).keys():
            raise TypeError(f"the area's name {name} is Timon's own")

    @property
    def timon(self) -> Timon:
        """The whole API, with the caller's rights, in this operation's transaction."""
        return Timon(self._session)


class Node:
    """A type of workflow node. One is made for each visit."""

    type: ClassVar[NodeType]

    def __init_subclass__(cls) -> None:
        if "type" in vars(cls) and cls.type.name in CATALOGUE:
            raise TypeError(f"the node's type {cls.type.name} is Timon's own")

    def __init__(self, acting: session.Session) -> None:
        self.timon = Timon(acting)

    def run(self, settings: dict[str, Any]) -> Leave:
        raise NotImplementedError
