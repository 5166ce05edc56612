"""The drivers that plugins bring."""

from timon_core.backends.command import CommandDriver
from timon_core.backends.driver import Driver, Invocation
from timon_core.backends.turn_rights import Turn
from timon_core.foundation.plugins import installed
from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import Unavailable


def plugged_driver(plugin: str, backend: str, command: str) -> Driver:
    found = installed().get(plugin)
    if found is None or backend not in found.manifest.backends:
        return _Gone(plugin, backend)
    driver: Driver = found.manifest.backends[backend].driver(command)
    return driver


class _Gone(CommandDriver):
    """Starts nothing, and still reads old logs, as plain text."""

    def __init__(self, plugin: str, backend: str) -> None:
        self._plugin, self._backend = plugin, backend

    def invocation(self, turn: Turn) -> Invocation:
        raise Unavailable(
            f"The backend {self._backend} needs the plugin {self._plugin}, which is not loaded.",
            Hint("See {}. After installing a plugin, restart the engine.", action("plugins.list")),
        )
