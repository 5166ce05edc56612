"""What each turn used."""

from datetime import datetime

import peewee

from timon_core.foundation.rows import Row, TimeField
from timon_core.rules.turns import Spend


class SpendRow(Row):
    run_id = peewee.IntegerField()
    mission_id = peewee.IntegerField()
    task_id = peewee.IntegerField()
    chain_id = peewee.IntegerField(null=True)  # The head's id, also for the head itself.
    project_id = peewee.IntegerField(null=True)
    agent_id = peewee.IntegerField()
    backend = peewee.TextField()
    model = peewee.TextField(null=True)
    session_id = peewee.TextField(null=True)
    at = TimeField[datetime]()
    settled = peewee.BooleanField(default=False)  # Its output has been read for the figures.
    counts = peewee.BooleanField(default=True)  # False where the backend turned it away.
    input_tokens = peewee.IntegerField(null=True)
    output_tokens = peewee.IntegerField(null=True)
    cost_usd = peewee.FloatField(null=True)


def spent_before(row: SpendRow) -> Spend:
    """The sum of the earlier turns of the same session, for CLIs that report only its total."""
    same = SpendRow.mission_id == row.mission_id, SpendRow.session_id == row.session_id
    earlier = SpendRow.where(*same, SpendRow.id < row.id) if row.session_id else []
    return Spend(
        sum(each.input_tokens or 0 for each in earlier),
        sum(each.output_tokens or 0 for each in earlier),
        sum(each.cost_usd or 0 for each in earlier),
    )
