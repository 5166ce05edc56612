"""What people have told the agents of a chain."""

from datetime import datetime

import peewee

from timon_core.foundation.rows import Row, TimeField
from timon_core.rules.board.steering import Steer


class SteerRow(Row):
    task_id = peewee.IntegerField()  # The chain's head.
    author = peewee.TextField()
    at = TimeField[datetime]()
    text = peewee.TextField()


def steers_of(head_id: int) -> list[Steer]:
    rows = SteerRow.having(task_id=head_id)
    return [Steer(author=row.author, at=row.at, text=row.text) for row in rows]
