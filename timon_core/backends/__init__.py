"""One driver for each agent CLI: it builds the command of a turn and reads what that prints."""

import importlib

from timon_core.backends.command import CommandDriver
from timon_core.backends.driver import Driver
from timon_core.backends.plugin_drivers import plugged_driver
from timon_core.rules.team.agents import Backend


def driver_for(backend: Backend) -> Driver:
    if backend.plugin and backend.command:
        return plugged_driver(backend.plugin, backend.name, backend.command)
    if backend.acp and backend.command:
        from timon_core.backends.acp import AcpDriver  # It loads two other drivers.

        return AcpDriver(backend.name, backend.command)
    if backend.command is not None:
        return CommandDriver(backend.command)
    return driver_named(backend.name)


def driver_named(built_in: str) -> Driver:
    module = importlib.import_module(f"timon_core.backends.{built_in}")
    driver: Driver = getattr(module, f"{built_in.title()}Driver")()
    return driver
