"""The cards of conversations. What one shows lies beside it, so that lists do not read it."""

from datetime import datetime
from typing import Any

import peewee

from timon_core.foundation.operation import Arguments
from timon_core.foundation.rows import JsonField, Row, TimeField
from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import NotFound
from timon_core.store.missions.missions import MissionRow


class CardRow(Row):
    mission_id = peewee.IntegerField()
    kind = peewee.TextField()
    title = peewee.TextField()
    body = JsonField[dict[str, Any]]()
    subject = peewee.TextField()  # A digest of what is asked, by which it is found again.
    blocks = peewee.BooleanField()  # Its agent waits for the answer.
    state = peewee.TextField()
    choice = peewee.TextField(null=True)
    answer = JsonField[dict[str, Any] | None]()
    news = peewee.TextField(null=True)
    remark_id = peewee.IntegerField(null=True)  # Tells the answer, until a call has taken that.
    answered_by = peewee.TextField(null=True)
    created_at = TimeField[datetime]()
    answered_at = TimeField[datetime | None]()


class ExhibitRow(Row):
    card_id = peewee.IntegerField()
    name = peewee.TextField()
    media_type = peewee.TextField()
    content = peewee.BlobField()


def card_numbered(id: int) -> CardRow:
    if row := CardRow.first(CardRow.id == id):
        return row
    raise NotFound(f"There is no card {id}.", Hint("See {}.", action("cards.list")))


def of_card(arguments: Arguments) -> list[int | None]:
    return [MissionRow.by_id(card_numbered(arguments["id"]).mission_id).project_id]


def withdraw_cards(mission_id: int, *, only_blocking: bool) -> None:
    wanted = CardRow.mission_id == mission_id, CardRow.state == "open"
    CardRow.update(state="withdrawn").where(
        *wanted, *([CardRow.blocks] if only_blocking else [])
    ).execute()
