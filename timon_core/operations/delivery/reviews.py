"""Reading a chain's work, and commenting on it."""

from contextlib import suppress
from typing import Any, cast

import attrs

from timon_core.foundation.operation import staged, write
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import Transaction
from timon_core.operations.board import task_fields, task_status
from timon_core.operations.board.live_work import LiveWork
from timon_core.operations.board.why import explain
from timon_core.operations.delivery import comments
from timon_core.operations.delivery.diff_range import ShownWork, shown_work
from timon_core.operations.team.vault_values import vault_scrubber
from timon_core.rules.actions import Hint, action
from timon_core.rules.board import agent_task_limits
from timon_core.rules.board.tasks import Task
from timon_core.rules.board.usage import Used
from timon_core.rules.delivery import comments as rules
from timon_core.rules.delivery.comments import Comment, CommentText, FilePath, LineNumber
from timon_core.rules.delivery.reviews import LastCheck, Review, RoundReport, Seen
from timon_core.rules.errors import Conflict, InvalidInput, NotFound
from timon_core.rules.missions.earlier_work import report_of
from timon_core.rules.team.redaction import Scrubber
from timon_core.rules.values import Id, Reason, Sha, clip
from timon_core.store.board.task_records import task_record, task_records
from timon_core.store.board.tasks import TaskRow, of_task, task_numbered
from timon_core.store.board.usage import used_by_chain, used_by_tasks
from timon_core.store.delivery.check_runs import CheckRunRow, checks_of
from timon_core.store.delivery.comments import LookRow, comment_numbered, comments_of, last_look


