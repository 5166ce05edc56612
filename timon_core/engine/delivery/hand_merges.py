"""Noticing a branch that the user has merged or squashed by hand."""

import contextlib

import peewee

from timon_core.foundation.session import Session
from timon_core.host.delivery.git.repository import Repository
from timon_core.host.delivery.landed_work import (
    bringer,
    carries,
    find_squash,
    is_undone,
    own_commits,
    span_of,
)
from timon_core.operations.board.landing import record_landing, suspect_merge
from timon_core.operations.board.live_work import LiveWork
from timon_core.operations.team.repositories import repository_of
from timon_core.rules.delivery.landings import Arrival
from timon_core.rules.errors import Conflict, Unavailable
from timon_core.store.board.tasks import IS_OPEN, TaskRow
from timon_core.store.delivery.groups import group_merge_of
from timon_core.store.delivery.landings import landed_by_gate
from timon_core.store.delivery.queue_entries import published_merges
from timon_core.store.delivery.worktrees import WorktreeRow, branch_of, worktree_of
from timon_core.store.team.projects import ProjectRow


def resting_chains() -> list[TaskRow]:
    """Heads whose agent has said its last word, and whose branch has not landed."""
    ended = TaskRow.status.in_(("DONE", "BLOCKED"))
    has_branch = WorktreeRow.select().where(WorktreeRow.task_id == TaskRow.id)
    return list(
        TaskRow.select().where(
            ended, IS_OPEN, TaskRow.type != "merge", peewee.fn.EXISTS(has_branch)
        )
    )


class HandMerges:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._seen: dict[int, set[tuple[object, ...]]] = {}

    def look(self, project: ProjectRow) -> None:
        """Costs one git command, until the base moves."""
        with self._session.reading() as tx:
            heads = [head for head in resting_chains() if head.project_id == project.id]
            if heads:
                taken = {
                    task.head_id for task in (*LiveWork(tx).tasks.values(), *published_merges())
                }
                heads = [head for head in heads if head.id not in taken]
        tips, seen = None, set()
        for head in heads:
            # A repository that cannot be read is reported by the task that next needs it.
            with contextlib.suppress(Conflict, Unavailable):
                repository = repository_of(self._session.home, project)
                tips = tips or repository.base_tips()
                state: tuple[object, ...] = head.id, head.attempt, *tips
                if state not in self._seen.get(project.id, ()):
                    self._examine(head, repository)
                seen.add(state)
        self._seen[project.id] = seen

    def _examine(self, head: TaskRow, repository: Repository) -> None:
        with self._session.reading():
            branch = branch_of(head.id)
        tip = repository.git.find_tip(branch)
        if tip is None or not (own := own_commits(repository, branch)):
            return
        with self._session.reading():
            gated = landed_by_gate(head, tip)
        if gated:
            sha, certain = gated.sha, True
        elif repository.in_base(tip):
            if not repository.git.changed(f"{own[-1]}^", tip):  # It undid its own work.
                return
            sha = bringer(repository, tip)
            certain = carries(repository, sha, tip)
        elif found := find_squash(repository, tip):
            sha, certain = found
        else:
            return
        span = span_of(repository, branch, squash=sha)
        if not gated and is_undone(repository, span, repository.base_tip()):
            certain = False
        with self._session.writing() as tx:
            task = TaskRow.first(TaskRow.id == head.id, TaskRow.attempt == head.attempt, IS_OPEN)
            worktree = worktree_of(head.id)
            # A group's merge may have moved the base a moment ago, and knows more.
            group = group_merge_of(head) if head.pipeline == "code-group" else None
            chains = {head.id, group and group.id}
            is_live = any(each.head_id in chains for each in LiveWork(tx).tasks.values())
            if task is None or worktree is None or is_live:
                return
            if certain:
                record_landing(tx, task, gated or Arrival(sha, span=span))
            else:
                suspect_merge(tx, task, repository.base, sha)
