"""Checking a claim that a task's work has been merged."""

from timon_core.foundation.session import Session
from timon_core.host.repository import Repository
from timon_core.operations.team.repositories import repository_of
from timon_core.rules.errors import InvalidInput, NotMerged
from timon_core.store.tasks import task_numbered
from timon_core.store.worktrees import worktree_of


def proven_merge(session: Session, task_id: int, sha: str) -> str:
    """The full id of `sha`, which must be in the base and hold the work of the task's branch."""
    repository, branch = _chain(session, task_id)
    hint = f"Close the task without a SHA: Timon merges into {repository.base} itself."
    commit = repository.git.commit(sha)
    if commit is None or not repository.in_base(commit):
        raise NotMerged(f"The commit {sha} is not in {repository.base}.", hint)
    tip = branch and repository.git.commit(f"refs/heads/{branch}")
    if not (
        branch and tip and repository.git.holds(commit, tip) and repository.has_own_commit(branch)
    ):
        raise NotMerged(f"The commit {sha} does not hold the work of task #{task_id}.", hint)
    return commit


def vouched_merge(session: Session, task_id: int, sha: str) -> tuple[str, bool]:
    """A person's word is taken unless the repository contradicts it. Says if it confirms it."""
    repository, _ = _chain(session, task_id)
    commit = repository.git.commit(sha)
    if commit is None:
        return sha.lower(), False
    if not repository.in_base(commit):
        raise NotMerged(
            f"The commit {sha} is not in {repository.base}.",
            f"Bring {repository.base} up to date, or give the commit that merged the work into it.",
        )
    return commit, True


def _chain(session: Session, task_id: int) -> tuple[Repository, str | None]:
    with session.reading():
        task = task_numbered(task_id)
        if not task.in_chain or task.type == "review":
            raise InvalidInput(
                f"Task #{task_id} is a {task.type} task with no branch of its own to merge.",
                "Close it without a SHA.",
            )
        worktree = worktree_of(task.head_id)
        return repository_of(session.home, task.project()), worktree.branch if worktree else None
