"""A chain's branch on a forge: pushing checked work to it, and keeping what people have pushed."""

from timon_core.engine.delivery import held_merges
from timon_core.engine.delivery.manual_landing import (
    hold_unpublished,
    needs_publishing_again,
    push,
    put_on_branch,
)
from timon_core.engine.step import Step
from timon_core.foundation.transaction import Transaction
from timon_core.host.delivery.git.repository import Repository
from timon_core.host.delivery.local_base import build_merge
from timon_core.host.delivery.remote_base import SharedRepository
from timon_core.host.delivery.worktrees.worktree import WorkFolder
from timon_core.operations.board import task_status
from timon_core.operations.delivery import chains
from timon_core.rules.delivery.branch_names import shared_branch
from timon_core.rules.errors import some
from timon_core.rules.forges import coder_feedback, pulls
from timon_core.store.board.tasks import TaskRow
from timon_core.store.delivery.queue_entries import entry_of
from timon_core.store.forges.polls import nudge
from timon_core.store.forges.pulls import LIVE, PullRow, pull_of
from timon_core.store.team.projects import ProjectRow


def push_for_forge(step: Step, project: ProjectRow, repository: Repository) -> None:
    """The forge's watch does the rest, so the gate never waits for an API."""
    assert isinstance(repository, SharedRepository), "A forge needs a remote."
    with step.reading() as (_, merge):
        head, commit, entry = merge.head(), str(merge.commit), entry_of(merge.id)
        row = pull_of(head.id)
    branch = row.branch if row else shared_branch(head.id, head.created_at)
    begun = step.begun(f"push {commit}")
    is_new = entry.state != "published" or row is None
    pushes = is_new or bool(begun) or needs_publishing_again(repository, branch, commit)
    if pushes:
        if row and not begun and _meets_additions(step, repository, branch, commit):
            return
        put_on_branch(step, head.id, commit)
        if failure := push(step, project, repository, commit, branch):
            hold_unpublished(step, repository, entry, failure)
            return
    with step.writing() as (tx, merge):
        entry.change(state="published")
        row = _note_push(tx, head, branch, commit) if pushes else PullRow.having(task_id=head.id)[0]
        row.change(asked=row.asked + 1)
        nudge(project.id)
        held_merges.put_on_hold(tx, merge, pulls.being_asked(head.id, row.link), None)


def _note_push(tx: Transaction, head: TaskRow, branch: str, commit: str) -> PullRow:
    pushed = {"commit": commit, "pushed_at": tx.now, "changed_at": tx.now, "entries": 0}
    if (row := pull_of(head.id)) is None:
        return PullRow.create(project_id=head.project_id, task_id=head.id, branch=branch, **pushed)
    if row.state not in LIVE:
        row.start_over()
    row.change(ci=row.ci if row.commit == commit else None, **pushed)
    if row.link:
        task_status.announce(tx, head, "task.published", f"is published: {row.link}", link=row.link)
    return row


def _meets_additions(step: Step, repository: SharedRepository, branch: str, commit: str) -> bool:
    """No push is forced. What the work lacks is merged in, and the whole is gated again."""
    repository.fetch()  # If this fails, so does the push.
    git, theirs = repository.git, repository.pushed_tip(branch)
    if theirs is None or git.holds(commit, theirs):
        return False
    message = f"Merge {repository.remote}/{branch}"
    built = (
        theirs if git.holds(theirs, commit) else build_merge(repository, commit, theirs, message)
    )
    with step.writing() as (tx, merge):
        if isinstance(built, list):
            chains.send_back(tx, merge.head(), coder_feedback.pushed_by_others(theirs, some(built)))
        else:
            news = f"takes in what was pushed to {branch}"
            task_status.announce(tx, merge, "merge.requested", news)
            chains.arm_merge(tx, merge.head(), built)
    return True


def take_additions(step: Step, work: WorkFolder) -> dict[str, str]:
    """A repair starts from the branch as people have left it. Gives what is still to be merged."""
    with step.reading() as (_, task):
        row, repository = pull_of(task.head_id), work.repository
    if not (row and row.state in LIVE and isinstance(repository, SharedRepository)):
        return {}
    repository.fetch()
    theirs, tip = repository.pushed_tip(row.branch), work.tip()
    if theirs is None or work.git.holds(tip, theirs):
        return {}
    if tip == row.commit and not work.changes():  # Also if they have rebased it.
        work.reset_to(theirs, task.head_id)
        return {}
    return {f"{repository.remote}/{row.branch}": theirs}
