"""Messages, and the pairs of agents that exchange them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, cast

import peewee

from timon_core.foundation.rows import Row, TimeField
from timon_core.rules.conversations.messages import Message
from timon_core.store.team.agents import agent_names


class MessageRow(Row):
    kind = peewee.TextField()
    account_id = peewee.IntegerField()
    sender = peewee.TextField()
    sender_id = peewee.IntegerField(null=True)  # Null for a person.
    sender_mission_id = peewee.IntegerField(null=True)
    recipient_id = peewee.IntegerField(null=True)
    reply_to = peewee.IntegerField(null=True)
    status = peewee.TextField()
    mission_id = peewee.IntegerField(null=True)
    pair_id = peewee.IntegerField(null=True)  # Set where it counts towards that pair's ceiling.
    created_at = TimeField[datetime]()
    text = peewee.TextField()


class PairRow(Row):
    """Deleted when a person writes to either agent, which starts the count afresh."""

    low_id = peewee.IntegerField()
    high_id = peewee.IntegerField()
    held = peewee.BooleanField(default=False)


def release_pairs(agent_id: int) -> None:
    PairRow.delete().where((PairRow.low_id == agent_id) | (PairRow.high_id == agent_id)).execute()


def message_records(rows: Sequence[MessageRow]) -> list[Message]:
    agents = agent_names(row.recipient_id for row in rows)
    return [
        Message(
            id=row.id,
            kind=cast(Any, row.kind),
            sender=row.sender,
            to=agents.get(row.recipient_id),
            text=row.text,
            reply_to=row.reply_to,
            status=cast(Any, row.status),
            mission_id=row.mission_id,
            created_at=row.created_at,
        )
        for row in rows
    ]
