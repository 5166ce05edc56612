"""Switching plugins on and off."""

from collections.abc import Mapping

from timon_core.foundation.operation import operations_of, read, write
from timon_core.foundation.plugins import Installed, PluginRow, installed, is_enabled
from timon_core.foundation.session import Area
from timon_core.rules.access.plugins import Manifest, Plugin, PluginBackend
from timon_core.rules.errors import Conflict, NotFound, Unavailable, show, some
from timon_core.rules.team.agents import RESERVED_BACKENDS
from timon_core.rules.values import Name, Page
from timon_core.store.team.backends import BackendRow, check_idle

_GONE = Installed(Manifest(description=""), "It is not installed, or was not when Timon started")


class Plugins(Area):
    """Optional parts of Timon."""

    @read("kanban:read")
    def list(self) -> Page[Plugin]:
        """List the plugins, with what each adds or why it cannot be loaded."""
        return Page(tuple(_record(name, found) for name, found in _known().items()))

    @write("settings:manage")
    def set_enabled(self, name: Name, *, enabled: bool = True) -> Plugin:
        """Switch a plugin on or off. What it has stored is kept.

        Args:
            name: The plugin's name.
            enabled: Whether it is on.
        """
        if (found := _known().get(name)) is None:
            raise NotFound(
                f"There is no plugin {show(name)}.",
                f"Use one of {some(_known())}, or install it into Timon's Python environment.",
            )
        if enabled and found.problem:
            raise Unavailable(
                f"The plugin {name} cannot be switched on. {found.problem}.",
                "Install a release of it that works, and restart Timon if it is running.",
            )
        _set_backends(name, found.manifest.backends if enabled else {})
        PluginRow.insert(name=name, enabled=enabled).on_conflict_replace().execute()
        message = f"Plugin {name} switched {'on' if enabled else 'off'}"
        self._tx.record("plugin.changed", message, plugin=name, enabled=enabled)
        return _record(name, found)


def _known() -> dict[str, Installed]:
    return {row.name: _GONE for row in PluginRow.where() if row.enabled} | dict(installed())


def _set_backends(plugin: str, backends: Mapping[str, PluginBackend]) -> None:
    """They are stored, so that naming a backend never has to load a plugin."""
    for row in BackendRow.where(BackendRow.plugin == plugin):
        if row.name not in backends:
            check_idle(row.name)
    BackendRow.delete().where(BackendRow.plugin == plugin).execute()
    for name, backend in backends.items():
        if name.casefold() in RESERVED_BACKENDS or BackendRow.first(BackendRow.name == name):
            raise Conflict(
                f"The plugin {plugin} adds a backend {name}, and that name is taken.",
                "Remove the other one first, or ask the plugin's author for another name.",
            )
        BackendRow.create(
            name=name,
            command=backend.command,
            closes_on_exit=backend.closes_on_exit,
            models=backend.models,
            plugin=plugin,
        )


def _record(name: str, found: Installed) -> Plugin:
    manifest = found.manifest
    return Plugin(
        name=name,
        description=manifest.description,
        enabled=is_enabled(name),
        problem=found.problem,
        backends=tuple(manifest.backends),
        operations=tuple(each.name for area in manifest.areas for each in operations_of(area)),
        widgets=tuple(each.name for each in manifest.widgets),
        nodes=tuple(each.type.name for each in manifest.nodes),
    )
