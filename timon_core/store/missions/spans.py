"""What agents did, kept in short after their spools have gone."""

from datetime import datetime

import peewee

from timon_core.foundation.rows import Row, TimeField


class SpanRow(Row):
    run_id = peewee.IntegerField()
    at = TimeField[datetime]()
    kind = peewee.TextField()
    text = peewee.TextField()
