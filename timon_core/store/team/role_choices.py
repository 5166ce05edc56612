"""Who and what has been chosen for a role: in a project, in a series, or in a preset."""

from datetime import datetime
from typing import Any

import peewee

from timon_core.foundation.rows import JsonField, Row, TimeField
from timon_core.rules.board.model_choice import SeriesChoice
from timon_core.rules.board.presets import Preset, RoleModel


class PinRow(Row):
    project_id = peewee.IntegerField()
    type = peewee.TextField()
    agent_id = peewee.IntegerField(null=True)
    backend = peewee.TextField(null=True)
    model = peewee.TextField(null=True)


class ChoiceRow(Row):
    series = peewee.TextField()
    purpose = peewee.TextField()
    plan_group = peewee.TextField()
    role = peewee.TextField()
    backend = peewee.TextField(null=True)
    model = peewee.TextField(null=True)

    def record(self) -> SeriesChoice:
        return SeriesChoice(
            series=self.series,
            group=self.plan_group or None,
            role=self.role or None,
            backend=self.backend,
            model=self.model,
        )


class PresetRow(Row):
    account_id = peewee.IntegerField()
    name = peewee.TextField()
    key = peewee.TextField()
    models = JsonField[list[dict[str, Any]]]()
    updated_at = TimeField[datetime]()

    def record(self) -> Preset:
        models = tuple(RoleModel(**each) for each in self.models)
        return Preset(name=self.name, models=models, updated_at=self.updated_at)
