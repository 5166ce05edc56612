"""Stopping a whole chain at whichever step it is, and cancelling it."""

from timon_core.foundation.transaction import Transaction
from timon_core.operations.board import task_status
from timon_core.operations.board.idea_progress import follow_work
from timon_core.rules.board import halts
from timon_core.rules.board.tasks import OPEN
from timon_core.store.board.attempts import AttemptRow, attempts_of
from timon_core.store.board.tasks import TaskRow, next_closed_order
from timon_core.store.delivery.comments import CommentRow
from timon_core.store.delivery.groups import group_merge_of
from timon_core.store.delivery.queue_entries import entry_of
from timon_core.store.delivery.submissions import SubmissionRow
from timon_core.store.forges.issues import follow_again
from timon_core.store.missions.missions import live_mission


def check_stoppable(head: TaskRow) -> None:
    if head.attempt_of and not is_still_an_attempt(head):
        raise halts.attempt_is_over(head.id, head.attempt_of)
    if head.status == "CANCELLED" or head.released or head.merged_sha:
        raise halts.is_over(head.id, head.status)
    group = group_merge_of(head) if head.pipeline == "code-group" and head.commit else None
    if group and group.status != "CANCELLED" and (group.commit or group.status == "IN_PROGRESS"):
        raise halts.in_group(head.id, group.id)


def is_still_an_attempt(work: TaskRow) -> bool:
    """Whether its head has yet to pick one, and is not cancelled."""
    return TaskRow.find("id", id=[work.attempt_of], undecided=True, closed_order=None) is not None


def coders_task(head: TaskRow) -> TaskRow | None:
    """The task of the chain that is open for its coder, if one is."""
    own = [head] * (head.type != "merge")
    own += [step for step in head.steps() if step.repairs and not step.asks_for_message]
    return next((task for task in reversed(own) if task.status in OPEN), None)


def halt(tx: Transaction, head: TaskRow, *, keep: TaskRow | None = None) -> None:
    """Void all that is under way in the chain but `keep`. Nothing of it goes on by itself."""
    for task in (head, *head.steps()):
        if keep and task.id == keep.id:
            continue
        if task.type == "merge":
            _disarm(tx, task)
        elif task.status in OPEN and task.chain_id:
            _close(tx, task)
        elif task.status in OPEN or task.follow_up or live_mission(task.id):
            task_status.overtake(tx, task)
            task.change(follow_up=False)
    _forget_approval(head)
    if head.pipeline == "code-group":
        head.change(commit=None)
    _withdraw(tx, head)


def _forget_approval(head: TaskRow) -> None:
    """The same commit may come back, if its coder changes nothing."""
    if submission := SubmissionRow.find(task_id=head.id):
        submission.change(told=None, approved=None, to_merge=None)


def _disarm(tx: Transaction, merge: TaskRow) -> None:
    """The merge of a group or a revert is its own work, so it keeps its commit."""
    is_own = merge.chain_id is None
    task_status.requeue(tx, merge, commit=merge.commit if is_own else None, closed_order=None)
    state = "arriving" if is_own else "returned"
    entry_of(merge.id).start_over(state, conflicts=[], resolutions=0)


def _withdraw(tx: Transaction, work: TaskRow) -> None:
    """If it is an attempt, its check and any comparison of it no longer hold."""
    attempt = AttemptRow.find(work_id=work.id)
    if attempt and (head := TaskRow.by_id(attempt.task_id)).undecided:
        attempt.change(commit=None, passed=None, findings=None)
        halt(tx, head)
        if head.status == "BLOCKED" and not head.blocked_by_person:
            task_status.requeue(tx, head)


def cancel(tx: Transaction, head: TaskRow, cause: str | None = None) -> None:
    _withdraw(tx, head)
    _end(tx, head)
    end_attempts(tx, head)
    news = f"is cancelled {cause or f'by {tx.caller.name}'}"
    task_status.announce(tx, head, "task.cancelled", news)
    follow_work(tx, head.todo_id)


def restart(tx: Transaction, head: TaskRow) -> None:
    """Its coder goes on from the saved work, and with the repair that the cancel cut short."""
    repairs = [step for step in head.steps() if step.repairs]
    note = "It was cancelled, and then restarted." if head.run_by_id else head.setback
    if repairs and repairs[-1].status == "CANCELLED" and head.type != "merge":
        note = (
            f"It was cancelled during this repair, which is yours now.\n\n{repairs[-1].description}"
        )
        CommentRow.update(sent_to=head.id).where(CommentRow.sent_to == repairs[-1].id).execute()
    head.change(released=False, setback=note)
    follow_again(head.id)
    task_status.restart(tx, head, changed=True)


def end_attempts(tx: Transaction, head: TaskRow) -> None:
    """Each keeps its result."""
    for attempt in attempts_of(head.id):
        work = TaskRow.find(id=[attempt.task_id])
        if attempt.state == "failed":
            AttemptRow.having(task_id=head.id, number=attempt.number)[0].change(
                passed=False, findings=attempt.findings
            )
        if work and work.status != "CANCELLED":
            _end(tx, work)


def _end(tx: Transaction, head: TaskRow) -> None:
    for task in (*head.steps(), head):
        if task.type == "merge":
            _disarm(tx, task)
        if task.status in OPEN or task.id == head.id:
            _close(tx, task)
        elif task.follow_up or live_mission(task.id):
            task_status.overtake(tx, task)
            task.change(follow_up=False)
    _forget_approval(head)
    task_status.retire_worktree(head)


def _close(tx: Transaction, task: TaskRow) -> None:
    task_status.overtake(tx, task)
    at_rest = {"blocked_reason": None, "follow_up": False, "taken_by": None, "no_changes": False}
    commit = None if task.pipeline == "code-group" else task.commit
    task_status.change(
        tx, task, status="CANCELLED", commit=commit, closed_order=next_closed_order(), **at_rest
    )
