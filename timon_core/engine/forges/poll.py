"""One poll of a forge: its issues, then the pull requests that are due, then status comments."""

import contextlib
from collections.abc import Iterator
from datetime import timedelta

from timon_core.engine.delivery.held_merges import reword
from timon_core.engine.forges import issues, pull_sync
from timon_core.engine.forges.poll_context import PollContext
from timon_core.rules.errors import StorageFailed, TimonError
from timon_core.rules.forges import issues as issue_rules
from timon_core.rules.forges import pulls as rules
from timon_core.rules.forges.failures import ForgeFailed, ForgeRefused, ServerError
from timon_core.store.board.tasks import TaskRow
from timon_core.store.delivery.queue_entries import entry_of
from timon_core.store.forges.pulls import PullRow, live_pulls, offered_merge, waiting_merge
from timon_core.store.team.projects import paused

_SERVER_ERRORS = 3  # In one poll. From then on the forge counts as down.


class Poll:
    """What the forge refuses of one issue or pull request does not hold up the others."""

    def __init__(self, context: PollContext) -> None:
        self._context = context
        self._refusals: list[TimonError] = []
        self._server_errors = 0

    def run(self) -> TimonError | None:
        context, project = self._context, self._context.project
        try:
            self._read_issues()
        except ForgeRefused as refusal:
            self._refusals.append(refusal)
        with context.session.reading():
            rows = live_pulls(project.id)
        stamps = context.forge.open_pulls() if rows else {}
        for row in rows:
            self._attend(row.id, stamps.get(row.number or 0))
        with context.session.reading():
            followed = issues.followed(project)
        for issue, task in followed:
            with self._alone():
                issues.report(context, issue, task)
        return next(iter(self._refusals), None)

    @contextlib.contextmanager
    def _alone(self) -> Iterator[None]:
        try:
            yield
        except ServerError as error:
            self._server_errors += 1
            if error.seconds or self._server_errors >= _SERVER_ERRORS:
                raise
            self._refusals.append(error)
        except (ForgeFailed, StorageFailed):
            raise
        except TimonError as refusal:
            self._refusals.append(refusal)

    def _read_issues(self) -> None:
        context, label = self._context, self._context.project.issue_label
        labelled = context.forge.labelled(label) if label else []
        listed = {issue.number for issue in labelled}
        with context.session.reading():
            followed = issues.followed(context.project)
        for row, task in followed:
            if task and not (row.number in listed or row.withdrawn or issue_rules.is_over(task)):
                with self._alone():
                    issues.let_go_if_withdrawn(context, row, task)
        for issue in issues.to_consider(context, labelled):
            with self._alone():
                issues.consider(context, issue)

    def _attend(self, id: int, stamp: str | None) -> None:
        context = self._context
        with context.session.reading() as tx:
            row = PullRow.by_id(id)
            seen = f"{stamp} {chain_of(row)}"
        is_new = seen != row.stamp
        is_time = not (row.look_at and timedelta() < row.look_at - tx.now <= rules.LONGEST_GAP)
        if not (context.thorough or is_new or is_time):
            return
        earlier = len(self._refusals)
        with self._alone():
            pull_sync.attend(context, row)
        with context.session.writing() as tx:
            merge, refusal = waiting_merge(row), next(iter(self._refusals[earlier:]), None)
            may_pass = isinstance(refusal, ServerError)
            if merge and refusal:  # Then it is this chain's wait, not the forge's.
                self._refusals.pop()
                cause = refusal.message, refusal.hint
                reword(tx, merge, rules.failed(merge.head_id, *cause, needs_person=not may_pass))
            if may_pass:
                row.change(look_at=None)
                return
            is_busy = merge is not None and entry_of(merge.id).hold_kind == "forge_busy"
            changed_at = tx.now if is_new else row.changed_at
            look_at = tx.now + rules.gap(abs(tx.now - changed_at), is_busy=is_busy)
            row.change(stamp=seen, changed_at=changed_at, look_at=look_at)


def chain_of(row: PullRow) -> str:
    """It changes when the chain does something that its pull request should follow."""
    head = TaskRow.find("status", "merged_sha", "series", id=[row.task_id])
    pause = paused().holding(row.project_id, head.series if head else None)
    ended = head is None or head.status == "CANCELLED", head and head.merged_sha
    withdrawn = bool(row.enqueued and not offered_merge(row))
    return f"{row.id} {row.asked} {ended} {pause and pause.reason} {withdrawn}"
