"""Missions as their readers see them."""

from collections.abc import Sequence
from typing import Any, cast

from timon_core.foundation.callers import AccountRow
from timon_core.foundation.transaction import Transaction
from timon_core.operations.board.live_work import LiveWork
from timon_core.rules.access.permissions import Caller, require_project
from timon_core.rules.actions import Hint, action
from timon_core.rules.conversations import conversation_access
from timon_core.rules.conversations.conversations import Summary
from timon_core.rules.conversations.memory import check_remembers
from timon_core.rules.errors import Conflict, Forbidden
from timon_core.rules.missions.turns import Mission
from timon_core.rules.values import clip
from timon_core.store.board.tasks import TaskRow
from timon_core.store.board.usage import SpendRow, total_used
from timon_core.store.missions.missions import MissionRow, calling_mission, mission_numbered
from timon_core.store.missions.transcripts import RemarkRow, last_answer
from timon_core.store.team.agents import agent_names
from timon_core.store.team.projects import slugs, within


def readable(caller: Caller, id: int) -> MissionRow:
    """The mission of a task is its project's to read, and a conversation its account's."""
    mission = mission_numbered(id)
    require_project(caller, mission.project_id)
    if mission.task_id is None and not conversation_access.may_read(caller, mission.account_id):
        raise Forbidden(
            f"Mission {id} is a conversation of another account than {caller.name}.",
            Hint("See your own with {}.", action("missions.list")),
        )
    return mission


def steerable(caller: Caller, id: int) -> MissionRow:
    mission = readable(caller, id)
    conversation_access.check_steering(caller, id, mission.account_id, mission.ancestors())
    return mission


def own_conversation(caller: Caller, id: int) -> MissionRow:
    if (mission := steerable(caller, id)).task_id:
        raise Conflict(
            f"Mission {id} is no conversation, but an attempt at task #{mission.task_id}.",
            Hint("See {}.", action("tasks.why", id=mission.task_id)),
        )
    return mission


def visible(caller: Caller, project: str | None = None, *, own: bool = False) -> list[Any]:
    """`readable`, as conditions on `MissionRow`."""
    wanted = within(caller, MissionRow.project_id, project)
    if own or not conversation_access.reads_all(caller):
        wanted += [MissionRow.task_id.is_null(False) | (MissionRow.account_id == caller.account_id)]
    return wanted


def remembered(caller: Caller, project: str | None = None) -> list[Any]:
    """`visible`, narrowed for an agent to what its memory scope covers."""
    wanted = visible(caller, project)
    if own := calling_mission(caller):
        agent = own.agent()
        check_remembers(agent.name, agent.memory_scope)
        within_scope = {
            "session": MissionRow.id == own.id,
            "agent": MissionRow.agent_id == agent.id,
        }
        wanted += [within_scope[agent.memory_scope]] if agent.memory_scope != "global" else []
    return wanted


def mission_records(tx: Transaction, rows: Sequence[MissionRow]) -> list[Mission]:
    agents = agent_names(row.agent_id for row in rows)
    projects = slugs(row.project_id for row in rows)
    accounts = AccountRow.where(AccountRow.id.in_({row.account_id for row in rows}))
    users = {account.id: account.name for account in accounts}
    due = any(not (row.task_id or row.ended_at or row.in_turn) for row in rows)
    waits = LiveWork(tx).conversation_waits if due else {}
    return [
        Mission(
            id=row.id,
            title=row.title,
            task_id=row.task_id,
            parent_id=row.parent_id,
            project=projects.get(row.project_id),
            user=users[row.account_id],
            agent=agents[row.agent_id],
            driven=row.driven,
            backend=row.backend,
            model=row.model,
            permission_mode=row.permission_mode,
            turns=row.turn,
            waiting=f"{wait.reason} {wait.hint}" if (wait := waits.get(row.id)) else None,
            actions=wait.actions if wait else (),
            outcome=cast(Any, row.outcome),
            error=row.error,
            refused=tuple(row.refused),
            started_at=row.started_at,
            ended_at=row.ended_at,
        )
        for row in rows
    ]


def mission_record(tx: Transaction, row: MissionRow) -> Mission:
    return mission_records(tx, [row])[0]


def summary(tx: Transaction, row: MissionRow) -> Summary:
    said = RemarkRow.select().where(RemarkRow.mission_id == row.id).order_by(RemarkRow.id)
    asked = "".join(each.text for each in said.limit(1))
    answer = last_answer(row.id)
    return Summary(
        mission=mission_record(tx, row),
        asked=clip(asked or row.title, 2000),
        answer=clip(answer.text, 4000) if answer else None,
        task_ids=tuple(each.id for each in TaskRow.where(TaskRow.launched_by == row.id)),
        mission_ids=tuple(each.id for each in MissionRow.where(MissionRow.parent_id == row.id)),
        used=total_used(SpendRow.mission_id == row.id),
    )
