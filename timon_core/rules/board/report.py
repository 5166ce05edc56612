"""The morning after: what came of each chain."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal

from timon_core.rules.board.readiness import Why
from timon_core.rules.delivery.check_runs import CheckRecord
from timon_core.rules.delivery.guards.flags import Flag
from timon_core.rules.delivery.remotes import Distance
from timon_core.rules.lazy import frozen

SINCE_BY_DEFAULT = timedelta(hours=24)

Outcome = Literal[
    "landed",
    "done",
    "no_changes",
    "reverted",
    "dropped",
    "unverified",
    "running",
    "waiting",
    "needs_you",
]


@frozen(kw_only=True)
class DiffSize:
    files: int
    insertions: int
    deletions: int


@frozen(kw_only=True)
class ReportRow:
    """One chain. `diff` and `cost_usd` are null where they are not known, never zero."""

    task_id: int
    title: str
    project: str | None
    outcome: Outcome
    merged_sha: str | None
    verified: bool | None
    checked: bool | None
    diff: DiffSize | None
    rounds: int
    cost_usd: float | None
    reason: str
    hint: str
    updated_at: datetime
    flags: tuple[Flag, ...] = ()
    unconfined: bool = False
    cost_estimated: bool = False  # Some of the cost is from list prices.
    unpriced: tuple[str, ...] = ()  # Models with no price, which leave the cost unknown.


@frozen(kw_only=True)
class Report:
    """One page of chains, how each base differs from its remote, and each check's record."""

    items: tuple[ReportRow, ...]
    next_cursor: str | None
    bases: tuple[Distance, ...]
    checks: tuple[CheckRecord, ...] = ()


def outcome_of(why: Why) -> Outcome:
    match why.kind:
        case "landed" | "done" | "no_changes" | "reverted" | "dropped" | "unverified" | "running":
            return why.kind
    return "needs_you" if why.needs_person else "waiting"


def total_cost(costs: Sequence[float | None]) -> float | None:
    """A sum with a part missing would pass for the whole."""
    known = [cost for cost in costs if cost is not None]
    return round(sum(known), 6) if known and len(known) == len(costs) else None
