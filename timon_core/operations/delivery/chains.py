"""Opening the next step of a chain: its review, a repair, or its merge."""

from timon_core.foundation.transaction import Transaction
from timon_core.operations.board import halts, task_status
from timon_core.operations.board.idea_progress import follow_work
from timon_core.rules.actions import TEXT, Hint, action, partial_action
from timon_core.rules.board.wait_reasons import headline
from timon_core.rules.delivery import chains, comments, commit_messages
from timon_core.rules.delivery.guards.flags import for_reviewer
from timon_core.store.board.tasks import TaskRow, dependents_of, next_closed_order
from timon_core.store.delivery.comments import comments_of
from timon_core.store.delivery.queue_entries import entry_of
from timon_core.store.delivery.submissions import amend, submission_of


def submit(tx: Transaction, head: TaskRow, commit: str, *, committed_by_timon: bool) -> None:
    """A round of work is on the branch, at `commit`."""
    verdicts = [step.verdict for step in head.steps() if step.verdict]
    objected = verdicts[-1:] == ["changes_requested"]
    match "merge" if head.attempt_of else chains.first_step(head.pipeline, objected=objected):
        case "merge":
            arm_merge(tx, head, commit)
        case "group":
            task_status.change(tx, head, commit=commit)
            task_status.announce(tx, head, "task.grouped", "is ready for its group's merge")
        case "review":
            brief = f"Review commit {commit}, the work of task #{head.id}."
            if committed_by_timon:
                brief += (
                    " Its author left changes uncommitted, and Timon committed them as they were:"
                    " look out for stray files."
                )
            open_review(tx, head, brief, commit)


def open_review(tx: Transaction, head: TaskRow, brief: str, commit: str | None) -> None:
    brief += for_reviewer(submission_of(head.id).found)
    brief += comments.for_reviewer(
        [c for c in comments_of(head.id) if c.state == "answered" and c.replies]
    )
    if submission_of(head.id).rebriefed:
        amend(head.id, rebriefed=False)
    _open_step(tx, head, "review", "Review", brief, commit=commit)


def open_comparison(tx: Transaction, head: TaskRow, brief: str) -> None:
    _open_step(tx, head, "review", "Compare", brief)


def review_again(tx: Transaction, merge: TaskRow) -> None:
    """Its brief has changed since its work was approved."""
    head, commit = merge.head(), merge.commit
    halts.halt(tx, head)
    brief = f"Review commit {commit}, the work of task #{head.id}, whose brief has changed since."
    open_review(tx, head, brief, commit)


def arm_merge(tx: Transaction, head: TaskRow, commit: str) -> None:
    """A chain has one merge task, which each approval arms again."""
    if merge := head.merge():
        task_status.requeue(
            tx, merge, commit=commit, setback=None, merged_sha=None, closed_order=None
        )
        entry_of(merge.id).start_over("arriving")
        return
    brief = f"Land the work of task #{head.id} on the base branch."
    pipeline = "code-self" if head.pipeline == "code-self" else None
    if head.attempt_of:
        _open_step(tx, head, "merge", "Check", f"Check the work of task #{head.id}.", commit=commit)
    else:
        _open_step(tx, head, "merge", "Merge", brief, commit=commit, pipeline=pipeline)


def lands_itself(head: TaskRow) -> bool:
    """While its task is open, what goes wrong at the gate is a code-self agent's to mend."""
    return head.pipeline == "code-self" and head.status != "DONE"


def send_back(tx: Transaction, head: TaskRow, findings: str, *, final: bool = False) -> TaskRow:
    """Start a repair, or block the chain if that is `final` or its rounds are used up.

    Gives the task in which its coder will hear the findings.
    """
    if _take_out_of_queue(tx, head, findings):
        return head
    head = TaskRow.by_id(head.id)
    if final or chains.after_setback(head.rounds) == "block":
        task_status.block(tx, head, f"It is not ready after {head.rounds} rounds. {findings}")
        return head
    head.change(rounds=head.rounds + 1)
    return ask_for_repair(tx, head, findings)


