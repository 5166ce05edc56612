"""One driver for each agent CLI: it builds the command of a turn and reads what that prints."""

from timon_core.backends.command import CommandDriver
from timon_core.backends.driver import Driver
from timon_core.rules.agents import Backend


def driver_for(backend: Backend) -> Driver:
    assert backend.command is not None
    return CommandDriver(backend.command)
