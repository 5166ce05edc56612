"""Every change of a task's status. People, agents and the engine all come through here."""

from datetime import datetime, timedelta
from typing import Any

from timon_core.foundation.transaction import Transaction
from timon_core.operations.board.idea_progress import follow_work
from timon_core.operations.missions.runs import end_mission, is_void
from timon_core.rules.actions import Hint, named_in
from timon_core.rules.board import retries
from timon_core.rules.board.wait_reasons import headline
from timon_core.rules.conversations import orchestrator_returns
from timon_core.store.board.tasks import TaskRow, next_closed_order
from timon_core.store.delivery.check_runs import last_check_id
from timon_core.store.delivery.queue_entries import EntryRow, entry_of
from timon_core.store.delivery.worktrees import worktree_of
from timon_core.store.missions.missions import MissionRow, RunRow, live_mission, live_runs


def open_task(tx: Transaction, **columns: object) -> TaskRow:
    task = TaskRow.create(created_at=tx.now, updated_at=tx.now, **columns)
    if task.type == "merge":
        EntryRow.create(task_id=task.id, since=last_check_id())
    announce(tx, task, "task.created", f"created: {task.title}", chain_id=task.chain_id)
    return task


def change(tx: Transaction, task: TaskRow, **values: object) -> None:
    task.change(updated_at=tx.now, **values)


def announce(tx: Transaction, task: TaskRow, kind: str, news: str, **data: Any) -> None:
    tx.record(kind, f"#{task.id} {news}", project_id=task.project_id, task_id=task.id, **data)
    launcher = task.head().launched_by if kind in orchestrator_returns.NEWS else None
    if launcher and MissionRow.by_id(launcher).task_id is None:
        merges = [step for step in task.steps() if step.type == "merge" and step.merged_sha]
        for each in (task, *merges):
            each.change(unreturned=True)


def overtake(tx: Transaction, task: TaskRow) -> None:
    """Void the attempt under way: its token dies, and the engine stops its process.

    An agent that closes its own task is left to finish its turn.
    """
    mission = live_mission(task.id)
    if mission is not None and mission.id == tx.caller.mission_id:
        mission.change(closed_task=True)
        return
    if mission is not None:
        end_mission(tx, mission, "stopped")
    task.change(attempt=task.attempt + 1)


def void_runs() -> list[RunRow]:
    """Processes that still run for an attempt that was taken over, or a turn that was stopped."""
    return [
        run
        for run in live_runs()
        if (
            run.attempt != TaskRow.by_id(run.task_id).attempt
            if run.task_id
            else is_void(run, MissionRow.by_id(run.mission_id))
        )
    ]


def start(tx: Transaction, task: TaskRow, news: str) -> None:
    change(tx, task, status="IN_PROGRESS", attempt=task.attempt + 1, not_before=None)
    announce(tx, task, "task.started", news)


def finish(
    tx: Transaction,
    task: TaskRow,
    *,
    comment: str | None,
    summary: str | None = None,
    verdict: str | None = None,
) -> None:
    """Record a result. The engine opens the chain's next step once the turn has ended."""
    change(tx, task, comment=comment, summary=summary, verdict=verdict)
    if task.type == "merge":  # It is done when it has landed, whatever its agent says.
        announce(tx, task, "merge.resolved", "has its conflicts resolved")
        return
    change(
        tx,
        task,
        status="DONE",
        blocked_reason=None,
        setback=None,
        taken_by=None,
        not_before=None,
        follow_up=task.in_chain,
        released=not task.heads_chain,
        closed_order=None if task.heads_chain else next_closed_order(),
    )
    news = {"approved": "approves", "changes_requested": "asks for changes"}.get(verdict or "")
    said = headline(summary or comment or task.title)
    announce(tx, task, "task.done", f"{news or 'done'}: {said}", verdict=verdict)
    if task.released:
        follow_work(tx, task.todo_id)


def reopen(tx: Transaction, task: TaskRow, news: str) -> None:
    """Undo `finish`, while the turn that called it has yet to be concluded."""
    change(tx, task, status="IN_PROGRESS", follow_up=False, released=False, closed_order=None)
    announce(tx, task, "task.reopened", news)


def block(tx: Transaction, task: TaskRow, reason: str) -> None:
    overtake(tx, task)
    change(tx, task, status="BLOCKED", blocked_reason=reason, follow_up=False, not_before=None)
    by_person = tx.caller.kind == "person"
    task.change(blocked_cures=named_in(reason), blocked_by_person=by_person, closed_order=None)
    if task.type == "merge":
        entry_of(task.id).change(hold=None)
    announce(tx, task, "task.blocked", f"blocked: {headline(reason)}")


def requeue(
    tx: Transaction, task: TaskRow, *, not_before: datetime | None = None, **values: object
) -> None:
    overtake(tx, task)
    change(tx, task, status="PENDING", blocked_reason=None, not_before=not_before, **values)


def interrupt(tx: Transaction, task: TaskRow) -> None:
    """Stop a running task with no failure counted. Only a pause keeps it from starting again."""
    who = "an agent" if tx.caller.is_mission else "a person"
    requeue(
        tx, task, setback=f"It was stopped by {who}." if live_mission(task.id) else task.setback
    )
    announce(tx, task, "task.stopped", "stopped")


def fail(tx: Transaction, task: TaskRow, error: str) -> None:
    change(tx, task, failures=task.failures + 1)
    if retries.after_failure(task.failures) == "block":
        block(tx, task, Hint("It failed {} times. {}", task.failures, error))
        return
    when = after_retry_delay(tx)
    requeue(tx, task, not_before=when, setback=error)
    news = f"failed, and is tried again at {clock_time(when)}: {headline(error)}"
    announce(tx, task, "task.failed", news, retry_at=when.isoformat())


def after_retry_delay(tx: Transaction) -> datetime:
    return tx.now + timedelta(milliseconds=tx.settings.retry_delay_ms)


def clock_time(moment: datetime) -> str:
    return moment.astimezone().isoformat(timespec="seconds")


def restart(tx: Transaction, task: TaskRow, *, changed: bool) -> None:
    """A person's restart begins at once and afresh. An agent's needs a change, and waits."""
    setback = task.blocked_reason or task.setback
    if tx.caller.is_mission:
        retries.check_agent_restart(
            task.id,
            failures=task.failures,
            restarts=task.restarts,
            changed=changed,
            blocked_by_person=task.blocked_by_person,
        )
        requeue(
            tx, task, not_before=after_retry_delay(tx), setback=setback, restarts=task.restarts + 1
        )
    else:
        afresh = {"failures": 0, "restarts": 0, "rounds": 1, "no_changes": False, "taken_by": None}
        requeue(tx, task, not_before=None, setback=setback, closed_order=None, **afresh)
        if merge := task.merge():
            entry_of(merge.id).change(resolutions=0, hangs=0, hold=None, asked=last_check_id())
    announce(tx, task, "task.restarted", "is pending again")


def retire_worktree(head: TaskRow) -> None:
    """The engine takes it down once nothing runs there."""
    worktree = worktree_of(head.id)
    if worktree is not None and worktree.state != "removed":
        worktree.change(state="spent")
