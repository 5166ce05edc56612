"""Asking for another round of work."""

from timon_core.foundation.operation import staged
from timon_core.foundation.session import Area
from timon_core.host.delivery.remote_base import SharedRepository
from timon_core.operations.board import task_status
from timon_core.operations.delivery import chains
from timon_core.operations.team.repositories import repository_of
from timon_core.rules.actions import Hint, action
from timon_core.rules.board.readiness import headline
from timon_core.rules.board.tasks import Task, check_not_landed
from timon_core.rules.delivery import remotes
from timon_core.rules.delivery.chains import branch_of
from timon_core.rules.errors import Conflict
from timon_core.rules.values import Id, Reason
from timon_core.store.board.task_records import task_record
from timon_core.store.board.tasks import TaskRow, current_step, of_task, task_numbered
from timon_core.store.delivery.queue_entries import entry_of


class Rounds(Area):
    """A round is a turn at coding, with its review and its check."""

    @staged("kanban:change", project=of_task, people_only=True)
    def send_back(self, id: Id, *, comment: Reason) -> Task:
        """Send work that waits to be merged back for another round. Gives the repair task.

        Args:
            id: The id of the code task, or of its merge.
            comment: What to change.
        """
        with self._session.reading():
            merge = _waiting_merge(id)
            repository = repository_of(self._session.home, merge.project())
        additions = None
        if isinstance(repository, SharedRepository):
            repository.fetch()
            theirs = repository.pushed_tip(branch_of(merge.head_id))
            if theirs and not repository.git.holds(str(merge.commit), theirs):
                additions = theirs
        with self._session.writing() as tx:
            head = _waiting_merge(id).head()
            head.change(rounds=0)  # The limit is on rounds that no person has asked for.
            task_status.announce(tx, head, "task.sent_back", f"is sent back: {headline(comment)}")
            chains.send_back(tx, head, remotes.comments(tx.caller.name, comment, additions))
            return task_record(head.steps()[-1])


def _waiting_merge(id: int) -> TaskRow:
    head = task_numbered(id).head()
    check_not_landed(id, head.merged_sha)
    merge = head.merge()
    step = current_step(head.steps()) or merge
    if not (merge and merge.commit and step == merge) or chains.lands_itself(head):
        raise Conflict(
            f"Task #{head.id} has no work that is waiting to be merged.",
            Hint("See {}.", action("tasks.why", id=head.id)),
        )
    if merge.status not in ("PENDING", "BLOCKED") and not _is_being_checked(merge):
        raise Conflict(
            f"The merge of task #{head.id} is under way.",
            f"Stop it with `timon task block {merge.id} --reason TEXT`, then send it back.",
        )
    return merge


def _is_being_checked(merge: TaskRow) -> bool:
    """Once it has passed, or where there is no check, the base may be moving to it."""
    entry, project = entry_of(merge.id), merge.project()
    return (
        entry.state in ("proving", "queued")
        and not entry.passed
        and bool(project and project.check)
    )
