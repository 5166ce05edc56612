"""A mission is a conversation with an agent; a turn is one process of it."""

from datetime import datetime
from typing import Literal, TypeVar

from timon_core.rules.actions import Action
from timon_core.rules.lazy import frozen
from timon_core.rules.team.agents import Closure, Gauge

N = TypeVar("N", int, float)

EntryKind = Literal["run", "said", "text", "tool", "result", "refused", "error", "notice"]
# `capped` is by a budget, and `interrupted` so that the agent hears a message.
EndingKind = Literal[
    "finished", "crashed", "silent", "session_lost", "handed_back", "capped", "interrupted", Closure
]


@frozen(kw_only=True)
class Mission:
    """A conversation with an agent, or an agent's attempt at a task.

    `outcome` is null while a turn runs or is due, and `waiting` says why a due one does not start.
    A conversation that has an outcome goes on when it is written to.
    """

    id: int
    title: str
    task_id: int | None
    parent_id: int | None
    project: str | None
    user: str
    agent: str
    driven: bool
    backend: str
    model: str | None
    permission_mode: str
    turns: int
    waiting: str | None
    actions: tuple[Action, ...] = ()  # Those that `waiting` names.
    outcome: Literal["completed", "failed", "deferred", "excused", "stopped"] | None
    error: str | None
    refused: tuple[str, ...]
    started_at: datetime
    ended_at: datetime | None


@frozen
class Spend:
    """What a turn used. A figure that its CLI does not report is None, never zero.

    `input_tokens` counts cached ones too. An `estimated` cost comes from list prices, and
    `unpriced` names a model whose calls the cost leaves out.
    """

    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    estimated: bool = False
    unpriced: str | None = None

    def __add__(self, other: "Spend") -> "Spend":
        cost = _sum(self.cost_usd, other.cost_usd)
        return Spend(
            _sum(self.input_tokens, other.input_tokens),
            _sum(self.output_tokens, other.output_tokens),
            cost and round(cost, 9),
            self.estimated or other.estimated,
            self.unpriced or other.unpriced,
        )

    def since(self, before: "Spend") -> "Spend":
        """Of a session's totals. One that has gone down was counted afresh, and is all new."""
        if (self.input_tokens or 0) < (before.input_tokens or 0):
            return self
        cost = _rest(self.cost_usd, before.cost_usd)
        return Spend(
            _rest(self.input_tokens, before.input_tokens),
            _rest(self.output_tokens, before.output_tokens),
            cost and round(cost, 9),
        )


def _sum(one: N | None, other: N | None) -> N | None:
    return one if other is None else other + (one or 0)


def _rest(total: N | None, before: N | None) -> N | None:
    return None if total is None else max(total - (before or 0), 0)


@frozen
class Ending:
    """How a turn ended. It is read from exit codes and structured events, never from prose."""

    kind: EndingKind
    error: str | None = None
    retry_after: int | None = None  # Seconds until the backend reopens, where it says.
    answer: str = ""
    session_id: str | None = None
    spend: Spend = Spend()
    refused: tuple[str, ...] = ()  # Commands that the agent was not allowed to run.
    quota: tuple[Gauge, ...] = ()


@frozen
class Entry:
    """A line of a log. `run` opens the output of the next process, and `said` is what it heard."""

    kind: EntryKind
    text: str


@frozen(kw_only=True)
class Log:
    """A page of what a task's processes printed.

    `next_cursor` is set when there is more to read now. `follow_cursor` is set while more may
    come: pass it as `cursor` later. `partial` is the text that the agent is writing just now.
    """

    items: tuple[Entry, ...]
    next_cursor: str | None
    follow_cursor: str | None
    partial: str = ""
