"""All that a plugin is written with. These names are public."""

from timon_core.backends.command import CommandDriver
from timon_core.backends.driver import Driver, Invocation, Output, Turn
from timon_core.foundation import session
from timon_core.foundation.operation import operations_of, read, staged, write
from timon_core.handle import Timon
from timon_core.rules.plugins import Manifest, PluginBackend
from timon_core.rules.screen.catalog import Widget
from timon_core.rules.turns import Ending, Entry, Spend
from timon_core.rules.values import Page
from timon_core.store.projects import in_project

__all__ = [
    "Area",
    "CommandDriver",
    "Driver",
    "Ending",
    "Entry",
    "Invocation",
    "Manifest",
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
