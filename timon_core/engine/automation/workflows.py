"""Moving workflow runs on. While none is under way, a tick pays one look at an empty index."""

from collections.abc import Callable
from functools import partial

from timon_core.engine.threads import Threads
from timon_core.foundation.session import Session
from timon_core.operations.automation import workflow_steps
from timon_core.operations.automation.nodes.kind import Leave, Outside
from timon_core.store.automation.workflows import VisitRow, any_running, stirring

_REQUESTS_AT_ONCE = 2


def attend(session: Session, threads: Threads) -> bool:
    """Says whether any run has moved, or waits for an answer from outside."""
    # Taken before the snapshot, so that a request that ends in between is not taken for lost.
    out = {key for key in threads.busy() if isinstance(key, tuple) and key[0] == "visit"}
    with session.reading() as tx:
        ids = stirring(tx.now, or_blocked=True) if any_running() else []
    moved = False
    for id in (id for id in ids if ("visit", id) not in out):
        with session.reading() as tx:
            visit = VisitRow.first(VisitRow.id == id, VisitRow.ended_at.is_null())
            if visit is None:
                continue
            move = visit.state == "queued" or workflow_steps.look(
                workflow_steps.walk_of(session, tx, visit), visit
            )
        if isinstance(move, Outside):
            if len(out) < _REQUESTS_AT_ONCE:
                out.add(("visit", id))
                threads.submit(("visit", id), partial(_go_outside, session, id, move.act))
        elif move:
            moved = True
            _advance(session, id)
    return moved or bool(out)


def _advance(session: Session, id: int) -> None:
    """Asks afresh: a person may have moved the run since the snapshot."""
    with session.writing() as tx:
        if stirring(tx.now, or_blocked=True, only=id):
            visit = VisitRow.by_id(id)
            walk = workflow_steps.walk_of(session, tx, visit)
            step = workflow_steps.enter if visit.state == "queued" else workflow_steps.look
            if not isinstance(move := step(walk, visit), Outside):
                workflow_steps.make(walk, visit, move)


def _go_outside(session: Session, id: int, act: Callable[[], Leave]) -> None:
    """The attempt is counted first, so that the next engine knows of it."""
    live = VisitRow.id == id, VisitRow.ended_at.is_null()
    with session.writing():
        if not VisitRow.update(attempts=VisitRow.attempts + 1).where(*live).execute():
            return
    move = workflow_steps.guarded(act)
    with session.writing() as tx:
        if visit := VisitRow.first(*live):
            walk = workflow_steps.walk_of(session, tx, visit)
            walk.run.change(untrusted=True)
            workflow_steps.make(walk, visit, move)
