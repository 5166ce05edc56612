"""Checking a claim that a task's work has been merged."""

from timon_core.foundation.session import Session
from timon_core.host.delivery.git.repository import Repository
from timon_core.host.delivery.landed_work import carries, is_undone, own_commits, span_of
from timon_core.host.delivery.remote_base import refresh
from timon_core.operations.team.repositories import repository_of
from timon_core.rules.actions import Hint, action
from timon_core.rules.delivery.landings import Arrival
from timon_core.rules.errors import InvalidInput, NotMerged
from timon_core.store.board.tasks import TaskRow, task_numbered
from timon_core.store.delivery.groups import members_of
from timon_core.store.delivery.landings import landed_by_gate
from timon_core.store.delivery.worktrees import worktree_of


def proven_merge(session: Session, task_id: int, sha: str) -> Arrival:
    """`sha` must be in the base, and hold the work of the task's branch."""
    repository, branch, task = _chain(session, task_id)
    with session.reading():
        head = task.head()
        members = [member.commit for member in members_of(head)] if head.type == "merge" else []
    if head.pipeline == "code-self":
        hint: str = Hint(
            "Commit your work and run {}, which prints the SHA.",
            action("worktrees.land", id=head.id),
        )
    else:
        hint = f"Close the task without a SHA: Timon merges into {repository.base} itself."
    git = repository.git
    commit = git.commit(sha)
    if commit is None or not repository.in_base(commit):
        raise NotMerged(f"The commit {sha} is not in {repository.base_name()}.", hint)
    tip = git.find_tip(branch) if branch else None
    with session.reading():
        gated = landed_by_gate(head, tip)
    if gated and git.holds(commit, gated.sha):
        return gated
    if head.type == "merge":
        parts = members or [head.commit]
    else:
        parts = [tip if branch and tip and own_commits(repository, branch) else None]
    span = span_of(repository, branch) if branch else None
    is_merged = all(part and git.holds(commit, part) for part in parts)
    if not is_merged or is_undone(repository, span, commit):
        raise NotMerged(f"The commit {sha} does not hold the work of task #{task_id}.", hint)
    return Arrival(commit, span=span)


def vouched_merge(session: Session, task_id: int, sha: str) -> Arrival:
    """A person's word releases the dependents. Only the repository can say "landed"."""
    repository, branch, task = _chain(session, task_id)
    commit = repository.git.commit(sha)
    if commit is None:
        return Arrival(sha.lower(), verified=False)
    if not repository.in_base(commit):
        raise NotMerged(
            f"The commit {sha} is not in {repository.base_name()}.",
            f"Bring {repository.base_name()} up to date, or give the commit that merged the work.",
        )
    with session.reading():
        head = task.head()
        members = [member.commit for member in members_of(head)] if head.type == "merge" else []
    if head.type == "merge":
        parts = [head.commit] if head.commit and not members else list(filter(None, members))
    else:
        tip = repository.git.find_tip(branch) if branch else None
        parts = [tip] if branch and tip and own_commits(repository, branch) else []
    if not (parts and all(part and carries(repository, commit, part) for part in parts)):
        return Arrival(commit, verified=False)
    span = span_of(repository, branch, squash=commit) if branch else None
    if is_undone(repository, span, commit):
        return Arrival(commit, verified=False)
    return Arrival(commit, span=span)


def _chain(session: Session, task_id: int) -> tuple[Repository, str | None, TaskRow]:
    with session.reading():
        task = task_numbered(task_id)
        if not task.in_worktree or task.type == "review":
            raise InvalidInput(
                f"Task #{task_id} is a {task.type} task with no branch of its own to merge.",
                f"Give the SHA to #{task.head_id}."
                if task.in_worktree
                else "Close it without a SHA.",
            )
        worktree = worktree_of(task.head_id)
        branch = worktree.branch if worktree else None
        repository = repository_of(session.home, task.project())
    refresh(repository)
    return repository, branch, task
