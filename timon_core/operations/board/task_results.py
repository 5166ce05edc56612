"""What a caller reports of a task: done, merged by hand, or no longer worth waiting for."""

from collections.abc import Sequence

from timon_core.foundation.session import Session
from timon_core.foundation.transaction import Transaction
from timon_core.operations.board import steering, task_status
from timon_core.operations.board.attempts import note_pick
from timon_core.operations.board.idea_progress import follow_work
from timon_core.operations.board.invalid_plans import turn_down
from timon_core.operations.board.landing import record_landing
from timon_core.operations.board.merge_claims import proven_merge, vouched_merge
from timon_core.rules.actions import Hint, action
from timon_core.rules.board import agent_task_limits, task_types
from timon_core.rules.board import tasks as rules
from timon_core.rules.board.attempts import check_decided
from timon_core.rules.board.tasks import Verdict
from timon_core.rules.delivery.merge_holds import marking_merged
from timon_core.rules.errors import Conflict, NotMerged
from timon_core.store.board.attempts import attempts_of
from timon_core.store.board.tasks import TaskRow, task_numbered
from timon_core.store.delivery.landings import landing_of
from timon_core.store.delivery.submissions import propose


def close(
    session: Session,
    id: int,
    *,
    comment: str | None,
    summary: str | None,
    verdict: Verdict | None,
    merged_sha: str | None,
    commit_message: str | None,
    meant: Sequence[str],
    attempt: int | None,
) -> None:
    with session.reading() as tx:
        is_plan = _closable(tx, id, verdict, merged_sha).planning is not None
    if is_plan:
        with session.writing() as tx:
            fault = turn_down(tx, _closable(tx, id, verdict, merged_sha), comment)
        if fault:
            raise fault
    arrival = proven_merge(session, id, merged_sha) if merged_sha else None
    with session.writing() as tx:
        row = _closable(tx, id, verdict, merged_sha)
        steering.check_verdict(tx, verdict)
        note_pick(row, attempt)
        if (commit_message or meant) and row.in_worktree and row.type != "review":
            propose(row, commit_message, meant)
        task_status.overtake(tx, row)
        task_status.finish(tx, row, comment=comment, summary=summary, verdict=verdict)
        if arrival:
            record_landing(tx, row, arrival, docs=True)


def _closable(tx: Transaction, id: int, verdict: Verdict | None, merged_sha: str | None) -> TaskRow:
    row = task_numbered(id)
    agent_task_limits.check_owned(tx.caller, id, row.launched_by, "close")
    rules.check_open(id, row.status)
    rules.check_verdict(tx.caller, id, row.type, verdict)
    agent_task_limits.check_not_held(tx.caller, id, row.taken_by)
    if row.undecided:
        check_decided(id, attempts_of(id))
    if row.type == "code" and row.chain_id is None:
        task_types.check_sha_given(id, row.pipeline, merged_sha)
    if row.type == "merge" and tx.caller.task_id != id and merged_sha is None:
        raise NotMerged(
            f"The merge #{id} is done only once its work is in the base.",
            Hint("If you have merged it yourself, run {}.", marking_merged(id)),
        )
    return row


def mark_merged(session: Session, id: int, sha: str, comment: str | None) -> None:
    arrival = vouched_merge(session, id, sha)
    with session.writing() as tx:
        row = task_numbered(id)
        if (landing := landing_of(row.head())) and landing.stands:
            rules.check_not_landed(id, row.head().merged_sha)
        rules.check_markable(id, row.type, row.status)
        note = None if arrival.verified else f"Marked as merged in {sha}, not verified."
        notes = "\n\n".join(filter(None, (row.comment, comment, note)))
        task_status.change(tx, row, comment=notes or None)
        record_landing(tx, row, arrival)


def release(tx: Transaction, row: TaskRow) -> None:
    gone = row.reverted_by or ((landing := landing_of(row)) and landing.dropped)
    if not (row.no_changes or gone or row.status not in (*rules.OPEN, "DONE")):
        raise Conflict(
            f"Task #{row.id} changed something, and was not cancelled, reverted or dropped.",
            Hint("See {}.", action("tasks.why", id=row.id)),
        )
    task_status.change(tx, row, released=True)
    task_status.announce(tx, row, "task.released", "no longer holds its dependents")
    follow_work(tx, row.todo_id)
