"""All that follows from work having reached the base."""

from timon_core.foundation.transaction import Transaction
from timon_core.operations.board import attempts, task_status
from timon_core.operations.board.halts import end_attempts, is_still_an_attempt
from timon_core.operations.board.idea_progress import follow_work
from timon_core.rules.board import wait_reasons
from timon_core.rules.board.agent_choice import wants_docs_task
from timon_core.rules.board.halts import attempt_is_over
from timon_core.rules.board.tasks import OPEN
from timon_core.rules.delivery.landings import Arrival, doubt
from timon_core.store.board.attempts import AttemptRow
from timon_core.store.board.tasks import TaskRow, next_closed_order
from timon_core.store.delivery.groups import members_of
from timon_core.store.delivery.landings import note_arrival
from timon_core.store.delivery.queue_entries import entry_of
from timon_core.store.delivery.worktrees import worktree_of
from timon_core.store.team.projects import ProjectRow
from timon_core.store.team.teams import Team


def record_landing(tx: Transaction, task: TaskRow, arrival: Arrival, *, docs: bool = False) -> None:
    """The caller has made sure that the chain's work is in the base."""
    head = task.head()
    if head.attempt_of:  # A person has merged it, and so picked it.
        if not is_still_an_attempt(head):
            raise attempt_is_over(head.id, head.attempt_of)
        number, head = AttemptRow.having(work_id=head.id)[0].number, TaskRow.by_id(head.attempt_of)
        attempts.adopt(tx, head, number, "It was merged by hand.")
    members = members_of(head) if head.type == "merge" else []
    members = [m for m in members if not m.released or (m.merged_sha or "") == head.merged_sha]
    for each in (*members, head):
        _close_chain(tx, each, arrival)
    for each in (*members, head):
        follow_work(tx, each.todo_id)
    if head.type == "merge" and head.about_id is not None:
        mark_reverted(tx, head)
    elif docs and head.type != "doc":
        _follow_with_docs(tx, head, arrival.sha)


def close_merge(tx: Transaction, merge: TaskRow, arrival: Arrival) -> None:
    """For a code-self agent that is still at work: its own task stays for it to close."""
    _close(tx, merge, arrival)
    task_status.announce(tx, merge, "merge.landed", f"is in the base as {arrival.sha[:10]}")


def suspect_merge(tx: Transaction, task: TaskRow, base: str, sha: str) -> None:
    """`sha` may be a squash of the chain's work. A person has to say, and is told once."""
    if (worktree := worktree_of(task.head_id)) and worktree.doubt is None:
        worktree.change(doubt=doubt(task.head_id, base, sha), doubted_sha=sha)
        task_status.announce(tx, task, "merge.suspected", f"may be merged. {worktree.doubt}")


def _close_chain(tx: Transaction, head: TaskRow, arrival: Arrival) -> None:
    for step in head.steps():
        _close(tx, step, arrival if step.type == "merge" else None)
    _close(tx, head, arrival)
    end_attempts(tx, head)
    task_status.retire_worktree(head)
    base = ProjectRow.by_id(head.project_id).base or ""
    how = wait_reasons.landing(arrival.sha, base, arrival.checked, arrival.verified)
    facts = {"merged_sha": arrival.sha, "checked": arrival.checked, "verified": arrival.verified}
    kind = "task.landed" if arrival.verified else "task.unverified"
    task_status.announce(tx, head, kind, f"{how}: {head.title}", **facts)


def _close(tx: Transaction, task: TaskRow, arrival: Arrival | None) -> None:
    if task.status in OPEN or task.follow_up:
        task_status.overtake(tx, task)
    elif arrival is None:
        return
    if task.type == "merge":
        entry_of(task.id).change(state="landed", hold=None, conflicts=[])
    done = {"status": "DONE", "blocked_reason": None, "follow_up": False, "released": True}
    done |= {"taken_by": None, "undecided": False}
    if arrival:
        note_arrival(task, ProjectRow.by_id(task.project_id).base or "", arrival)
        done |= {"merged_sha": arrival.sha, "no_changes": False}
    task_status.change(tx, task, closed_order=next_closed_order(), **done)


def mark_reverted(tx: Transaction, revert: TaskRow) -> None:
    """What has not started yet must not build on work that is gone."""
    if (target := TaskRow.first(TaskRow.id == revert.about_id)) is None:
        return
    together = members_of(target) if target.type == "merge" else []
    for task in (*(m for m in together if m.merged_sha == target.merged_sha), target):
        task_status.change(tx, task, reverted_by=revert.id, released=False)
        task_status.announce(
            tx, task, "task.reverted", f"was taken out by #{revert.id}: {task.title}"
        )


def _follow_with_docs(tx: Transaction, head: TaskRow, sha: str) -> None:
    team = Team(ProjectRow.by_id(head.project_id))
    pinned = "doc" in team.pins and team.pins["doc"].agent_id is not None
    if wants_docs_task(team.agents, pinned=pinned):
        task_status.open_task(
            tx,
            title=f"Docs: {head.title}",
            description=(
                f"Task #{head.id} has landed as {sha}. Bring the documentation up to date "
                f"with it (`git show --first-parent {sha}`). If it needs no change, change nothing."
            ),
            type="doc",
            lands=True,
            about_id=head.id,
            **head.inheritance(),
        )
