"""Remembered rules."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, cast

import peewee

from timon_core.foundation.queries import Prepared, blank
from timon_core.foundation.rows import Row, TimeField
from timon_core.rules.conversations.memory import Rule
from timon_core.rules.team.agents import TRUST_OF
from timon_core.store.team.agents import AgentRow, agent_names
from timon_core.store.team.projects import slugs


class RuleRow(Row):
    scope = peewee.TextField()
    agent_id = peewee.IntegerField(null=True)
    project_id = peewee.IntegerField(null=True)
    role = peewee.TextField(null=True)
    key = peewee.TextField()
    text = peewee.TextField()
    author = peewee.TextField()
    up_to = peewee.TextField(null=True)  # The mode of the mission that wrote it.
    for_reviews = peewee.BooleanField(default=True)
    created_at = TimeField[datetime]()


def rules_for(agent: AgentRow, project_id: int | None, mode: str) -> list[RuleRow]:
    """A rule is an instruction, so it reaches no mission with more rights than its author."""
    if agent.memory_scope == "none":
        return []
    rows = RuleRow.read(_in_scope(agent=agent.id, project=project_id, role=agent.role))
    return [row for row in rows if row.up_to is None or TRUST_OF[row.up_to] >= TRUST_OF[mode]]


@Prepared
def _in_scope() -> Any:
    own = (RuleRow.scope == "global") | (RuleRow.agent_id == blank("agent"))
    shared = (RuleRow.project_id == blank("project")) | (RuleRow.role == blank("role"))
    return RuleRow.whole(RuleRow.select().where(own | shared).order_by(RuleRow.id))


def rule_records(rows: Sequence[RuleRow]) -> list[Rule]:
    agents = agent_names(row.agent_id for row in rows)
    projects = slugs(row.project_id for row in rows)
    return [
        Rule(
            id=row.id,
            text=row.text,
            scope=cast(Any, row.scope),
            target=agents.get(row.agent_id) or projects.get(row.project_id) or row.role,
            author=row.author,
            up_to=row.up_to,
            created_at=row.created_at,
        )
        for row in rows
    ]
