"""What agents remember from one mission to the next."""

from typing import Any, cast

from timon_core.foundation.operation import read, write
from timon_core.foundation.rows import contains, page_of
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import Transaction
from timon_core.operations.conversations import mission_records
from timon_core.operations.conversations.history import hits
from timon_core.rules.access.permissions import require_project
from timon_core.rules.actions import Hint, action
from timon_core.rules.board.agent_choice import ORCHESTRATOR, ROLE_OF_TYPE
from timon_core.rules.conversations import memory as rules
from timon_core.rules.conversations.history import words_of
from timon_core.rules.conversations.memory import (
    AgentMemory,
    MemorySize,
    Recollection,
    Rule,
    RuleScope,
    RuleText,
)
from timon_core.rules.errors import Forbidden, InvalidInput, NotFound
from timon_core.rules.values import Cursor, Id, Limit, Name, Page, Search
from timon_core.store.board.tasks import is_review
from timon_core.store.conversations.memory import RuleRow, rule_records, rules_for
from timon_core.store.missions.missions import MissionRow, calling_mission, chains_of
from timon_core.store.team.agents import AgentRow, agent_named
from timon_core.store.team.projects import project_named, within


class Memory(Area):
    """Rules, and past missions, as far as each agent's memory scope reaches."""

    @write("kanban:change")
    def rule_add(
        self, text: RuleText, *, scope: RuleScope = "agent", target: Name | None = None
    ) -> Rule:
        """Remember a rule. Every later mission in its scope is given it.

        Args:
            text: The rule, in a sentence or two.
            scope: Whom it is for.
            target: The agent, project or role. By default, your own.
        """
        tx, own = self._tx, _own_mission(self._tx)
        place = _place(tx, scope, target, own)
        rules.check_author(tx.caller, scope, is_own=bool(own and place["agent_id"] == own.agent_id))
        beside = RuleRow.having(**place)
        key = rules.key_of(text)
        rules.check_room(next((row.id for row in beside if row.key == key), None), len(beside))
        row = RuleRow.create(
            key=key,
            text=text.strip(),
            author=tx.caller.name,
            up_to=own.permission_mode if own else None,
            for_reviews=not chains_of(tx.caller) or is_review(tx.caller.task_id),
            created_at=tx.now,
            **place,
        )
        tx.record("rule.added", f"Rule {row.id} added ({scope})", project_id=row.project_id)
        return rule_records([row])[0]

    @read("kanban:read")
    def rule_list(
        self, *, scope: RuleScope | None = None, limit: Limit = 100, cursor: Cursor | None = None
    ) -> Page[Rule]:
        """List remembered rules.

        Args:
            scope: Only those of this scope.
            limit: The most to return.
            cursor: The `next_cursor` of the page before.
        """
        wanted = _visible_rules(self._tx) + ([RuleRow.scope == scope] if scope else [])
        return page_of(RuleRow, *wanted, limit=limit, cursor=cursor, records=rule_records)

    @write("kanban:change")
    def rule_remove(self, id: Id) -> Rule:
        """Forget a rule.

        Args:
            id: The rule's id.
        """
        tx, own = self._tx, _own_mission(self._tx)
        row = RuleRow.first(RuleRow.id == id, *_visible_rules(tx))
        if row is None:
            raise NotFound(f"There is no rule {id}.", Hint("See {}.", action("memory.rule_list")))
        is_own = bool(own and row.agent_id == own.agent_id)
        rules.check_author(tx.caller, cast(Any, row.scope), is_own=is_own)
        if own and row.up_to is None:
            raise Forbidden(f"Rule {id} is {row.author}'s, not an agent's.", "Ask the user.")
        record = rule_records([row])[0]
        row.delete_instance()
        tx.record("rule.removed", f"Rule {id} removed", project_id=row.project_id)
        return record

    @read("kanban:read")
    def search(self, query: Search, *, limit: Limit = 20) -> Recollection:
        """Find the rules and the past missions that hold all of these words.

        Args:
            query: Words.
            limit: The most of each to return.
        """
        matching = [contains(RuleRow.text, word) for word in words_of(query)]
        found = RuleRow.where(*_visible_rules(self._tx), *matching)[:limit]
        missions = hits(query, mission_records.remembered(self._tx.caller), limit)
        return Recollection(rules=tuple(rule_records(found)), missions=missions)

    @read("kanban:read")
    def overview(self) -> Page[MemorySize]:
        """Count the rules and the missions of each agent, as far as you may see them."""
        tx = self._tx
        missions = MissionRow.select().where(
            MissionRow.id > 0, *mission_records.remembered(tx.caller)
        )
        return Page(
            tuple(
                MemorySize(
                    agent=agent.name,
                    memory_scope=agent.memory_scope,
                    rules=len(_given(tx, agent)),
                    missions=missions.where(MissionRow.agent_id == agent.id).count(),
                )
                for agent in AgentRow.where(
                    ~AgentRow.deleted, *within(tx.caller, AgentRow.project_id)
                )
            )
        )

    @read("kanban:read")
    def show(self, agent: Name) -> AgentMemory:
        """Show the rules that an agent is given, and its latest missions.

        Args:
            agent: The agent's name.
        """
        tx, row = self._tx, agent_named(agent)
        require_project(tx.caller, row.project_id)
        own = MissionRow.select().where(
            MissionRow.agent_id == row.id, *mission_records.remembered(tx.caller)
        )
        latest = list(own.order_by(MissionRow.id.desc()).limit(10))
        return AgentMemory(
            agent=row.name,
            memory_scope=row.memory_scope,
            rules=tuple(rule_records(_given(tx, row))),
            missions=tuple(mission_records.mission_records(tx, latest)),
        )


