"""Where the open chains stand, for the lists that put what needs a person first."""

from typing import Any, NamedTuple

import attrs

from timon_core.operations.board.live_work import LiveWork
from timon_core.operations.board.why import explain
from timon_core.rules.board.wait_reasons import Why
from timon_core.store.board.tasks import IS_OPEN, POSITION, TaskRow
from timon_core.store.team.projects import within

# Of each status, so that no long backlog hides an approval, which is a head in DONE.
_MOST = 100


class OpenChains(NamedTuple):
    heads: list[TaskRow]
    whys: list[Why]
    unlisted: int


def open_chains(
    live_work: LiveWork, *, engine_running: bool, project: str | None = None
) -> OpenChains:
    visible = within(live_work.caller, TaskRow.project_id, project)
    is_head = TaskRow.chain_id.is_null() & TaskRow.attempt_of.is_null()
    every: Any = TaskRow.select().where(IS_OPEN, is_head, *visible)
    heads = [
        head
        for status in ("BLOCKED", "DONE", "IN_PROGRESS", "PENDING")
        for head in TaskRow.fetch(
            every.where(TaskRow.status == status).order_by(POSITION).limit(_MOST)
        )
    ]
    whys = [_why(live_work, head, engine_running) for head in heads]
    return OpenChains(heads, whys, every.count() - len(heads))


def _why(live_work: LiveWork, head: TaskRow, running: bool) -> Why:
    """A code-self agent is still at work while its merge waits for a person."""
    if head.pipeline == "code-self" and head.status == "IN_PROGRESS" and (merge := head.merge()):
        held = explain(live_work, merge, engine_running=running)
        if held.needs_person:
            return attrs.evolve(held, task_id=head.id, title=head.title)
    return explain(live_work, head, engine_running=running)
