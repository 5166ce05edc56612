"""Bringing a chain and its pull request into step, in whichever state each of them is."""

import contextlib

from timon_core.engine.delivery.holds import reword
from timon_core.engine.delivery.publishing import arrival_of, find_merge
from timon_core.engine.forges import opening, reviews
from timon_core.engine.forges.look import Look
from timon_core.engine.forges.open_pulls import OpenPull
from timon_core.engine.step import Overtaken
from timon_core.host.delivery.landed_work import bringer, carries, grew_from
from timon_core.operations.board import halts
from timon_core.operations.board.landing import record_landing
from timon_core.rules.forges import pulls, texts
from timon_core.rules.forges.records import PullRequest
from timon_core.store.board.tasks import TaskRow
from timon_core.store.delivery.queue_entries import entry_of
from timon_core.store.forges.pulls import PullRow, offered_merge, waiting_merge


def attend(look: Look, row: PullRow) -> None:
    with look.session.reading():
        head, merge = TaskRow.find(id=[row.task_id]), waiting_merge(row)
    is_wanted = head is not None and head.status != "CANCELLED"
    if row.number is None:
        found = opening.find(look, row)
        found = found or (opening.open_new(look, row, head) if head and merge else None)
        if found is None:
            if not is_wanted or (head and head.merged_sha):
                _end(look, row, "closed")
            return
        opening.record(look, row, found)
    pull = look.forge.pull(row.number or 0)
    if pull.state == "open" and head and is_wanted:
        if row.withdrawn:  # It was restarted before Timon had closed it.
            with look.session.writing():
                row.change(withdrawn=False)
        with contextlib.suppress(Overtaken):
            if merge and OpenPull(look, row, merge, pull).attend():
                pull = look.forge.pull(pull.number)
        _leave_queue_if_stopped(look, row, pull)
    elif pull.state == "open":
        _close(look, row, pull)
    if pull.state != "open":
        _follow_ending(look, row, pull)


def _leave_queue_if_stopped(look: Look, row: PullRow, pull: PullRequest) -> None:
    with look.session.reading():
        if not row.enqueued or offered_merge(row):
            return
    look.forge.leave_queue(pull)
    with look.session.writing():
        row.change(enqueued=False)


def _close(look: Look, row: PullRow, pull: PullRequest) -> None:
    if not texts.find_marked(look.forge.notes(pull.number), "cancelled", look.user):
        text = texts.marked("cancelled", "Its task in Timon was cancelled. The branch is kept.")
        look.forge.answer(pull.number, None, text)
    with look.session.writing():
        if TaskRow.find("id", id=[row.task_id], closed_order=None):  # It has been restarted.
            return
        row.change(withdrawn=True)
    look.forge.close_pull(pull.number)
    _end(look, row, "closed")


def _end(look: Look, row: PullRow, state: str) -> None:
    """A chain that has been published again meanwhile gets a new one."""
    with look.session.writing():
        row.change(state=state, ci=None)
        if state == "closed" and waiting_merge(now := PullRow.by_id(row.id)):
            now.start_over()


def _follow_ending(look: Look, row: PullRow, pull: PullRequest) -> None:
    """The forge's word is not enough: work has landed when the fetched base holds it."""
    look.fetch(again=True)
    sha = pull.merged_sha and look.repository.git.commit(pull.merged_sha)
    is_in_base = bool(pull.state == "merged" and sha and look.repository.in_base(sha))
    arrived = _arrival(look, row, pull, sha if is_in_base else None)
    if arrived and row.owed:
        missed = not carries(look.repository, arrived[0], row.commit)
        reviews.answer(look, row, pull, look.forge.notes(pull.number), missed=missed)
    with look.session.reading():
        head = TaskRow.find(id=[row.task_id], merged_sha=None)
        merge = head.merge() if head else None
        entry = entry_of(merge.id) if merge else None
    arrival = arrival_of(look.repository, entry, *arrived) if arrived and entry else None
    with look.session.writing() as tx:
        head = TaskRow.find(id=[row.task_id], merged_sha=None)
        if head and arrival:
            record_landing(tx, head, arrival, docs=True)
        elif head and head.status != "CANCELLED":
            if pull.state == "merged":
                if merge := waiting_merge(row):
                    cause = pulls.merged_without_it if is_in_base else pulls.merged_elsewhere
                    reword(tx, merge, cause(head.id, pull, look.repository.base))
                return
            if not row.withdrawn:
                halts.cancel(tx, head, f"as its pull request was closed: {pull.link}")
        _end(look, row, pull.state)


def _arrival(
    look: Look, row: PullRow, pull: PullRequest, sha: str | None
) -> tuple[str, str] | None:
    """The commit that brought it, and the tip that went in. People may merge by hand, and close.

    `sha` is the forge's merge, if the base has that.
    """
    repository = look.repository
    merged = find_merge(repository, row.branch, row.commit)
    if merged and merged[0].certain:
        return merged[0].sha, merged[1]
    if not sha:
        return None
    tip = repository.fetch_commit(pull.head)  # The merge may have deleted the branch.
    if not grew_from(repository, tip or sha, row.commit, f"{sha}^"):
        return None
    return bringer(repository, sha), tip or row.commit