def _own_mission(tx: Transaction) -> MissionRow | None:
    mission = calling_mission(tx.caller)
    if mission is not None:
        agent = mission.agent()
        rules.check_remembers(agent.name, agent.memory_scope)
    return mission


def _given(tx: Transaction, agent: AgentRow) -> list[RuleRow]:
    seen = {row.id for row in RuleRow.where(*_visible_rules(tx))}
    given = rules_for(agent, agent.project_id, agent.permission_mode)
    return [row for row in given if row.id in seen]


def _visible_rules(tx: Transaction) -> list[Any]:
    """An agent sees the rules that it is given, or all of them if its memory is global."""
    own = _own_mission(tx)
    if own and (agent := own.agent()).memory_scope != "global":
        given = rules_for(agent, own.project_id, own.permission_mode)
        return [RuleRow.id.in_([row.id for row in given])]
    hidden = AgentRow.select(AgentRow.id).where(AgentRow.project_id.in_(tx.caller.hidden_projects))
    agent_is_seen = RuleRow.agent_id.is_null() | RuleRow.agent_id.not_in(hidden)
    return [agent_is_seen, *within(tx.caller, RuleRow.project_id)]


def _place(
    tx: Transaction, scope: RuleScope, target: str | None, own: MissionRow | None
) -> dict[str, Any]:
    place: dict[str, Any] = {"scope": scope, "agent_id": None, "project_id": None, "role": None}
    agent = own.agent() if own else None
    if scope == "global":
        if target is not None:
            raise InvalidInput(f"A global rule has no target, and {target} is given.", "Drop it.")
        return place
    if scope == "agent" and (agent := agent_named(target) if target else agent):
        require_project(tx.caller, agent.project_id)
        return place | {"agent_id": agent.id}
    if scope == "project" and (id := project_named(target).id if target else tx.caller.project_id):
        require_project(tx.caller, id)
        return place | {"project_id": id}
    if scope == "role" and (role := target or (agent and agent.role)):
        held = (each.role for each in AgentRow.where(*within(tx.caller, AgentRow.project_id)))
        rules.check_role(role, {*ROLE_OF_TYPE.values(), ORCHESTRATOR, *filter(None, held)})
        return place | {"role": role}
    raise InvalidInput(
        f"The rule names no {scope}.",
        f"Give the {scope} as its target, or the scope global for every agent.",
    )
