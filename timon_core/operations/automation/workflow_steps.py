"""Taking a run from node to node. Each move commits with its effect, so none happens twice."""

import logging
from collections.abc import Callable

from timon_core.foundation.callers import check_may_work
from timon_core.foundation.session import Session
from timon_core.foundation.transaction import Transaction
from timon_core.operations.automation.nodes import kind_of
from timon_core.operations.automation.nodes.kind import (
    Again,
    Finish,
    Leave,
    Move,
    Outside,
    Settings,
    Walk,
)
from timon_core.rules.automation import templates
from timon_core.rules.automation.workflows import graphs
from timon_core.rules.automation.workflows.runs import MOST_VISITS
from timon_core.rules.errors import StorageFailed, TimonError, some
from timon_core.rules.values import clip
from timon_core.store.automation.workflows import VisitRow, WorkflowRunRow


def walk_of(session: Session, tx: Transaction, visit: VisitRow) -> Walk:
    return Walk(session, tx, WorkflowRunRow.by_id(visit.run_id))


def look(walk: Walk, visit: VisitRow) -> Move:
    """What an active visit does next. It writes nothing."""

    def act() -> Move:
        check_may_work(walk.run.account_id, walk.run.project_id)
        return kind_of(visit.type).look(walk, visit, _settings(walk, visit))

    return guarded(act)


def enter(walk: Walk, visit: VisitRow) -> Move:
    def act() -> Move:
        check_may_work(walk.run.account_id, walk.run.project_id)
        with walk.session.writing():  # A refusal undoes what the node had begun.
            return kind_of(visit.type).enter(walk, visit, _settings(walk, visit))

    visit.change(state="active", started_at=walk.tx.now)
    walk.announce("workflow.moved", f"is at {visit.node_id}", node_id=visit.node_id)
    return guarded(act)


def guarded(act: Callable[[], Move]) -> Move:
    """Whatever goes wrong fails this one node, and with it the run if `failed` leads nowhere."""
    try:
        return act()
    except StorageFailed:
        raise
    except Exception as error:
        if not isinstance(error, TimonError):
            logging.getLogger("timon").exception("A workflow's node met an unexpected error.")
        return Leave("failed", note=str(error) or repr(error))


def make(walk: Walk, visit: VisitRow, move: Move) -> None:
    """Carry a move out, with all that follows from it at once."""
    assert not isinstance(move, Outside)
    if isinstance(move, Again):
        move.act()
    elif isinstance(move, Finish):
        visit.change(state=move.state, ended_at=walk.tx.now)
        finish(walk, move.state, move.reason)
    elif isinstance(move, Leave):
        _leave(walk, visit, move)
    while walk.run.ended_at is None and (free := _free_join(walk)):
        _leave(walk, *free)
    if walk.run.ended_at is None and not walk.live():
        finish(walk, "done", None)


def arrive(walk: Walk, node_id: str, source: str | None) -> None:
    type = walk.definition.node(node_id).type
    if type == "join" and source:
        for waiting in walk.live():
            if waiting.node_id == node_id and source not in waiting.sources:
                waiting.change(sources=[*waiting.sources, source])
                return
    VisitRow.create(
        run_id=walk.run.id,
        node_id=node_id,
        type=type,
        sources=[source] if source else [],
        started_at=walk.tx.now,
    )


def finish(walk: Walk, state: str, reason: str | None) -> None:
    now = walk.tx.now
    walk.run.change(state=state, reason=reason and clip(reason, 5000), ended_at=now)
    for visit in walk.live():
        if visit.state == "active":
            why = f"Run {walk.run.id} of the workflow {walk.slug} has ended without it."
            kind_of(visit.type).abandon(walk, visit, why)
        visit.change(state="cancelled", ended_at=now)
    news = {"done": "is done", "failed": "has failed", "cancelled": "is cancelled"}[state]
    walk.announce(f"workflow.{state}", f"{news}: {templates.one_line(reason)}" if reason else news)


def _leave(walk: Walk, visit: VisitRow, move: Leave) -> None:
    failure = move.port == "failed" or kind_of(visit.type).type.fails_by(move.port)
    visit.change(
        state="failed" if failure else "done",
        route=move.port,
        output=move.output,
        note=move.note and clip(move.note, 5000),
        ended_at=walk.tx.now,
    )
    news = f"leaves {visit.node_id} by {move.port}"
    walk.announce("workflow.moved", news, node_id=visit.node_id, route=move.port)
    targets = walk.definition.targets(visit.node_id, move.port)
    made = VisitRow.select().where(VisitRow.run_id == walk.run.id)
    if failure and not targets:
        finish(walk, "failed", f"Node {visit.node_id}: {move.note or move.port}")
    elif made.count() + len(targets) > MOST_VISITS:
        reason = f"It has come to {MOST_VISITS:,} nodes, which is the limit."
        finish(walk, "failed", f"{reason} Give its loops fewer rounds, and join its branches.")
    else:
        for target in targets:
            arrive(walk, target, visit.node_id)


def _free_join(walk: Walk) -> tuple[VisitRow, Leave] | None:
    live = walk.live()
    at = {visit.node_id for visit in live}
    for join in (visit for visit in live if visit.type == "join" and visit.state == "active"):
        if route := graphs.join_route(walk.definition, join.node_id, join.sources, at):
            note = f"Only {some(join.sources)} came." if route == "partial" else None
            return join, Leave(route, join.sources, note)
    return None


def _settings(walk: Walk, visit: VisitRow) -> Settings:
    return kind_of(visit.type).type.settings_of(walk.definition.node(visit.node_id))
