"""What agents did, kept in short after their spools have gone."""

import peewee

from timon_core.foundation.rows import Row


class SpanRow(Row):
    run_id = peewee.IntegerField()
    kind = peewee.TextField()
    text = peewee.TextField()
