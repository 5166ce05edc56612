"""Attachments. They lie in the database, so that they commit and go with their task."""

from collections.abc import Iterable

import peewee

from timon_core.foundation.rows import Row
from timon_core.rules.board.attachments import Attachment


class AttachmentRow(Row):
    task_id = peewee.IntegerField()
    name = peewee.TextField()
    media_type = peewee.TextField()
    size = peewee.IntegerField()
    content = peewee.BlobField()

    def record(self) -> Attachment:
        return Attachment(
            id=self.id,
            task_id=self.task_id,
            name=self.name,
            media_type=self.media_type,
            size=self.size,
        )


def attachments_of(task_ids: Iterable[int]) -> list[Attachment]:
    """Without reading their content."""
    rows = AttachmentRow.having("task_id", "name", "media_type", "size", task_id=task_ids)
    return [row.record() for row in rows]
