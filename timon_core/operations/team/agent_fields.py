"""Making, changing and retiring agents, whoever asks for it."""

import itertools
import os
from typing import Any

from timon_core.foundation.transaction import Transaction
from timon_core.operations.team import mode_limits
from timon_core.operations.team.agent_limits import check_pair, give_rights, giver_of
from timon_core.operations.team.own_reviewer import check_not_own_reviewer
from timon_core.rules.access import escalation
from timon_core.rules.access.escalation import NOTHING, Rights
from timon_core.rules.access.permissions import require_person, require_project
from timon_core.rules.actions import NAME, TEXT, Hint, action, partial_action
from timon_core.rules.board.agent_choice import ORCHESTRATOR
from timon_core.rules.board.tasks import OPEN
from timon_core.rules.changes import updated
from timon_core.rules.errors import Conflict, InvalidInput, show, some
from timon_core.rules.team import identity
from timon_core.store.board.tasks import TaskRow
from timon_core.store.conversations.memory import RuleRow
from timon_core.store.missions.missions import MissionRow, live_missions
from timon_core.store.team.agents import (
    MAIN_ID,
    AgentRow,
    AvatarRow,
    DocRow,
    agent_named,
    reporting_lines,
)
from timon_core.store.team.mcp_servers import Kind, carriers, detach
from timon_core.store.team.projects import project_named
from timon_core.store.team.role_choices import PinRow
from timon_core.store.team.secrets import HolderRow

_LISTS = {"allowed_tools", "excluded_tools", "skills", "mcp_servers"}
# These change neither what an agent is told, nor what it can reach, nor the work that it gets.
_HARMLESS = {"model", "memory_scope", "chief_id", "automatic", "permission_mode"}


def hire(
    tx: Transaction, name: str, role: str, project_id: int | None, **columns: object
) -> AgentRow:
    """Create the agent for a role that nobody holds. If its name is taken, it gets a number."""
    names = (f"{name}-{number}" if number > 1 else name for number in itertools.count(1))
    row = AgentRow.create(
        name=next(each for each in names if not AgentRow.first(AgentRow.name == each)),
        project_id=project_id,
        role=role,
        permission_mode=escalation.first_mode(giver_of(tx)),
        automatic=True,
        created_at=tx.now,
        **columns,
    )
    announce(tx, row, "created")
    return row


def create(tx: Transaction, name: str, fields: dict[str, Any]) -> AgentRow:
    row = AgentRow.create(name=name, created_at=tx.now, **_columns(tx, fields, None))
    _check_team(tx, row)
    announce(tx, row, "created")
    return row


def change(tx: Transaction, row: AgentRow, fields: dict[str, Any], verb: str) -> None:
    """`fields` are as callers give them."""
    require_project(tx.caller, row.project_id)
    check_not_own_reviewer(tx, row.name)
    values, before = _columns(tx, fields, row), row.record()
    changed = {name for name, value in values.items() if value != getattr(row, name)}
    if row.id == MAIN_ID:
        _check_stays_main(row, values)
    if mode := values.get("permission_mode"):
        vouched = not any(escalation.refusals(giver_of(tx), Rights(mode=mode)))
        values["ceiling"] = None if vouched else row.ceiling
    row.change(**values)
    _check_team(tx, row)
    announce(tx, row, verb, updated(before, row.record()) if verb == "updated" else None)
    if changed - _HARMLESS:
        mode_limits.lower_agent(tx, row)


def moved(tx: Transaction, row: AgentRow, project: str | None) -> dict[str, Any]:
    """The fields of an agent that is to work in this project."""
    project_id = project_named(project).id if project else None
    if project_id == row.project_id:
        return {}
    require_person(tx.caller, "move an agent to another project")
    require_project(tx.caller, project_id)
    if row.id != MAIN_ID:
        check_unused(row)
    return {"project_id": project_id}


def instruct(tx: Transaction, row: AgentRow) -> None:
    """The caller has changed something else that this agent reads."""
    check_not_own_reviewer(tx, row.name)
    mode_limits.lower_agent(tx, row)


def withdraw(tx: Transaction, kind: Kind, name: str) -> None:
    """The caller removes a skill or a server from all who have it."""
    for row, _ in carriers(kind, name):
        if isinstance(row, AgentRow):
            check_not_own_reviewer(tx, row.name)
    detach(kind, name)


def instruct_carriers(tx: Transaction, kind: Kind, name: str) -> None:
    """The caller rewrites a skill or moves a server, whose words all who have it will read."""
    for row, _ in carriers(kind, name):
        if isinstance(row, AgentRow):
            instruct(tx, row)
        elif isinstance(row, MissionRow):
            mode_limits.lower_mission(tx, row)
        elif isinstance(row, TaskRow) and (row.status in OPEN or not row.released):
            mode_limits.lower_task(tx, row)


