"""A task's worktree, as people and agents ask about it."""

import time
from typing import Annotated

from timon_core.foundation.operation import staged
from timon_core.foundation.session import Area
from timon_core.host.delivery.git.diffs import on_top_of
from timon_core.operations.board.chain_stop import finish_stopping, still_running
from timon_core.operations.board.live_work import LiveWork
from timon_core.operations.delivery import landing_requests
from timon_core.operations.delivery.chains import lands_itself
from timon_core.operations.delivery.diff_range import (
    chain_in_worktree,
    existing_worktree,
    shown_work,
)
from timon_core.operations.delivery.relanding import land_again_if_dropped
from timon_core.operations.delivery.worktree_lifecycle import (
    close_worktree,
    open_worktree,
    sole_use,
    work_folder,
)
from timon_core.rules.actions import Hint, action
from timon_core.rules.board import agent_task_limits
from timon_core.rules.board import tasks as rules
from timon_core.rules.board.halts import is_over
from timon_core.rules.delivery.comments import FilePath
from timon_core.rules.delivery.diffs import MOST_FILES, Diff
from timon_core.rules.delivery.guards.flags import Meant
from timon_core.rules.delivery.landings import Landing
from timon_core.rules.delivery.worktrees import Worktree
from timon_core.rules.errors import Conflict, NotFound, some
from timon_core.rules.values import Between, CommitMessage, Id
from timon_core.store.board.tasks import of_task
from timon_core.store.delivery.comments import last_look
from timon_core.store.delivery.landings import what_is_spent
from timon_core.store.delivery.submissions import propose

_POLL = 0.1  # Seconds.


class Worktrees(Area):
    """The checkout and branch of a code or doc task, which its whole chain shares."""

    @staged("kanban:read", project=of_task)
    def info(self, id: Id) -> Worktree:
        """Show a task's branch, folder and uncommitted changes.

        Args:
            id: The task's id.
        """
        with self._session.reading():
            row = existing_worktree(chain_in_worktree(id))
        work = work_folder(self._session, row.task_id)
        return Worktree(
            task_id=row.task_id,
            branch=row.branch,
            base=work.repository.base,
            path=str(work.folder) if work.exists() else None,
            head=work.repository.git.find_tip(row.branch),
            changes=tuple(work.changes()),
            problem=row.problem,
        )

    @staged("kanban:read", project=of_task)
    def diff(self, id: Id, *, since_last_look: bool = False, file: FilePath | None = None) -> Diff:
        """Show what a task has landed, or else what waits to land, or what its branch holds.

        Args:
            id: The id of any task of the chain.
            since_last_look: Only what is new since the last other commit that you have read.
            file: Only this file, also if it is too large to be shown with the others.
        """
        work = shown_work(self._session, id)
        git, since = work.repository.git, None
        if since_last_look:
            with self._session.reading() as tx:
                since = last_look(work.head_id, tx.caller.account_id, work.after)
            since = since and git.commit(since)
        before = on_top_of(git, since, work.before) if since else work.before
        files = work.files(before, file)
        if file and not files:
            raise NotFound(
                f"Task #{work.head_id} does not change {file}.",
                Hint("Give a path as {} shows it.", action("worktrees.diff", id=id)),
            )
        return Diff(
            task_id=work.head_id,
            before=before,
            after=work.after,
            files=tuple(files[:MOST_FILES]),
            unlisted=len(files[MOST_FILES:]),
            since=since,
        )

    @staged("kanban:change", project=of_task)
    def create(self, id: Id) -> Worktree:
        """Make a task's worktree now. Without this, it is made when the task starts.

        Args:
            id: The task's id.
        """
        with self._session.reading() as tx:
            head = chain_in_worktree(id)
            agent_task_limits.check_owned(tx.caller, id, head.launched_by, "make a worktree for")
            rules.check_not_landed(id, head.merged_sha)
            if head.status == "CANCELLED":
                raise is_over(head.id, head.status)
        open_worktree(self._session, head.id)
        return self.info(id)

    @staged("kanban:change", project=of_task)
    def dispose(self, id: Id) -> Worktree:
        """Remove a task's folder and keep its branch. The next run gets a new folder on it.

        Args:
            id: The task's id.
        """
        with self._session.reading() as tx:
            head = chain_in_worktree(id)
            agent_task_limits.check_owned(tx.caller, id, head.launched_by, "remove the worktree of")
        finish_stopping(self._session, head.id)
        with sole_use(self._session, head.id):
            with self._session.reading() as tx:
                spent = existing_worktree(head).state in ("spent", "kept", "removed")
                with_branch, landed = what_is_spent(head) if spent else (False, None)
                for task in LiveWork(tx).tasks.values():
                    if task.head_id == head.id:
                        raise still_running(task)
            work = work_folder(self._session, head.id)
            if changes := work.changes():
                raise Conflict(
                    f"{work.folder} has uncommitted changes: {some(changes)}.",
                    "Commit or discard them first.",
                )
            close_worktree(self._session, head.id, with_branch=with_branch, landed=landed)
        return self.info(id)

    @staged("kanban:change", project=of_task)
    def land(
        self,
        id: Id,
        *,
        wait: Annotated[int, Between(0, 600)] = 45,
        commit_message: CommitMessage | None = None,
        meant: Meant = (),
    ) -> Landing:
        """Land a code-self task's branch, try a waiting merge again, or bring dropped work back.

        Asking again queues nothing twice, and says how the request stands.

        Args:
            id: The id of the code task, or of its merge.
            wait: The most seconds to wait for the result.
            commit_message: For a code-self task, the message of the commit that lands it.
            meant: For a code-self task, paths that a guard sent back and that are meant to land.
        """
        session, deadline = self._session, time.monotonic() + wait
        with session.reading() as tx:
            head = chain_in_worktree(id)
            agent_task_limits.check_owned(tx.caller, id, head.launched_by, "land")
            if offers := lands_itself(head):
                existing_worktree(head)
        if offers:
            with session.writing():
                afresh = propose(head, commit_message, meant)
            if known := landing_requests.offer_branch(session, head.id, afresh=afresh):
                return known
        elif head.merged_sha:
            land_again_if_dropped(session, head)
        landing_requests.ask_again(session, head.id)
        while True:
            landing = landing_requests.answer(session, head.id)
            in_time = time.monotonic() < deadline and session.home.engine_is_running()
            if landing.state != "queued" or not in_time:
                return landing
            time.sleep(_POLL)
