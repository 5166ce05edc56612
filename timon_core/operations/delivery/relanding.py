"""Landing again what a reset of the base has dropped."""

from timon_core.foundation.callers import Local
from timon_core.foundation.session import Session
from timon_core.foundation.transaction import Transaction
from timon_core.operations.board import task_status
from timon_core.operations.board.base_rewrites import follow_base
from timon_core.operations.delivery import chains
from timon_core.operations.delivery.worktree_lifecycle import sole_use
from timon_core.operations.team.repositories import repository_of
from timon_core.rules.access import permissions
from timon_core.store.board.tasks import TaskRow
from timon_core.store.delivery.groups import group_merge_of, members_of
from timon_core.store.delivery.landings import landing_of
from timon_core.store.delivery.submissions import amend, submission_of
from timon_core.store.delivery.worktrees import WorktreeRow, branch_of, worktree_of
from timon_core.store.team.projects import ProjectRow


def land_again_if_dropped(session: Session, task: TaskRow) -> None:
    """The work comes back as one commit, without whatever else was dropped with it."""
    with session.reading():
        project = ProjectRow.by_id(task.project_id)
    follow_base(session.acting_as(Local.ENGINE), project)
    with session.reading() as tx:
        head = TaskRow.by_id(task.id)
        head = (group_merge_of(head) if head.pipeline == "code-group" else None) or head
        if not ((landing := landing_of(head)) and landing.dropped):
            return
        permissions.require_person(tx.caller, "bring back work that was dropped from the base")
        message = submission_of(head.id).message or head.title
        branch = branch_of(head.id)

    repository = repository_of(session.home, project)
    before, after = landing.span or (
        repository.git("rev-parse", f"{landing.dropped}^"),
        landing.dropped,
    )
    commit = repository.make_commit(f"{after}^{{tree}}", [before], message)
    with sole_use(session, head.id):
        if repository.git.find_tip(branch) is None:
            repository.git("branch", "--create-reflog", "--no-track", branch, commit)
        with session.writing() as tx:
            if TaskRow.by_id(head.id).merged_sha != head.merged_sha:
                return
            worktree = worktree_of(head.id) or WorktreeRow.create(
                task_id=head.id, branch=branch, fork=before, state="removed"
            )
            worktree.change(
                fork=before, state="detached" if worktree.state == "removed" else "made"
            )
            if head.type == "merge":
                _regroup(tx, head, commit)
            else:
                task_status.change(tx, head, merged_sha=None, closed_order=None)
            head.change(released=False, rounds=1)
            landing.delete_instance()
            amend(head.id, approved=commit)
            chains.arm_merge(tx, head, commit)
            task_status.announce(tx, head, "merge.requested", "is to land again")


def _regroup(tx: Transaction, merge: TaskRow, commit: str) -> None:
    """The one commit stands for the branch of each member that had landed with the group."""
    for member in members_of(merge):
        if member.merged_sha == merge.merged_sha and (landing := landing_of(member)):
            landing.delete_instance()
            task_status.change(
                tx, member, commit=commit, merged_sha=None, closed_order=None, released=False
            )
