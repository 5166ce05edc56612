"""Each account's layouts, menu and tour, and the home's setup."""

from datetime import datetime
from typing import Any, Self

import peewee

from timon_core.foundation.rows import JsonField, Row, TimeField
from timon_core.rules.screen.onboarding import SetupStatus
from timon_core.store.team.agents import MAIN_ID, AgentRow


class LayoutRow(Row):
    """A view that was never rearranged has no row."""

    account_id = peewee.IntegerField()
    view = peewee.TextField()
    project_id = peewee.IntegerField(null=True)
    layout = JsonField[dict[str, Any]]()


class SavedLayoutRow(Row):
    account_id = peewee.IntegerField()
    view = peewee.TextField()
    name = peewee.TextField()
    key = peewee.TextField()  # The name, whatever its case.
    islands = peewee.BooleanField()
    layout = JsonField[dict[str, Any]]()
    saved_at = TimeField[datetime]()


class PreferenceRow(Row):
    account_id = peewee.IntegerField()
    hidden_pages = JsonField[list[str]](default=list)
    profile = peewee.TextField(null=True)
    tour = peewee.TextField(null=True)
    tour_mission_id = peewee.IntegerField(null=True)

    @classmethod
    def of(cls, account_id: int) -> Self:
        return cls.first(cls.account_id == account_id) or cls(account_id=account_id)

    @classmethod
    def put(cls, account_id: int, **values: object) -> None:
        (cls.first(cls.account_id == account_id) or cls.create(account_id=account_id)).change(
            **values
        )


class SetupRow(Row):
    """There is one at most, from when the setup is started or skipped."""

    state = peewee.TextField()
    mission_id = peewee.IntegerField(null=True)


def setup_status() -> SetupStatus:
    row: Any = SetupRow.first(SetupRow.id == 1) or SetupRow(state="pending")
    agent = AgentRow.by_id(MAIN_ID).name
    return SetupStatus(state=row.state, agent=agent, mission_id=row.mission_id)
