"""Bringing a chain and its pull request into step, in whichever state each of them is."""

import contextlib

from timon_core.engine.delivery.held_merges import reword
from timon_core.engine.delivery.manual_landing import arrival_of, find_merge
from timon_core.engine.forges import pull_comments, pull_creation
from timon_core.engine.forges.poll_context import PollContext
from timon_core.engine.forges.waiting_pulls import OpenPull
from timon_core.engine.step import Overtaken
from timon_core.host.delivery.landed_work import bringer, carries, grew_from
from timon_core.operations.board import halts
from timon_core.operations.board.landing import record_landing
from timon_core.rules.forges import pulls, texts
from timon_core.rules.forges.records import PullRequest
from timon_core.store.board.tasks import TaskRow
from timon_core.store.delivery.queue_entries import entry_of
from timon_core.store.forges.pulls import PullRow, offered_merge, waiting_merge


def attend(context: PollContext, row: PullRow) -> None:
    with context.session.reading():
        head, merge = TaskRow.find(id=[row.task_id]), waiting_merge(row)
    is_wanted = head is not None and head.status != "CANCELLED"
    if row.number is None:
        found = pull_creation.find(context, row)
        found = found or (pull_creation.open_new(context, row, head) if head and merge else None)
        if found is None:
            if not is_wanted or (head and head.merged_sha):
                _end(context, row, "closed")
            return
        pull_creation.record(context, row, found)
    pull = context.forge.pull(row.number or 0)
    if pull.state == "open" and head and is_wanted:
        if row.withdrawn:  # It was restarted before Timon had closed it.
            with context.session.writing():
                row.change(withdrawn=False)
        with contextlib.suppress(Overtaken):
            if merge and OpenPull(context, row, merge, pull).attend():
                pull = context.forge.pull(pull.number)
        _leave_queue_if_stopped(context, row, pull)
    elif pull.state == "open":
        _close(context, row, pull)
    if pull.state != "open":
        _follow_ending(context, row, pull)


def _leave_queue_if_stopped(context: PollContext, row: PullRow, pull: PullRequest) -> None:
    with context.session.reading():
        if not row.enqueued or offered_merge(row):
            return
    context.forge.leave_queue(pull)
    with context.session.writing():
        row.change(enqueued=False)


def _close(context: PollContext, row: PullRow, pull: PullRequest) -> None:
    if not texts.find_marked(context.forge.notes(pull.number), "cancelled", context.user):
        text = texts.marked("cancelled", "Its task in Timon was cancelled. The branch is kept.")
        context.forge.answer(pull.number, None, text)
    with context.session.writing():
        if TaskRow.find("id", id=[row.task_id], closed_order=None):  # It has been restarted.
            return
        row.change(withdrawn=True)
    context.forge.close_pull(pull.number)
    _end(context, row, "closed")


def _end(context: PollContext, row: PullRow, state: str) -> None:
    """A chain that has been published again meanwhile gets a new one."""
    with context.session.writing():
        row.change(state=state, ci=None)
        if state == "closed" and waiting_merge(now := PullRow.by_id(row.id)):
            now.start_over()


def _follow_ending(context: PollContext, row: PullRow, pull: PullRequest) -> None:
    """The forge's word is not enough: work has landed when the fetched base holds it."""
    context.fetch(again=True)
    sha = pull.merged_sha and context.repository.git.commit(pull.merged_sha)
    is_in_base = bool(pull.state == "merged" and sha and context.repository.in_base(sha))
    arrived = _arrival(context, row, pull, sha if is_in_base else None)
    if arrived and row.owed:
        missed = not carries(context.repository, arrived[0], row.commit)
        pull_comments.answer(context, row, pull, context.forge.notes(pull.number), missed=missed)
    with context.session.reading():
        head = TaskRow.find(id=[row.task_id], merged_sha=None)
        merge = head.merge() if head else None
        entry = entry_of(merge.id) if merge else None
    arrival = arrival_of(context.repository, entry, *arrived) if arrived and entry else None
    with context.session.writing() as tx:
        head = TaskRow.find(id=[row.task_id], merged_sha=None)
        if head and arrival:
            record_landing(tx, head, arrival, docs=True)
        elif head and head.status != "CANCELLED":
            if pull.state == "merged":
                if merge := waiting_merge(row):
                    cause = pulls.merged_without_it if is_in_base else pulls.merged_elsewhere
                    reword(tx, merge, cause(head.id, pull, context.repository.base))
                return
            if not row.withdrawn:
                halts.cancel(tx, head, f"as its pull request was closed: {pull.link}")
        _end(context, row, pull.state)


def _arrival(
    context: PollContext, row: PullRow, pull: PullRequest, sha: str | None
) -> tuple[str, str] | None:
    """The commit that brought it, and the tip that went in. People may merge by hand, and close.

    `sha` is the forge's merge, if the base has that.
    """
    repository = context.repository
    merged = find_merge(repository, row.branch, row.commit)
    if merged and merged[0].certain:
        return merged[0].sha, merged[1]
    if not sha:
        return None
    tip = repository.fetch_commit(pull.head)  # The merge may have deleted the branch.
    if not grew_from(repository, tip or sha, row.commit, f"{sha}^"):
        return None
    return bringer(repository, sha), tip or row.commit
