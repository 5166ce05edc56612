"""What has been said in missions. It outlives their spools and their CLIs' sessions."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, cast

import peewee

from timon_core.foundation.rows import JsonField, Row, TimeField
from timon_core.rules.conversations.conversations import Remark, is_answer
from timon_core.store.missions.missions import MissionRow


class RemarkRow(Row):
    mission_id = peewee.IntegerField()
    speaker = peewee.TextField()
    author = peewee.TextField()
    text = peewee.TextField()
    data = JsonField[dict[str, Any]](default=dict)
    turn = peewee.IntegerField(null=True)  # Null while it is queued; 0 for a fork's past.
    at = TimeField[datetime]()


def remark_records(rows: Sequence[RemarkRow]) -> list[Remark]:
    return [
        Remark(
            id=row.id,
            mission_id=row.mission_id,
            speaker=cast(Any, row.speaker),
            author=row.author,
            text=row.text,
            data=row.data,
            turn=row.turn,
            queued=row.turn is None,
            at=row.at,
        )
        for row in rows
    ]


def queued(mission_id: int) -> list[RemarkRow]:
    return RemarkRow.where(RemarkRow.mission_id == mission_id, RemarkRow.turn.is_null())


def is_unanswered(mission: MissionRow) -> bool:
    """Whether its latest turn has left neither words nor a card."""
    said = RemarkRow.having("speaker", "data", mission_id=mission.id, turn=mission.turn)
    return mission.turn > 0 and not any(is_answer(each.speaker, each.data) for each in said)


def last_answer(mission_id: int) -> RemarkRow | None:
    answers = RemarkRow.select().where(
        RemarkRow.mission_id == mission_id, RemarkRow.speaker == "agent"
    )
    row: RemarkRow | None = answers.order_by(RemarkRow.id.desc()).first()
    return row


class RemarkIndex(Row):
    """The FTS5 table that triggers keep in step with the remarks."""

    id = peewee.AutoField(column_name="rowid")
    remark_index = peewee.TextField()  # The hidden column that takes queries and commands.
    rank = peewee.FloatField()

    class Meta:
        table_name = "remark_index"
