"""Recording that an entry's work is in the base, whoever has put it there."""

from collections.abc import Sequence

from timon_core.engine.step import Step
from timon_core.foundation.session import Session
from timon_core.foundation.transaction import Transaction
from timon_core.host.delivery.git.repository import Repository
from timon_core.host.delivery.landed_work import bringer, carries, find_squash, is_undone, span_of
from timon_core.operations.board import task_status
from timon_core.operations.board.landing import close_merge, record_landing
from timon_core.rules.delivery import landings
from timon_core.rules.delivery.branch_names import candidate_ref
from timon_core.rules.delivery.landings import Arrival
from timon_core.store.board.tasks import TaskRow
from timon_core.store.delivery.check_runs import note_gate
from timon_core.store.delivery.merge_queue import Queued
from timon_core.store.delivery.queue_entries import EntryRow, entry_of
from timon_core.store.delivery.worktrees import branch_of
from timon_core.store.missions.missions import live_mission


def record(tx: Transaction, merge: TaskRow, arrival: Arrival, *, by_timon: bool) -> None:
    head = merge.head()
    if merge.pipeline == "code-self" and (live_mission(head.id) or head.follow_up):
        close_merge(tx, merge, arrival)
    else:
        record_landing(tx, merge, arrival, docs=by_timon)


def built_entries() -> list[Queued]:
    """Also of merges that a person has stopped since: a move of the base is never cut short."""
    built = [row for row in EntryRow.having(state="queued") if row.candidate]
    return [(TaskRow.by_id(row.task_id), row) for row in built]


def arrived(repository: Repository, built: Sequence[Queued]) -> list[Queued]:
    """Those whose candidate the base holds, in the order of their commits."""
    if not built:
        return []
    candidates = [str(row.candidate) for _, row in built]
    walk = ("rev-list", "--ignore-missing", *candidates, "--not")
    outside = set(repository.git(*walk, *repository.base_refs()).split())
    inside = [pair for pair in built if pair[1].candidate not in outside]
    inside = [pair for pair in inside if repository.git.commit(str(pair[1].candidate))]
    below = {row.candidate: row.onto for _, row in inside}

    def depth(commit: str | None) -> int:
        return 1 + depth(below[commit]) if commit in below else 0

    return sorted(inside, key=lambda pair: depth(pair[1].candidate))


def record_arrived(session: Session, repository: Repository, there: Sequence[Queued]) -> None:
    for merge, _ in there:
        repository.git("update-ref", "-d", candidate_ref(merge.head_id))
    with session.writing() as tx:
        for merge, seen in there:
            entry = EntryRow.find(task_id=merge.id, state="queued", candidate=seen.candidate)
            if entry and entry.onto and entry.candidate:
                span = entry.onto, entry.candidate
                arrival = Arrival(entry.candidate, checked=entry.passed, span=span)
                record(tx, TaskRow.by_id(merge.id), arrival, by_timon=True)
                if entry.passed and merge.project_id:
                    note_gate(merge.project_id, red=False)


def merged_by_hand(step: Step, repository: Repository, commit: str) -> bool:
    """Says whether the merge is over, or waits for a person to say so."""
    with step.reading() as (_, merge):
        entry, branch = entry_of(merge.id), branch_of(merge.head_id)
    if repository.in_base(commit):
        sha = bringer(repository, commit)
        certain = carries(repository, sha, commit)
    elif squash := find_squash(repository, commit):
        sha, certain = squash
        if entry.doubted and not certain:
            return False
    else:
        return False
    span = span_of(repository, branch, squash=sha) if certain else None
    certain = certain and not is_undone(repository, span, repository.base_tip())
    with step.writing() as (tx, merge):
        if certain:
            record(tx, merge, Arrival(sha, span=span), by_timon=False)
        else:
            entry.change(doubted=True)
            task_status.block(tx, merge, landings.doubt(merge.head_id, repository.base, sha))
    return True
