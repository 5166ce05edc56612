"""Stepping into a chain: asking for another round, doing one by hand, or ending it."""

from timon_core.foundation.operation import staged, write
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import Transaction
from timon_core.host.delivery.remote_base import SharedRepository
from timon_core.operations.board import halts, task_deletion
from timon_core.operations.board.chain_stop import finish_stopping, stop_void_runs
from timon_core.operations.board.landing_race import ahead_of_landing
from timon_core.operations.board.task_fields import check_not_its_own
from timon_core.operations.board.tasks import Tasks
from timon_core.operations.delivery import attempt_picking, comments, send_backs, take_over
from timon_core.operations.delivery.worktree_lifecycle import clean_up
from timon_core.operations.team.repositories import repository_of
from timon_core.rules.board import agent_task_limits
from timon_core.rules.board.attempts import AttemptNumber
from timon_core.rules.board.halts import TakenOver, too_late
from timon_core.rules.board.tasks import Deleted, Task
from timon_core.rules.values import Id, Reason, Sha
from timon_core.store.board.attempts import works_of
from timon_core.store.board.task_records import task_record
from timon_core.store.board.tasks import TaskRow, of_task, task_numbered
from timon_core.store.forges.pulls import published_branch


class Rounds(Area):
    """A round is a turn at coding, with its review and its check."""

    @staged("kanban:change", project=of_task)
    def send_back(self, id: Id, *, comment: Reason | None = None) -> Task:
        """Send work back to its coder with the open comments, at any stage until it has landed.

        Gives the task in which the coder deals with them.

        Args:
            id: The id of any task of the chain.
            comment: What to change, beside what the comments say.
        """
        with self._session.reading() as tx:
            _own(tx, id, "send back")
        additions = self._pushed_by_others(id)
        with ahead_of_landing(self._session, id) as (tx, landed):
            head = task_numbered(id).head()
            if comment:
                comments.add_once(tx, head, comment)
            unsent = len(comments.unsent(head.id))
            task = None if landed else send_backs.send_back(tx, head, additions)
            record = task_record(task) if task else None
        if record is None:
            raise too_late(head.id, str(landed), unsent)
        stop_void_runs(self._session)
        return record

    @staged("kanban:change", project=of_task)
    def cancel(self, id: Id) -> Task:
        """Stop a chain for good at any stage. A ref keeps its work, from which a restart goes on.

        Args:
            id: The id of any task of the chain.
        """
        with ahead_of_landing(self._session, id) as (tx, landed):
            head = _own(tx, id, "cancel")
            if landed:
                raise too_late(head.id, landed)
            if head.status != "CANCELLED":
                halts.check_stoppable(head)
                halts.cancel(tx, head)
        self._wind_up(head, [head])
        with self._session.reading():
            return task_record(TaskRow.by_id(head.id))

    @staged("kanban:change", project=of_task, people_only=True)
    def discard(self, id: Id) -> Deleted:
        """Cancel a chain at any stage and delete it, with its files and logs. A ref keeps its work.

        Args:
            id: The id of any task of the chain.
        """
        with self._session.reading() as tx:
            head = task_numbered(id).head()
            task_deletion.check_own_record(head)
            task_deletion.check_unneeded(tx, head)
        if head.released or head.merged_sha:
            self._wind_up(head, [head])
        else:
            self.cancel(head.id)
        return Tasks(self._session).delete(head.id, chain=True)

    @staged("kanban:change", project=of_task, people_only=True)
    def take_over(self, id: Id) -> TakenOver:
        """Stop a chain's agents, and get its worktree and the command that resumes its coder.

        Args:
            id: The id of any task of the chain.
        """
        with ahead_of_landing(self._session, id) as (tx, landed):
            head = task_numbered(id).head()
            if landed:
                raise too_late(head.id, landed)
            task, is_new = take_over.take(tx, head)
        finish_stopping(self._session, head.id)
        return take_over.prepare(self._session, task, is_new=is_new)

    @write("kanban:change", project=of_task, people_only=True)
    def hand_back(self, id: Id, *, comment: Reason | None = None) -> Task:
        """Send what you did in a worktree that you took over on to its review and the gate.

        Args:
            id: The id of any task of the chain.
            comment: What you did, for the reviewer.
        """
        head = task_numbered(id).head()
        take_over.hand_back(self._tx, head, comment)
        return task_record(TaskRow.by_id(head.id))

    @staged("kanban:change", project=of_task, people_only=True)
    def pick(
        self,
        id: Id,
        *,
        attempt: AttemptNumber,
        commit: Sha | None = None,
        comment: Reason | None = None,
    ) -> Task:
        """Approve one of a task's attempts, and end the others. One that failed is repaired first.

        Args:
            id: The id of the task that has the attempts.
            attempt: Its number.
            commit: The commit of it that you have read. If it has another by now, none is picked.
            comment: Your reasons.
        """
        with self._session.writing() as tx:
            head = TaskRow.by_id(task_numbered(id).budget_id)
            attempt_picking.follow_person(tx, head, attempt, commit, comment)
        self._wind_up(head, [])
        with self._session.reading():
            return task_record(TaskRow.by_id(head.id))

    def _wind_up(self, head: TaskRow, ended: list[TaskRow]) -> None:
        """The engine would do it too, but none may be running, and the caller is given the refs."""
        stop_void_runs(self._session)
        with self._session.reading():
            ended = [*works_of(head), *ended]
        for each in ended:
            finish_stopping(self._session, each.id)
            clean_up(self._session, each.id)

    def _pushed_by_others(self, id: int) -> str | None:
        with self._session.reading():
            head = task_numbered(id).head()
            merge, branch = head.merge(), published_branch(head.id)
            repository = merge and repository_of(self._session.home, head.project())
        if not (merge and merge.commit and isinstance(repository, SharedRepository)):
            return None
        repository.fetch()
        theirs = repository.pushed_tip(branch)
        return theirs if theirs and not repository.git.holds(merge.commit, theirs) else None


def _own(tx: Transaction, id: int, action: str) -> TaskRow:
    """An agent steps only into the chains that it has created."""
    head = task_numbered(id).head()
    check_not_its_own(tx, head)
    agent_task_limits.check_owned(tx.caller, head.id, head.launched_by, action)
    agent_task_limits.check_not_held(tx.caller, head.id, task_record(head).taken_by)
    return head
