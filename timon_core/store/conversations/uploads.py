"""The files that were sent with a conversation's messages, whose `data` lists them."""

import peewee

from timon_core.foundation.rows import Row


class UploadRow(Row):
    mission_id = peewee.IntegerField()
    name = peewee.TextField()
    media_type = peewee.TextField()
    content = peewee.BlobField()