def ask_for_repair(tx: Transaction, head: TaskRow, findings: str) -> TaskRow:
    return _ask_coder(tx, head, "Repair", findings, commit=_own_commit(head))


def open_hand_work(tx: Transaction, head: TaskRow, brief: str) -> TaskRow:
    return _ask_coder(tx, head, "By hand", brief, commit=_own_commit(head))


def _own_commit(head: TaskRow) -> str | None:
    return TaskRow.by_id(head.id).commit if head.type == "merge" else None


def ask_for_message(tx: Transaction, head: TaskRow, refusal: str, commit: str | None) -> None:
    """It costs no round. If the branch is still at `commit` afterwards, it costs no review."""
    brief = (
        f"{refusal}\n\n{commit_messages.message_wanted(head.id, lands_itself=lands_itself(head))}"
    )
    if _take_out_of_queue(tx, head, brief):
        return
    asked = sum(step.asks_for_message for step in head.steps())
    step = _ask_coder(tx, head, "Commit message", brief, commit=commit, about_id=head.id)
    if asked >= commit_messages.MESSAGE_REQUESTS:
        give = partial_action("tasks.done", "Give a message", id=step.id, commit_message=TEXT)
        reason = Hint("Its coder finds no commit message. Give one with {}. {}", give, refusal)
        task_status.block(tx, step, reason)


def _take_out_of_queue(tx: Transaction, head: TaskRow, findings: str) -> bool:
    """Says whether that is all: a code-self agent is waiting to hear the findings."""
    merge = head.merge()
    if merge is None or merge.commit is None:
        return False
    commit, entry, is_own = merge.commit, entry_of(merge.id), merge.id == head.id
    # The merge of a group or a revert is its own work, so the repair starts from it.
    task_status.requeue(
        tx, merge, commit=commit if is_own else None, merged_sha=None, closed_order=None
    )
    entry.start_over("arriving" if is_own else "returned", conflicts=[], resolutions=0)
    if lands_itself(head):
        merge.change(setback=findings)
        entry.change(refused=commit)
        task_status.announce(tx, merge, "merge.refused", f"goes back: {headline(findings)}")
    return lands_itself(head)


def _ask_coder(tx: Transaction, head: TaskRow, verb: str, brief: str, **columns: object) -> TaskRow:
    if head.type == "merge":
        return _open_step(tx, head, "code", verb, brief, **columns)
    return _open_step(tx, head, head.type, verb, brief, **head.authorship(), **columns)


def close_unchanged(tx: Transaction, head: TaskRow) -> None:
    """Code that was expected and never came holds its dependents. Documentation does not."""
    if head.type == "merge":
        task_status.block(tx, head, "Nothing is left for it to land. Delete it.")
        return
    if merge := head.merge():
        merge.delete_instance()
    _end_unlanded(tx, head, no_changes=True, released=head.type == "doc")
    task_status.retire_worktree(head)
    news = "changed nothing, so nothing lands"
    if not head.released and dependents_of([head.id]):
        news += Hint("; {} lets its dependents start", action("tasks.release", id=head.id))
    task_status.announce(
        tx, head, "attempt.checked" if head.attempt_of else "task.no_changes", news
    )


def close_approved(tx: Transaction, head: TaskRow) -> None:
    """In a folder without git, approval is the last step."""
    _end_unlanded(tx, head, released=True)
    task_status.announce(tx, head, "task.approved", f"is approved where it is: {head.title}")


def _end_unlanded(tx: Transaction, head: TaskRow, **columns: object) -> None:
    task_status.change(tx, head, closed_order=next_closed_order(), **columns)
    follow_work(tx, head.todo_id)


def _open_step(
    tx: Transaction, head: TaskRow, type: str, verb: str, brief: str, **columns: object
) -> TaskRow:
    return task_status.open_task(
        tx,
        title=f"{verb}: {head.title}",
        description=brief,
        type=type,
        chain_id=head.id,
        in_place=head.in_place,
        **head.inheritance(),
        **columns,
    )
