"""What an operation knows while its transaction is open."""

import os
from collections.abc import Mapping
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any

import peewee

from timon_core.foundation.home import Home
from timon_core.foundation.queries import Prepared
from timon_core.foundation.rows import JsonField, Row, TimeField
from timon_core.rules.access import setting_values, settings
from timon_core.rules.access.permissions import Caller
from timon_core.rules.access.settings import Setting, Settings


class EventRow(Row):
    at = TimeField[datetime]()
    kind = peewee.TextField()
    actor = peewee.TextField()
    by_user = peewee.TextField(null=True)
    by_mission = peewee.IntegerField(null=True)
    private_to = peewee.IntegerField(null=True)
    message = peewee.TextField()
    project_id = peewee.IntegerField(null=True)
    task_id = peewee.IntegerField(null=True)
    data = JsonField[dict[str, Any]]()


class SettingRow(Row):
    key = peewee.TextField()
    value = JsonField[int | str]()


class Transaction:
    def __init__(self, home: Home, caller: Caller, now: datetime) -> None:
        self.home = home
        self.caller = caller
        self.now = now

    @cached_property
    def settings(self) -> Settings:
        names = [name for name in os.environ if name.startswith("TIMON_")]
        variables = tuple((name, os.environ.get(name, "")) for name in names)
        return _settings_from(tuple(_stored().items()), variables)

    def record(
        self,
        kind: str,
        message: str,
        *,
        project_id: int | None = None,
        task_id: int | None = None,
        private_to: int | None = None,
        **data: object,
    ) -> None:
        """Add an event, which commits with the change that it tells of.

        It is for those who see its project and, with `private_to`, for that one account.
        """
        EventRow.create(
            at=self.now,
            kind=kind,
            actor=self.caller.name,
            by_user=self.caller.user,
            by_mission=self.caller.mission_id,
            private_to=private_to,
            message=message,
            project_id=project_id,
            task_id=task_id,
            data=data,
        )


def read_settings() -> list[Setting]:
    return _resolved(_stored(), os.environ)


def _stored() -> dict[str, int | str]:
    return {row.key: row.value for row in SettingRow.where()}


def _resolved(stored: Mapping[str, int | str], variables: Mapping[str, str]) -> list[Setting]:
    return [setting_values.resolve(key, stored, variables) for key in settings.KEYS]


@lru_cache(maxsize=8)
def _settings_from(
    stored: tuple[tuple[str, int | str], ...], variables: tuple[tuple[str, str], ...]
) -> Settings:
    """Every tick asks, and the answer seldom changes."""
    return Settings.of(_resolved(dict(stored), dict(variables)))


def last_event_id() -> int:
    return _last_event().fetchone()[0] or 0


@Prepared
def _last_event() -> Any:
    return EventRow.select(peewee.fn.MAX(EventRow.id))
