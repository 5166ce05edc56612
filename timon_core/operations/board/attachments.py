"""The files that a task carries."""

from timon_core.foundation.operation import Arguments, read, write
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import Transaction
from timon_core.operations.board import task_status
from timon_core.operations.team import mode_limits
from timon_core.rules.actions import ID, Hint, partial_action
from timon_core.rules.board import attachments as rules
from timon_core.rules.board.attachments import Attachment, File, FileName, NewFiles
from timon_core.rules.errors import NotFound
from timon_core.rules.values import Id
from timon_core.store.board.attachments import AttachmentRow, attachments_of
from timon_core.store.board.tasks import TaskRow, of_task, task_numbered


def _of_attachment(arguments: Arguments) -> list[int | None]:
    id = arguments["id"]
    owner = AttachmentRow.select(AttachmentRow.task_id).where(AttachmentRow.id == id)
    if task := TaskRow.first(TaskRow.id.in_(owner)):
        return [task.project_id]
    raise NotFound(
        f"There is no attachment {id}.",
        Hint("{} lists a task's files.", partial_action("tasks.get", "Show a task", id=ID)),
    )


def attach(tx: Transaction, task: TaskRow, name: str, content: bytes) -> Attachment:
    media_type = rules.media_type(name, content)
    rules.check_room(task.id, attachments_of([task.id]), name, len(content))
    row = AttachmentRow.create(
        task_id=task.id, name=name, media_type=media_type, size=len(content), content=content
    )
    task_status.announce(tx, task, "task.attached", f"has the file {name}")
    mode_limits.lower_task(tx, task)
    return row.record()


class Attachments(Area):
    """Images and documents for a task's agent, and for its reviews and repairs."""

    @write("kanban:change", project=of_task)
    def add(self, id: Id, *, name: FileName, content: bytes, others: NewFiles = ()) -> Attachment:
        """Attach an image or a document to a task.

        Args:
            id: The task's id.
            name: The file's name, whose extension gives its type.
            content: The file, at most 15 MB.
            others: More files, attached after it. If one is refused, none is attached.
        """
        task = task_numbered(id)
        first = attach(self._tx, task, name, content)
        for file in others:
            attach(self._tx, task, file.name, file.content)
        return first

    @read("kanban:read", project=_of_attachment)
    def read(self, id: Id) -> File:
        """Give an attachment's content.

        Args:
            id: The attachment's id.
        """
        row = AttachmentRow.by_id(id)
        return File(name=row.name, media_type=row.media_type, content=bytes(row.content))

    @write("kanban:change", project=_of_attachment)
    def remove(self, id: Id) -> Attachment:
        """Take a file off its task.

        Args:
            id: The attachment's id.
        """
        row = AttachmentRow.by_id(id)
        row.delete_instance()
        news = f"no longer has the file {row.name}"
        task_status.announce(self._tx, TaskRow.by_id(row.task_id), "task.detached", news)
        return row.record()