def retire(tx: Transaction, row: AgentRow) -> None:
    """Its tasks and conversations keep their author, under a name that nobody can type."""
    if row.id == MAIN_ID:
        raise Conflict(
            f"{row.name} is the main agent, which is never deleted.",
            Hint(
                "Change it with {}.",
                partial_action("agents.update", name=row.name, system_prompt=TEXT),
            ),
        )
    check_not_own_reviewer(tx, row.name)
    check_unused(row)
    announce(tx, row, "deleted")
    talks = MissionRow.agent_id == row.id, MissionRow.task_id.is_null()
    MissionRow.update(outcome="stopped").where(*talks).execute()  # So that no return wakes them.
    PinRow.update(agent_id=None).where(PinRow.agent_id == row.id).execute()
    AgentRow.update(chief_id=row.chief_id).where(AgentRow.chief_id == row.id).execute()
    for table in DocRow, AvatarRow, HolderRow, RuleRow:
        table.delete().where(table.agent_id == row.id).execute()
    gone = {"project_id": None, "role": None, "chief_id": None}
    row.change(name=f"{row.name} (deleted agent {row.id})", deleted=True, **gone)
    identity.check_tree(reporting_lines())


def check_unused(row: AgentRow) -> None:
    """Before it leaves its project, or Timon: its work would go to another agent unseen."""
    from timon_core.store.automation import named_agents
    from timon_core.store.automation.triggers import TriggerRow

    if busy := [mission.id for mission in live_missions() if mission.agent_id == row.id]:
        raise Conflict(
            f"{row.name} is at work in mission {some(busy)}.",
            Hint("Wait for it, or run {}.", action("missions.stop_scope", agent=row.name)),
        )
    waiting = TaskRow.where(TaskRow.agent_id == row.id, TaskRow.status.in_(OPEN))
    if waiting:
        raise Conflict(
            f"{row.name} is still assigned to {some(f'#{task.id}' for task in waiting)}.",
            Hint(
                "Delete those, or hand them on with {}.",
                partial_action(
                    "tasks.update", f"Hand #{waiting[0].id} on", id=waiting[0].id, agent=NAME
                ),
            ),
        )
    if triggers := TriggerRow.where(TriggerRow.agent_id == row.id):
        raise Conflict(
            f"{row.name} still runs the tasks of the {some(each.label for each in triggers)}.",
            f"See `timon {triggers[0].noun} list`, and change or delete those first.",
        )
    named_agents.check_unnamed(row.name)


def announce(tx: Transaction, row: AgentRow, verb: str, news: str | None = None) -> None:
    message = f"Agent {row.name} {news or verb}"
    tx.record(f"agent.{verb}", message, project_id=row.project_id, agent=row.name)


def _check_team(tx: Transaction, row: AgentRow) -> None:
    check_not_own_reviewer(tx, row.name)
    identity.check_tree(reporting_lines())


def _check_stays_main(row: AgentRow, values: dict[str, Any]) -> None:
    fixed = {"project_id": "project", "role": "other role", "chief_id": "agent to report to"}
    for column, what in fixed.items():
        if values.get(column, held := getattr(row, column)) != held:
            raise Conflict(
                f"{row.name} is the main agent, the {ORCHESTRATOR} of all: it takes no {what}.",
                "Leave that out. In a project's folder, add --no-project.",
            )


def _columns(tx: Transaction, fields: dict[str, Any], row: AgentRow | None) -> dict[str, Any]:
    values = dict(fields)
    for each in _LISTS & fields.keys():
        values[each] = [*dict.fromkeys(fields[each])]
    if values.get("role"):
        values["role"] = values["role"].lower()
    if "reports_to" in values:
        chief = agent_named(name) if (name := values.pop("reports_to")) else None
        require_project(tx.caller, chief.project_id if chief else None)
        values["chief_id"] = chief.id if chief else None
    if values.get("cwd"):
        # Path's own methods raise on an unknown ~user, and on links that go in a circle.
        values["cwd"] = os.path.realpath(os.path.expanduser(values["cwd"]))  # noqa: PTH111
    check_pair(tx, values, row)
    asked = Rights(
        mode=values.get("permission_mode"),
        tools=values.get("allowed_tools", ()),
        excluded_tools=values.get("excluded_tools"),
        skills=dict.fromkeys(values.get("skills", ()), ()),
        mcp_servers=values.get("mcp_servers", ()),
        cwd=values.get("cwd"),
    )
    give_rights(tx, asked, held := row.rights() if row else NOTHING)
    if asked.cwd not in (None, held.cwd) and not os.path.isdir(values["cwd"]):  # noqa: PTH112
        raise InvalidInput(
            f"There is no folder {show(fields['cwd'])}.", "Give an existing folder's path."
        )
    return values
