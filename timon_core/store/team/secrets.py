"""Secrets, and whom they are granted to."""

from datetime import datetime
from typing import cast

import peewee

from timon_core.foundation.rows import JsonField, Row, TimeField
from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import NotFound, show
from timon_core.rules.team.secrets import Mode, Secret
from timon_core.store.missions.missions import MissionRow
from timon_core.store.team.agents import agent_names
from timon_core.store.team.projects import slugs


class SecretRow(Row):
    name = peewee.TextField()
    mode = peewee.TextField(default="inject")
    hosts = JsonField[list[str]](default=list)
    header = peewee.TextField(null=True)
    scheme = peewee.TextField(null=True)
    username = peewee.TextField(null=True)
    git = peewee.BooleanField(default=False)
    note = peewee.TextField(null=True)
    updated_at = TimeField[datetime]()
    sealed = peewee.TextField()

    def record(self) -> Secret:
        holders = HolderRow.where(HolderRow.secret_id == self.id)
        return Secret(
            name=self.name,
            mode=cast(Mode, self.mode),
            hosts=tuple(self.hosts),
            header=self.header,
            scheme=self.scheme,
            username=self.username,
            git=self.git,
            note=self.note,
            projects=tuple(sorted(slugs(each.project_id for each in holders).values())),
            agents=tuple(sorted(agent_names(each.agent_id for each in holders).values())),
            updated_at=self.updated_at,
        )


class HolderRow(Row):
    secret_id = peewee.IntegerField()
    project_id = peewee.IntegerField(null=True)
    agent_id = peewee.IntegerField(null=True)


def secret_named(name: str) -> SecretRow:
    if row := SecretRow.first(SecretRow.name == name):
        return row
    raise NotFound(f"There is no secret {show(name)}.", Hint("See {}.", action("secrets.list")))


def granted_to(mission: MissionRow) -> list[SecretRow]:
    holders = HolderRow.having(agent_id=mission.agent_id)
    holders += HolderRow.having(project_id=[mission.project_id])
    return SecretRow.having(id=[each.secret_id for each in holders])
