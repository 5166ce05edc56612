"""What came of each code task, read in four passes over the whole history."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from typing import Any

import peewee

from timon_core.foundation.queries import in_transaction
from timon_core.rules.board.report import known_cost
from timon_core.rules.board.scorecard import Coder, Result, ending_of
from timon_core.rules.board.usage import Used
from timon_core.store.board.attempts import AttemptRow
from timon_core.store.board.tasks import BUDGET_ID, TaskRow
from timon_core.store.board.usage import SpendRow, used_by
from timon_core.store.delivery.landings import LandingRow
from timon_core.store.missions.missions import MissionRow
from timon_core.store.team.agents import AgentRow

_RAN_TO_AN_END = ("completed", "failed")


def results(since: datetime | None, *conditions: Any) -> Iterator[Result]:
    """Of the code tasks that meet the conditions, were begun since then, and are at an end."""
    ended = _ended(*conditions)
    heads = {head[0]: head[1:] for head in _rows(_with_landings(ended))}
    used = {id: each for (id,), each in used_by([SpendRow.chain_id], SpendRow.chain_id.in_(ended))}
    names = {agent.id: agent.name for agent in AgentRow.having("name")}
    by_hand = defaultdict(set)
    for step, head in _rows(
        TaskRow.select(TaskRow.id, BUDGET_ID).where(
            TaskRow.by_hand == 1, TaskRow.attempt_of.is_null()
        )
    ):
        by_hand[head].add(step)
    for id, group in groupby(_rows(_coding_turns(ended)), itemgetter(0)):
        _, starts, steps, missions, outcomes, *who = zip(*group, strict=True)
        start = datetime.fromisoformat(starts[0])
        if since and start < since:
            continue
        coders = list(zip(*who, strict=True))
        backend, model, agent_id = coders[0]
        verified, dropped, reverted_by, landed_at = heads[id]
        end = landed_at and datetime.fromisoformat(landed_at)
        # A mission that was stopped, or that its backend turned away, is no try.
        tries = {m for m, how in zip(missions, outcomes, strict=True) if how in _RAN_TO_AN_END}
        yield Result(
            coder=Coder(backend, model, names[agent_id]),
            ending=ending_of(verified=verified, dropped=bool(dropped), reverted=bool(reverted_by)),
            rounds=len({id, *steps, *by_hand[id]}),
            tries=len(tries),
            handed_over=len(set(coders)) > 1 or bool(by_hand[id]),
            seconds=max((end - start).total_seconds(), 0) if end else None,
            cost_usd=known_cost(used.get(id, Used())),
            cost_estimated=id in used and used[id].cost_estimated,
        )


def _rows(query: Any) -> Any:
    """As SQLite gives them: peewee takes longer to convert a row than SQLite to find it."""
    return in_transaction().execute(query)


def _ended(*conditions: Any) -> Any:
    """A chain whose coder is stuck counts too, or giving up would cost a backend nothing."""
    step = TaskRow.alias()
    stuck = step.select(peewee.fn.coalesce(step.chain_id, step.id)).where(
        step.status == "BLOCKED", step.type == "code", step.blocked_by_person == 0
    )
    failed = AttemptRow.select(AttemptRow.work_id).where(AttemptRow.passed == 0)
    return TaskRow.select(TaskRow.id).where(
        TaskRow.attempt_of.is_null() | TaskRow.id.in_(failed),
        TaskRow.chain_id.is_null(),
        TaskRow.type == "code",
        TaskRow.lands == 1,
        TaskRow.closed_order.is_null(False) | TaskRow.id.in_(stuck),
        *conditions,
    )


def _with_landings(ended: Any) -> Any:
    merge = TaskRow.alias()
    # A revert touches the head, so for a head with no merge of its own the time is lost.
    own_time = peewee.Case(None, [(TaskRow.reverted_by.is_null(), TaskRow.updated_at)])
    landed_at = peewee.fn.coalesce(merge.updated_at, own_time)
    its_merge = (merge.chain_id == TaskRow.id) & (merge.type == "merge")
    its_landing = (LandingRow.task_id == TaskRow.id) & TaskRow.merged_sha.is_null(False)
    return (
        ended.select_extend(LandingRow.verified, LandingRow.dropped, TaskRow.reverted_by, landed_at)
        .join_from(TaskRow, LandingRow, peewee.JOIN.LEFT_OUTER, on=its_landing)
        .join_from(TaskRow, merge, peewee.JOIN.LEFT_OUTER, on=its_merge)
    )


def _coding_turns(ended: Any) -> Any:
    """Those of the head and its repairs, in order. Asking for a commit message is no repair.

    The attempt that was picked stands for its head, and each of the others for itself.
    """
    turn, step = SpendRow, TaskRow.alias()
    own = peewee.fn.coalesce(step.chain_id, step.id)
    head = peewee.Case(None, [(AttemptRow.picked == 0, own)], turn.chain_id)
    round = peewee.Case(None, [(step.chain_id.is_null(), head)], step.id)
    which = head, turn.at, round, turn.mission_id, MissionRow.outcome
    return (
        turn.select(*which, turn.backend, turn.model, turn.agent_id)
        .join_from(turn, step, on=step.id == turn.task_id)
        .join_from(turn, MissionRow, on=MissionRow.id == turn.mission_id)
        .join_from(turn, AttemptRow, peewee.JOIN.LEFT_OUTER, on=AttemptRow.work_id == own)
        .where(head.in_(ended), turn.counts == 1, step.type == "code")
        .where(step.chain_id.is_null() | step.about_id.is_null())
        .order_by(head, turn.id)
    )
