"""The files that were sent with a conversation's messages, whose `data` lists them."""

import peewee

from timon_core.foundation.rows import Row


class UploadRow(Row):
    mission_id = peewee.IntegerField()
    name = peewee.TextField()
    media_type = peewee.TextField()
    content = peewee.BlobField()


def copied(id: int, mission_id: int) -> int:
    """The id of a copy, which outlives the conversation that it comes from."""
    row = UploadRow.by_id(id)
    facts = {"name": row.name, "media_type": row.media_type, "content": row.content}
    return int(UploadRow.create(mission_id=mission_id, **facts).id)
