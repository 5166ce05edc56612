"""Which plugins are switched on."""

import peewee

from timon_core.foundation.rows import Row


class PluginRow(Row):
    name = peewee.TextField()
    enabled = peewee.BooleanField()


def is_enabled(name: str) -> bool:
    row = PluginRow.first(PluginRow.name == name)
    return row is not None and row.enabled
