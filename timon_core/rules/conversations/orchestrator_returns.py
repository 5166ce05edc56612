"""What an orchestrator is told of the tasks that it launched."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from timon_core.rules.board.wait_reasons import ENDED, Why
from timon_core.rules.lazy import frozen
from timon_core.rules.missions.quoting import with_output
from timon_core.rules.values import clip

Outcome = Literal["done", "blocked", "approved", "changes_requested"]
NEWS = ("task.done", "task.blocked", "task.landed", "task.unverified", "task.no_changes")


@frozen(kw_only=True)
class Return:
    """One task's card. `attention` calls for a decision; `comment` is for the orchestrator."""

    task_id: int
    title: str
    type: str
    outcome: Outcome
    agent: str | None  # None where Timon did the work itself.
    at: datetime
    merged_sha: str | None
    todo_id: int | None
    todo_progress: str | None
    summary: str | None
    attention: str | None
    comment: str | None


def is_moving(why: Why) -> bool:
    """A batch waits for every chain that goes on by itself, unless that is set for later."""
    at_rest = why.needs_person or why.kind in (*ENDED, "scheduled")
    return why.kind == "paused" or not at_rest


def outcome_of(status: str, verdict: str | None, type: str) -> Outcome:
    if status == "BLOCKED":
        return "blocked"
    if type != "review":
        return "done"
    return "approved" if verdict == "approved" else "changes_requested"


def batch(returns: Sequence[Return], left: Sequence[Why]) -> str:
    parts = ["The tasks that you launched have come back.", *map(_told, returns)]
    if left:
        parts += ["These have not landed or finished:"]
        parts += ["\n".join(f"- #{why.task_id}: {why.reason} {why.hint}" for why in left)]
    return "\n\n".join(parts)


def _told(card: Return) -> str:
    merged = f", merged as {card.merged_sha}" if card.merged_sha else ""
    head = f"#{card.task_id} ({card.type}) {card.title}: {card.outcome}{merged}."
    said = dict.fromkeys(filter(None, (card.summary, card.attention, card.comment)))
    return with_output(head, clip("\n".join(said), 4000))
