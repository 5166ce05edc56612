"""A mission is a conversation with an agent; a turn is one process of it."""

from datetime import datetime
from typing import Literal

from timon_core.rules.actions import Action
from timon_core.rules.lazy import frozen
from timon_core.rules.team.agents import Closure, Gauge

EntryKind = Literal["run", "said", "text", "tool", "result", "refused", "error"]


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

    `input_tokens` counts cached ones too.
    """

    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None


@frozen
class Ending:
    """How a turn ended. It is read from exit codes and structured events, never from prose."""

    kind: Literal["finished", "crashed", "silent", "session_lost", "handed_back", Closure]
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
    come: pass it as `cursor` later.
    """

    items: tuple[Entry, ...]
    next_cursor: str | None
    follow_cursor: str | None
