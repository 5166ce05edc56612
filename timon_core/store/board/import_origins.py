"""Where imported tasks and ideas came from."""

import peewee

from timon_core.foundation.rows import Row


class OriginRow(Row):
    project_id = peewee.IntegerField()
    format = peewee.TextField()
    source = peewee.TextField()
    key = peewee.TextField()
    title = peewee.TextField()
    task_id = peewee.IntegerField(null=True)
    idea_id = peewee.IntegerField(null=True)
