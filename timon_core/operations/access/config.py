"""Reading and changing settings."""

from timon_core.foundation.operation import read, write
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import SettingRow, Transaction, read_settings
from timon_core.rules.access.setting_values import read_value
from timon_core.rules.access.settings import Setting, known_key
from timon_core.rules.values import Line, Page
from timon_core.store.team.backends import backend_named


class Config(Area):
    """Settings. A `TIMON_` variable in the environment wins over the stored value."""

    @read("kanban:read", people_only=True)
    def list(self) -> Page[Setting]:
        """List every setting with the value in force."""
        return Page(tuple(read_settings()))

    @read("kanban:read", people_only=True)
    def get(self, key: Line) -> Setting:
        """Show one setting.

        Args:
            key: The setting's key, such as max_running.
        """
        known_key(key)
        return next(setting for setting in read_settings() if setting.key == key)

    @write("settings:manage", people_only=True)
    def set(self, key: Line, value: int | str) -> Setting:
        """Store a setting. A running engine picks it up.

        Args:
            key: The setting's key, such as max_running.
            value: Its new value.
        """
        value = read_value(known_key(key), value, called=key)
        if key == "default_backend":
            value = backend_named(str(value)).name
        store_setting(self._tx, key, value)
        return self.get(key)

    @write("settings:manage", people_only=True)
    def reset(self, key: Line) -> Setting:
        """Return a setting to its default.

        Args:
            key: The setting's key, such as max_running.
        """
        SettingRow.delete().where(SettingRow.key == known_key(key)).execute()
        self._tx.record("setting.changed", f"{key} reset to its default", key=key)
        return self.get(key)


def store_setting(tx: Transaction, key: str, value: int | str) -> None:
    SettingRow.insert(key=key, value=value).on_conflict_replace().execute()
    tx.record("setting.changed", f"{key} set to {value}", key=key, value=value)
