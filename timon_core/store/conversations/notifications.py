"""Where notifications are forwarded, and how far that has come."""

from datetime import datetime

import peewee

from timon_core.foundation.rows import Row, TimeField


class ForwardingRow(Row):
    """One row for each channel, so that one that is down does not hold up the other."""

    channel = peewee.TextField()  # webhook or command.
    target = peewee.TextField()
    after_event = peewee.IntegerField()
    problem = peewee.TextField(null=True)
    retry_at = TimeField[datetime | None]()
