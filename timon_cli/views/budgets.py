"""What was spent, and the caps on it."""

from __future__ import annotations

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


def budget(_: Timon, shown: Budget) -> None:
    state = "is used up" if shown.is_spent else "has room"
    resets = f" It starts afresh at {layout.text_of(shown.resets_at)}." if shown.resets_at else ""
    layout.paragraph(f"{shown.name[0].upper()}{shown.name[1:]} {state}.{resets}")
    rows: list[dict[str, object]] = []
    for cap in shown.caps:
        money = cap.measure == "cost_usd"
        used = _figure(cap.used, cap.partial, money=money)
        rows += [
            {
                "measure": cap.measure,
                "used": Styled(used, "red" if cap.reached else "plain"),
                "cap": "none" if cap.limit is None else _figure(cap.limit, False, money=money),
                "source": cap.source,
            }
        ]
    layout.table(rows)


def used_columns(used: Used) -> dict[str, object]:
    return {
        "turns": f"{used.turns:,}",
        "tokens_in": _figure(used.input_tokens, used.tokens_partial),
        "tokens_out": _figure(used.output_tokens, used.tokens_partial),
        "cost": _figure(used.cost_usd, used.cost_partial, money=True),
    }


def _figure(value: float | None, partial: bool, *, money: bool = False) -> str:
    if value is None:
        return "unknown"
    dollars = "<$0.01" if 0 < value < 0.01 else f"${value:,.2f}"
    return f"{dollars if money else f'{value:,}'}{' (partial)' * partial}"
