"""Opening the next step of a chain: its review, a repair, or its merge."""

from timon_core.foundation.transaction import Transaction
from timon_core.operations.board import task_status
from timon_core.operations.board.idea_progress import follow_work
from timon_core.rules.board.readiness import headline
from timon_core.rules.delivery import chains
from timon_core.rules.delivery.guards.flags import for_reviewer
from timon_core.store.board.tasks import TaskRow, dependents_of, next_closed_order
from timon_core.store.delivery.queue_entries import entry_of
from timon_core.store.delivery.submissions import submission_of

# A repair is its author's task again.
_AUTHORS = (
    *("agent_id", "creator_id", "pool"),
    *("backend", "model", "fallback_backend", "fallback_model"),
)
_RIGHTS = ("permission_mode", "extra_allowed_tools", "extra_skills", "extra_mcp_servers")


def submit(tx: Transaction, head: TaskRow, commit: str, *, committed_by_timon: bool) -> None:
    """A round of work is on the branch, at `commit`."""
    verdicts = [step.verdict for step in head.steps() if step.verdict]
    match chains.first_step(head.pipeline, objected=verdicts[-1:] == ["changes_requested"]):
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
    _open_step(tx, head, "review", "Review", brief, commit=commit)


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
    _open_step(tx, head, "merge", "Merge", brief, commit=commit, pipeline=pipeline)


def lands_itself(head: TaskRow) -> bool:
    """While its task is open, what goes wrong at the gate is a code-self agent's to mend."""
    return head.pipeline == "code-self" and head.status != "DONE"


def send_back(tx: Transaction, head: TaskRow, findings: str, *, final: bool = False) -> None:
    """Start a repair, or block the chain if that is `final` or its rounds are used up."""
    if _take_out_of_queue(tx, head, findings):
        return
    head = TaskRow.by_id(head.id)
    if final or chains.after_setback(head.rounds) == "block":
        task_status.block(tx, head, f"It is not ready after {head.rounds} rounds. {findings}")
        return
    head.change(rounds=head.rounds + 1)
    _ask_coder(tx, head, "Repair", findings, commit=head.commit if head.type == "merge" else None)


def ask_for_message(tx: Transaction, head: TaskRow, refusal: str, commit: str | None) -> None:
    """It costs no round. If the branch is still at `commit` afterwards, it costs no review."""
    brief = f"{refusal}\n\n{chains.message_wanted(head.id, lands_itself=lands_itself(head))}"
    if _take_out_of_queue(tx, head, brief):
        return
    asked = sum(step.asks_for_message for step in head.steps())
    step = _ask_coder(tx, head, "Commit message", brief, commit=commit, about_id=head.id)
    if asked >= chains.MESSAGE_REQUESTS:
        cure = f"Give one with `timon task done {step.id} --commit-message TEXT`."
        task_status.block(tx, step, f"Its coder finds no commit message. {cure} {refusal}")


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
    own = {name: getattr(head, name) for name in (*_AUTHORS, *_RIGHTS, "pipeline")}
    return _open_step(tx, head, head.type, verb, brief, **own, **columns)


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
        news += f"; `timon task release {head.id}` lets its dependents start"
    task_status.announce(tx, head, "task.no_changes", news)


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
