"""Rules that outlive the mission in which they were learnt."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Literal

from timon_core.rules.access.permissions import Caller, require
from timon_core.rules.actions import ID, Hint, action, partial_action
from timon_core.rules.conversations.history import Hit
from timon_core.rules.errors import Conflict, Forbidden, NotFound, some
from timon_core.rules.lazy import frozen
from timon_core.rules.missions.turns import Mission
from timon_core.rules.values import not_empty

RuleScope = Literal["agent", "project", "role", "global"]
RuleText = Annotated[str, not_empty(1000)]
MOST_IN_A_SCOPE = 100


@frozen(kw_only=True)
class Rule:
    """`target` is the agent, project or role. An agent's rule binds no mode above `up_to`."""

    id: int
    text: str
    scope: RuleScope
    target: str | None
    author: str
    up_to: str | None
    created_at: datetime


@frozen(kw_only=True)
class Recollection:
    """The rules and the past missions that hold some words."""

    rules: tuple[Rule, ...]
    missions: tuple[Hit, ...]


@frozen(kw_only=True)
class MemorySize:
    """How much one agent remembers."""

    agent: str
    memory_scope: str
    rules: int
    missions: int


@frozen(kw_only=True)
class AgentMemory:
    """The rules that an agent is given, and its latest missions."""

    agent: str
    memory_scope: str
    rules: tuple[Rule, ...]
    missions: tuple[Mission, ...]


def key_of(text: str) -> str:
    """Rules that differ only in case, spacing or a last full stop are the same."""
    return " ".join(text.casefold().split()).rstrip(".")


def check_author(caller: Caller, scope: RuleScope, *, is_own: bool) -> None:
    """Anyone who may work on a project may instruct its agents. Others' agents need more."""
    if scope != "project" and not (scope == "agent" and is_own):
        require(caller, "agents:manage")


def check_remembers(agent: str, memory_scope: str) -> None:
    if memory_scope == "none":
        raise Forbidden(
            f"{agent} has the memory scope none.",
            Hint(
                "A person can change that with {}.",
                action("agents.update", name=agent, memory_scope="agent"),
            ),
        )


def check_role(role: str, known: set[str]) -> None:
    if role not in known:
        raise NotFound(
            f"No agent has the role {role}, so none would be given the rule.",
            f"Give one of {some(sorted(known))}, or give an agent that role first.",
        )


def check_room(duplicate_id: int | None, count: int) -> None:
    if duplicate_id is not None:
        raise Conflict(f"Rule {duplicate_id} already says that.", "Nothing more is needed.")
    if count >= MOST_IN_A_SCOPE:
        raise Conflict(
            f"That scope has {MOST_IN_A_SCOPE} rules, which is the limit.",
            Hint("Remove one with {}.", partial_action("memory.rule_remove", id=ID)),
        )


def instructions(texts: Sequence[str]) -> str:
    lines = (f"- {' '.join(text.split())}" for text in texts)
    return "\n".join(["# Rules remembered from earlier missions", "", *lines]) if texts else ""
