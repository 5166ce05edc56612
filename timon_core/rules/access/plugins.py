"""What a plugin declares. It is off until someone switches it on."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from attrs import Factory

from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import Conflict
from timon_core.rules.lazy import frozen
from timon_core.rules.screen.catalog import Widget


@frozen(kw_only=True)
class PluginBackend:
    """An agent CLI with a driver of its own, which is made by calling `driver(command)`."""

    command: str
    driver: Callable[[str], Any]
    models: Sequence[str] = ()
    closes_on_exit: bool = False


@frozen(kw_only=True)
class Manifest:
    """What an entry point of the group `timon.plugins` refers to."""

    description: str
    backends: Mapping[str, PluginBackend] = Factory(dict)
    areas: Sequence[type] = ()
    widgets: Sequence[Widget] = ()
    nodes: Sequence[Any] = ()  # Subclasses of `timon_core.plugin.Node`.


@frozen(kw_only=True)
class Plugin:
    """An optional part of Timon, and what it adds. With a `problem`, it adds nothing."""

    name: str
    description: str
    enabled: bool
    problem: str | None
    backends: tuple[str, ...]
    operations: tuple[str, ...]
    widgets: tuple[str, ...]
    nodes: tuple[str, ...]


OUTCOMES = Manifest(description="Gives ideas an outcome, and fires todo_resolved for each new one.")


def switched_off(plugin: str, what: str) -> Conflict:
    return Conflict(
        f"{what} comes with the plugin {plugin}, which is off.",
        Hint("Switch it on with {}.", action("plugins.set_enabled", name=plugin)),
    )
