"""Switching plugins on and off."""

from timon_core.foundation.operation import read, write
from timon_core.foundation.session import Area
from timon_core.rules.errors import NotFound, show, some
from timon_core.rules.plugins import BUILT_IN, Plugin
from timon_core.rules.values import Name, Page
from timon_core.store.plugins import PluginRow, is_enabled


class Plugins(Area):
    """Optional parts of Timon."""

    @read("kanban:read")
    def list(self) -> Page[Plugin]:
        """List the plugins."""
        return Page(tuple(map(_plugin, BUILT_IN)))

    @write("settings:manage")
    def set_enabled(self, name: Name, *, enabled: bool = True) -> Plugin:
        """Switch a plugin on or off. What it has stored is kept.

        Args:
            name: The plugin's name.
            enabled: Whether it is on.
        """
        if name not in BUILT_IN:
            raise NotFound(f"There is no plugin {show(name)}.", f"Use one of {some(BUILT_IN)}.")
        PluginRow.insert(name=name, enabled=enabled).on_conflict_replace().execute()
        message = f"Plugin {name} switched {'on' if enabled else 'off'}"
        self._tx.record("plugin.changed", message, plugin=name, enabled=enabled)
        return _plugin(name)


def _plugin(name: str) -> Plugin:
    return Plugin(name=name, description=BUILT_IN[name], enabled=is_enabled(name))
