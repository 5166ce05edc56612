"""Writing comments, and handing them to the task that is to deal with them."""

from collections.abc import Sequence

from timon_core.foundation.transaction import Transaction
from timon_core.operations.board import task_status
from timon_core.rules.board.wait_reasons import headline
from timon_core.rules.delivery import comments as rules
from timon_core.rules.delivery.comments import Comment
from timon_core.store.board.tasks import TaskRow
from timon_core.store.delivery.comments import CommentRow, comments_of


def add(
    tx: Transaction, head: TaskRow, text: str, author: str | None = None, **place: object
) -> CommentRow:
    rules.check_room(head.id, len(CommentRow.having("id", task_id=head.id)))
    caller = tx.caller
    row = CommentRow.create(
        task_id=head.id,
        author=author or caller.name,
        by_agent=caller.is_mission,
        from_task=caller.task_id,
        at=tx.now,
        text=text,
        **place,
    )
    news = f"has a comment by {row.author}: {headline(text)}"
    task_status.announce(tx, head, "task.commented", news, comment_id=row.id)
    return row


def add_once(tx: Transaction, head: TaskRow, text: str) -> None:
    """For a request that is refused with its comment kept, and may be sent again."""
    if not any(each.text == text and not each.file for each in unsent(head.id)):
        add(tx, head, text)


def unsent(head_id: int) -> list[Comment]:
    return [each for each in comments_of(head_id) if each.state == "open"]


def made_in(task: TaskRow) -> list[Comment]:
    """The open comments of the agent that worked at this task."""
    own = {row.id for row in CommentRow.having("id", task_id=task.head_id, from_task=task.id)}
    return [each for each in unsent(task.head_id) if each.id in own] if own else []


def mark_sent(comments: Sequence[Comment], task: TaskRow) -> None:
    for row in CommentRow.having("id", id=[each.id for each in comments]):
        row.change(sent_to=task.id)
