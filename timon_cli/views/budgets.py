"""What was spent, and the caps on it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from timon_cli import layout
from timon_cli.terminal import Styled, say

if TYPE_CHECKING:
    from timon_core import Timon
    from timon_core.records import Budget, Usage, Used


def usage(_: Timon, spent: Usage) -> None:
    when = f"since {layout.text_of(spent.since)}" if spent.since else "so far"
    if not spent.projects:
        say(f"No agent has taken a turn {when}.")
        return
    tables: list[list[dict[str, object]]] = [
        [{"total": when, **used_columns(spent.total)}],
        [{"project": row.project or "(none)", **used_columns(row.used)} for row in spent.projects],
        [{"agent": row.agent, **used_columns(row.used)} for row in spent.agents],
        [
            {
                "backend": row.backend,
                "model": row.model or "(its default)",
                **used_columns(row.used),
            }
            for row in spent.models
        ],
        [
            {"task": row.task_id, "chain": row.chain_id, **used_columns(row.used)}
            | {"title": row.title or "(deleted)"}
            for row in spent.tasks
        ],
    ]
    for number, rows in enumerate(tables):
        if number:
            say()
        layout.table(rows)
    if spent.unlisted_tasks:
        say(f"And {spent.unlisted_tasks:,} more. To list more tasks, raise --limit.")
    if spent.total.cost_partial or spent.total.tokens_partial:
        say()
        layout.paragraph("A partial sum leaves out the turns that have not reported that figure.")
    explain_cost(spent.total.cost_estimated, spent.total.unpriced)


def budget(_: Timon, shown: Budget) -> None:
    state = "is used up" if shown.is_spent else "has room"
    resets = f" It starts afresh at {layout.text_of(shown.resets_at)}." if shown.resets_at else ""
    layout.paragraph(f"{shown.name[0].upper()}{shown.name[1:]} {state}.{resets}")
    rows: list[dict[str, object]] = []
    for cap in shown.caps:
        money = cap.measure == "cost_usd"
        used = (
            cost(cap.used, partial=cap.partial, estimated=cap.estimated, unpriced=cap.unpriced)
            if money
            else _figure(cap.used, cap.partial)
        )
        limit = cost(cap.limit) if money else _figure(cap.limit, False)
        rows += [
            {
                "measure": cap.measure,
                "used": Styled(used, "red" if cap.reached else "plain"),
                "cap": "none" if cap.limit is None else limit,
                "source": cap.source,
            }
        ]
    layout.table(rows)
    for cap in shown.caps:
        explain_cost(cap.estimated, cap.unpriced)


def used_columns(used: Used) -> dict[str, object]:
    return {
        "turns": f"{used.turns:,}",
        "tokens_in": _figure(used.input_tokens, used.tokens_partial),
        "tokens_out": _figure(used.output_tokens, used.tokens_partial),
        "cost": _cost_of(used),
    }


def so_far(used: Used | None) -> str:
    """The cost of running work, or else its tokens. Empty while it has reported neither."""
    if used is None or used.tokens is used.cost_usd is None:
        return ""
    if used.cost_usd is not None:
        return _cost_of(used)
    return f"{used.tokens:,} tokens{_marks(partial=used.tokens_partial, unpriced=used.unpriced)}"


def cost(
    dollars: float | None,
    *,
    partial: bool = False,
    estimated: bool = False,
    unpriced: Sequence[str] = (),
) -> str:
    if dollars is None:
        return "unpriced" if unpriced else "unknown"
    amount = "<$0.01" if 0 < dollars < 0.01 else f"${dollars:,.2f}"
    return amount + _marks(estimated=estimated, partial=partial)


def explain_cost(estimated: bool, unpriced: Sequence[str]) -> None:
    if estimated or unpriced:
        say()
    if estimated:
        layout.paragraph("An estimated cost is worked out from tokens, at list prices.")
    if unpriced:
        layout.paragraph(
            f"No price is known for {', '.join(unpriced)}. Such calls are in no cost, "
            "so a cap on tokens binds them and one in dollars does not."
        )


def _cost_of(used: Used) -> str:
    return cost(
        used.cost_usd,
        partial=used.cost_partial,
        estimated=used.cost_estimated,
        unpriced=used.unpriced,
    )


def _figure(value: float | None, partial: bool) -> str:
    return "unknown" if value is None else f"{value:,}{_marks(partial=partial)}"


def _marks(**holds: object) -> str:
    words = ", ".join(word for word in holds if holds[word])
    return f" ({words})" if words else ""
