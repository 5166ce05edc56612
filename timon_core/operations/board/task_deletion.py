"""Deleting a task or a chain, unless that would lose work or strand another task."""

from timon_core.foundation.transaction import Transaction
from timon_core.operations.board import task_status
from timon_core.operations.board.chain_stop import still_running
from timon_core.operations.board.dependencies import unlinking
from timon_core.operations.board.idea_progress import follow_work
from timon_core.rules.actions import Hint, action
from timon_core.rules.board import agent_task_limits
from timon_core.rules.board import tasks as rules
from timon_core.rules.errors import Conflict, some
from timon_core.store.automation.pipelines import run_keeping
from timon_core.store.board.tasks import TaskRow, dependents_of, needs_of
from timon_core.store.delivery.worktrees import WorktreeRow
from timon_core.store.missions.missions import live_mission, live_run


def delete(tx: Transaction, task: TaskRow, *, chain: bool) -> list[int]:
    head = task.head()
    steps = [*task.steps(), *reversed(TaskRow.having(attempt_of=head.id))]
    together = action("tasks.delete", "Delete the whole chain", id=head.id, chain=True)
    agent_task_limits.check_deleter(tx.caller, task.id, head.launched_by)
    check_own_record(head)
    if steps and not chain:
        raise Conflict(
            f"Task #{task.id} is part of a chain: {some(f'#{t.id}' for t in (head, *steps))}.",
            Hint("Delete them together with {}.", together),
        )
    if task.status not in rules.OPEN and not chain:
        raise Conflict(
            f"Task #{task.id} is {task.status}, and is kept as the record of its work.",
            Hint("To delete it all the same, run {}.", together),
        )
    doomed = [*steps, head]
    for each in doomed:
        if each.status == "IN_PROGRESS" or live_mission(each.id) or live_run(each.id):
            raise still_running(each)
    check_unneeded(tx, head)
    for worktree in WorktreeRow.having(task_id=[each.id for each in doomed]):
        if worktree.state not in ("detached", "removed"):
            raise Conflict(
                f"Task #{worktree.task_id} still has a worktree, on {worktree.branch}.",
                Hint(
                    "Look it over, then run {}. The branch is kept.",
                    action("worktrees.dispose", id=worktree.task_id),
                ),
            )
    for each in doomed:
        task_status.announce(tx, each, "task.deleted", f"deleted: {each.title}")
        each.delete_instance()
    follow_work(tx, head.todo_id)
    return sorted(each.id for each in doomed)


def check_own_record(head: TaskRow) -> None:
    if head.attempt_of:
        raise Conflict(
            f"Task #{head.id} is an attempt of #{head.attempt_of}, and goes only with that.",
            Hint("To end it, run {}.", action("rounds.cancel", id=head.id)),
        )
    if run := run_keeping(head.id):
        raise Conflict(
            f"Task #{head.id} is kept for the history of pipeline run {run.id}.",
            Hint(
                "Block it instead, or drop that history: {}.",
                action("pipelines.delete", id=run.pipeline_id),
            ),
        )


def check_unneeded(tx: Transaction, head: TaskRow) -> None:
    if waiting := dependents_of([head.id]):
        linked = [*map(TaskRow.by_id, waiting), *needs_of(waiting[0])]
        if any(each.project_id in tx.caller.hidden_projects for each in linked):
            raise Conflict(
                f"Task #{head.id} is needed by other work, and some of that is private.",
                "Ask an admin to take the dependency off.",
            )
        raise Conflict(
            f"Task #{head.id} is needed by {some(f'#{id}' for id in waiting)}.",
            Hint("Delete those first, or run {}.", unlinking(waiting[0], head.id)),
        )