class Reviews(Area):
    """What people and agents say about a chain's work."""

    @staged("kanban:read", project=of_task)
    def get(self, id: Id) -> Review:
        """Show what stands beside a task's diff: its brief, reports, comments, check and cost.

        Args:
            id: The id of any task of the chain.
        """
        work = self._work(id)
        with self._session.reading() as tx:
            head = task_numbered(id).head()
            running = self._session.home.engine_is_running()
            review = Review(
                task=task_record(head),
                why=explain(LiveWork(tx), head, engine_running=running),
                commit=work.after if work else None,
                last_seen=last_look(head.id, tx.caller.account_id, work.after) if work else None,
                reports=_reports(head),
                check=_last_check(head, work.scrub if work else vault_scrubber(self._session)),
                used=used_by_tasks([head]).get(head.id, Used())
                if head.attempt_of
                else used_by_chain(head.id),
                comments=tuple(comments_of(head.id)),
            )
        return attrs.evolve(review, comments=work.placed(review.comments)) if work else review

    @staged("kanban:change", project=of_task)
    def comment(
        self,
        id: Id,
        *,
        text: CommentText,
        file: FilePath | None = None,
        line: LineNumber | None = None,
        commit: Sha | None = None,
        reply_to: Id | None = None,
    ) -> Comment:
        """Comment on a task's work, or reply. A send-back takes the open comments to the coder.

        Args:
            id: The id of any task of the chain.
            text: What you say.
            file: Its path in the repository.
            line: Its number there.
            commit: Where the line has that number. By default, in the work as it stands.
            reply_to: The comment that you answer.
        """
        rules.check_place(file, line, reply_to)
        with self._session.reading() as tx:
            _commentable(tx, id)
        work = shown_work(self._session, id) if file or commit else self._work(id)
        place: dict[str, object] = {"commit": work.after} if work else {}
        if work and file:
            place = work.place(file, line, commit)
        with self._session.writing() as tx:
            head = _commentable(tx, id)
            parent = comment_numbered(head.id, reply_to) if reply_to else None
            row = comments.add(tx, head, text, **{"parent_id": parent.id} if parent else place)
            if parent and not tx.caller.is_mission:  # Their reply has yet to reach the coder.
                parent.change(sent_to=None, resolved=False)
        return self._one(head.id, (parent or row).id, work)

    @staged("kanban:change", project=of_task, people_only=True)
    def resolve(self, id: Id, *, comment: Id) -> Comment:
        """Close a comment, so that no coder is sent it. A reply opens it again.

        Args:
            id: The id of any task of the chain.
            comment: The comment's id.
        """
        with self._session.writing() as tx:
            head = task_numbered(id).head()
            (row := comment_numbered(head.id, comment)).change(resolved=True)
            news = f"has comment {row.id} resolved by {tx.caller.name}"
            task_status.announce(tx, head, "task.commented", news, comment_id=row.id)
        return self._one(head.id, row.id, self._work(id))

    @staged("kanban:read", project=of_task, people_only=True)
    def seen(self, id: Id, *, commit: Sha) -> Seen:
        """Note that you have read a commit, so that a later diff can show only what is new.

        Args:
            id: The id of any task of the chain.
            commit: The `after` of the diff that you have read.
        """
        work = shown_work(self._session, id)
        commit = work.own(commit)
        with self._session.writing() as tx:
            key = {"task_id": work.head_id, "account_id": tx.caller.account_id}
            if (row := LookRow.find(**key)) is None:
                LookRow.create(**key, latest=commit)
            elif row.latest != commit:
                row.change(latest=commit, earlier=row.latest)
        return Seen(task_id=work.head_id, commit=commit)

    @write("kanban:change", project=of_task)
    def follow_up(self, id: Id, *, comment: Reason | None = None) -> Task:
        """Make a new task of the open comments on work that has landed.

        Args:
            id: The id of any task of the chain.
            comment: What to change, beside what the comments say.
        """
        tx = self._tx
        head = _commentable(tx, id)
        if head.merged_sha is None:
            raise Conflict(
                f"The work of task #{head.id} is not recorded as landed.",
                Hint(
                    "Run {}. If it has just landed, first let an engine see that: "
                    "`timon run --once`.",
                    action("rounds.send_back", id=head.id),
                ),
            )
        if comment:
            comments.add_once(tx, head, comment)
        if not (unsent := comments.unsent(head.id)):
            raise InvalidInput(
                f"Task #{head.id} has no open comment.", "Say what to change with --comment TEXT."
            )
        brief = f"Task #{head.id} has landed as {head.merged_sha}. Deal with these comments on it."
        fields = {
            "title": f"Follow up: {head.title}"[:500],
            "description": f"{brief}\n\n{rules.listed(unsent)}",
            "priority": head.priority,
            "approval": head.approval,
        }
        task = task_fields.create(tx, "code", task_record(head).project, None, [head.id], fields)
        comments.mark_sent(unsent, task)
        return task_record(task)

    def _work(self, id: int) -> ShownWork | None:
        with suppress(NotFound, Conflict):
            return shown_work(self._session, id)
        return None

    def _one(self, head_id: int, id: int, work: ShownWork | None) -> Comment:
        with self._session.reading():
            found = [each for each in comments_of(head_id) if each.id == id]
        return (work.placed(found) if work else found)[0]


def _commentable(tx: Transaction, id: int) -> TaskRow:
    """An agent comments on the chain that it works in, and on those that it has created."""
    head = task_numbered(id).head()
    if not any(task.id == tx.caller.task_id for task in head.steps()):
        agent_task_limits.check_owned(tx.caller, head.id, head.launched_by, "comment on")
    return head


def _reports(head: TaskRow) -> tuple[RoundReport, ...]:
    return tuple(
        RoundReport(
            task_id=task.id,
            author=task.run_by,
            verdict=task.verdict,
            commit=task.commit,
            at=task.updated_at,
            text=report_of(task),
        )
        for task in task_records([head, *head.steps()])
        if task.verdict or report_of(task)
    )


def _last_check(head: TaskRow, scrub: Scrubber) -> LastCheck | None:
    if not (runs := checks_of(head.id)):
        return None
    run = CheckRunRow.by_id(runs[-1].id)
    since = [step for step in head.steps() if step.repairs and step.created_at >= run.started_at]
    return LastCheck(
        outcome=cast(Any, run.outcome),
        current=not since and (head.status == "DONE" or head.type == "merge"),
        at=run.started_at,
        seconds=run.seconds,
        output="" if run.outcome == "passed" else clip(scrub(run.output), 10_000),
    )
