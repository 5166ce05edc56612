"""Caps on what a chain may spend in all, and a project in a day. No model call follows a cap."""

import math
from collections.abc import Mapping, Sequence
from datetime import datetime, time, timedelta
from typing import Any, Literal, get_args

from timon_core.rules.access.settings import Settings
from timon_core.rules.actions import Action, Hint, action
from timon_core.rules.board.budget_amounts import limit_of
from timon_core.rules.board.usage import Used
from timon_core.rules.board.wait_reasons import Wait
from timon_core.rules.lazy import frozen
from timon_core.rules.missions.live_turns import Allowance
from timon_core.rules.missions.turns import Spend

Scope = Literal["chain", "day"]
Measure = Literal["cost_usd", "tokens", "turns"]


@frozen(kw_only=True)
class Cap:
    """`limit` is null for no cap, and `used` where no turn has reported this measure."""

    measure: Measure
    limit: int | float | None
    source: Literal["own", "setting"]
    used: int | float | None
    partial: bool
    estimated: bool = False  # Some of the cost is from list prices.
    unpriced: tuple[str, ...] = ()  # Models that the cost leaves out, for want of a price.
    reached: bool


@frozen(kw_only=True)
class Budget:
    """The caps of a chain, or those of a project for today, which end at `resets_at`."""

    chain_id: int | None = None
    project: str | None = None
    resets_at: datetime | None = None
    caps: tuple[Cap, ...]

    @property
    def is_spent(self) -> bool:
        return any(cap.reached for cap in self.caps)

    @property
    def name(self) -> str:
        if self.chain_id:
            return f"the budget of chain #{self.chain_id}"
        return f"today's budget of {self.project or 'the tasks with no project'}"


def day_around(now: datetime, settings: Settings) -> tuple[datetime, datetime]:
    """The user's last midnight and their next. A change of the clocks may lie between."""
    zone = settings.zone()
    midnight = datetime.combine(now.astimezone(zone).date(), time(), zone)
    # Through timestamps, since the clocks skip midnight itself in some zones.
    start, end = (
        datetime.fromtimestamp(each.timestamp(), now.tzinfo).astimezone(zone)
        for each in (midnight, midnight + timedelta(days=1))
    )
    return start, end


def caps_of(
    scope: Scope, own: Mapping[str, int | str], settings: Settings, used: Used
) -> tuple[Cap, ...]:
    """An unknown figure reaches no cap, so turns are what bounds a backend that reports none."""
    partial = {"cost_usd": used.cost_partial, "tokens": used.tokens_partial, "turns": False}
    caps = []
    for measure in get_args(Measure):
        given = own.get(measure, getattr(settings, f"budget__{scope}__{measure}"))
        limit, figure = limit_of(given), getattr(used, measure)
        caps += [
            Cap(
                measure=measure,
                limit=limit,
                source="own" if measure in own else "setting",
                used=figure,
                partial=partial[measure],
                estimated=measure == "cost_usd" and used.cost_estimated,
                unpriced=used.unpriced if measure == "cost_usd" else (),
                reached=limit is not None and figure is not None and figure >= limit,
            )
        ]
    return tuple(caps)


def allowance(caps: Sequence[Cap], own: Spend) -> Allowance:
    """For a running turn whose own spend is in these caps' figures. Its turn is counted."""

    def most(measure: Measure, so_far: float) -> float | None:
        left = [
            c.limit - (c.used or 0) for c in caps if c.measure == measure and c.limit is not None
        ]
        return so_far + min(left) if left else None

    tokens = (own.input_tokens or 0) + (own.output_tokens or 0)
    return Allowance(most("tokens", tokens), most("cost_usd", own.cost_usd or 0))


def wait_of(budgets: Sequence[Budget]) -> Wait | None:
    """A day's cap lifts at midnight; a chain's needs a person. The hint lifts them all."""
    spent = [budget for budget in budgets if budget.is_spent]
    if not spent:
        return None
    reason = f"No agent starts: {'; '.join(map(_state, spent))}."
    raises = Hint(" and ".join(["{}"] * len(spent)), *map(_raise, spent))
    if any(budget.resets_at is None for budget in spent):
        return Wait("budget", reason, Hint("To allow more, run {}.", raises), needs_person=True)
    until = max(budget.resets_at for budget in spent if budget.resets_at)
    words = "It goes on by itself at {}. To allow more from today on, run {}."
    hint = Hint(words, until.isoformat(timespec="seconds"), raises)
    return Wait("budget", reason, hint, until=until)


def notice_key(budget: Budget) -> str:
    """The user is told once for each: a new day or a changed cap is another."""
    day = budget.resets_at.date() if budget.resets_at else "ever"
    return " ".join(map(str, (day, *(cap.limit for cap in budget.caps))))


def _state(budget: Budget) -> str:
    figures = " and ".join(_figure(cap) for cap in budget.caps if cap.reached)
    return f"{budget.name} is used up, with {figures}"


def _figure(cap: Cap) -> str:
    if cap.measure == "cost_usd":
        figure = f"${cap.used:,.2f} of ${cap.limit:,.2f}".removesuffix(".00")
    else:
        figure = f"{cap.used:,} of {cap.limit:,} {cap.measure}"
    figure += " (estimated)" * cap.estimated
    return f"at least {figure}" if cap.partial else figure


def _raise(budget: Budget) -> Action:
    caps: dict[str, Any] = {cap.measure: _raised(cap) for cap in budget.caps if cap.reached}
    if budget.chain_id:
        return action("budgets.chain_set", id=budget.chain_id, **caps)
    label = f"Raise the daily budget of {budget.project}" if budget.project else None
    return action("budgets.day_set", label, project=budget.project, **caps)


def _raised(cap: Cap) -> float:
    """As much again, counted from what is used: one turn may have gone far past the cap."""
    used, limit = cap.used or 0, cap.limit or 0
    return math.ceil(used) + limit if isinstance(limit, int) else round(used + limit, 2)
