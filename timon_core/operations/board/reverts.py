"""Taking a landed task back out. A revert is a merge task like any other: it passes the gate."""

from timon_core.foundation.callers import Local
from timon_core.foundation.session import Session
from timon_core.operations.board import task_status
from timon_core.operations.board.base_rewrites import follow_base
from timon_core.operations.team.repositories import repository_of
from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import Conflict, NotMerged
from timon_core.store.board.tasks import TaskRow, task_numbered
from timon_core.store.delivery.groups import group_merge_of
from timon_core.store.delivery.landings import landing_of
from timon_core.store.delivery.submissions import amend
from timon_core.store.team.projects import ProjectRow


def open_revert(session: Session, task_id: int) -> int:
    with session.reading():
        project = ProjectRow.by_id(_revertible(task_id).project_id)
    follow_base(session.acting_as(Local.ENGINE), project)
    with session.reading():
        target = _revertible(task_id)
        landing = landing_of(target)
        repository = repository_of(session.home, target.project())
    before, after = (landing and landing.span) or (None, None)
    if not (before and after and repository.in_base(after)):
        raise Conflict(
            f"Timon cannot tell which commits of {repository.base} are the work of #{target.id}.",
            "Revert them with `git revert`, or create a code task for it.",
        )
    if not repository.git.changed(before, after):
        raise Conflict(
            f"{repository.base} had all that #{target.id} changes before it landed.",
            "Revert the task or the commit that brought the same change.",
        )
    # On top of the work, with the tree from before it: merged into the base, that undoes it.
    commit = repository.make_commit(f"{before}^{{tree}}", [after], f"Revert: {target.title}")
    with session.writing() as tx:
        target = _revertible(task_id)
        revert = task_status.open_task(
            tx,
            title=f"Revert: {target.title}",
            description=(
                f"Take the work of task #{target.id} (`git diff {before} {after}`) out of "
                f"{repository.base}, and keep all that has landed since."
            ),
            type="merge",
            lands=True,
            about_id=target.id,
            commit=commit,
            **target.inheritance() | {"account_id": tx.caller.account_id},
        )
        amend(revert.id, approved=commit)  # It takes tests out too, as the person has asked.
        return revert.id


def _revertible(task_id: int) -> TaskRow:
    target = task_numbered(task_id).head()
    if (landing := landing_of(target)) is None or landing.dropped:
        raise NotMerged(
            f"The base does not hold task #{target.id}, so there is nothing to revert.",
            Hint("See {}.", action("tasks.why", id=target.id)),
        )
    merge = group_merge_of(target) if target.pipeline == "code-group" else None
    if merge is not None and merge.merged_sha == target.merged_sha:
        raise Conflict(
            f"Task #{target.id} landed in one commit with its group.",
            Hint("Take the whole group out with {}.", action("tasks.revert", id=merge.id)),
        )
    if earlier := TaskRow.first(TaskRow.about_id == target.id, TaskRow.type == "merge"):
        raise Conflict(
            f"Task #{target.id} already has a revert, #{earlier.id}.",
            Hint("See {}.", action("tasks.why", id=earlier.id)),
        )
    return target
