"""The scorecard: a table for backends, one for models and one for agents."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from timon_cli import layout
from timon_cli.terminal import say
from timon_cli.views.budgets import cost

if TYPE_CHECKING:
    from timon_core import Timon
    from timon_core.records import Figure, Score, Scorecard

_LEGEND = (
    "In brackets is the number of tasks behind each figure. First try is a share of all that "
    "have ended or are stuck. The rest is for a landed task: mean rounds, the share reverted, "
    "median time, and mean cost where it is known. See `timon docs read guides/report`."
)


def scores(_: Timon, card: Scorecard) -> None:
    total = card.total
    if not total.tasks:
        say(f"No code task has ended {'in that time' if card.since else 'yet'}.")
    else:
        say(f"Code tasks: {total.tasks:,}. Landed: {total.landed:,}.")
        for by, group in ("backend", card.backends), ("model", card.models), ("agent", card.agents):
            say()
            layout.table([{by: score.name} | _figures(score) for score in group])
        say()
        layout.paragraph(_LEGEND, style="dim")
    if total.cost_estimated:
        layout.paragraph("≈ marks a cost that is in part from list prices.", style="dim")
    if total.handed_over:
        layout.paragraph(f"Changed coder, and counted for the first: {total.handed_over:,}.")
    if card.left_out:
        layout.paragraph(f"Unverified or dropped landings, in no figure: {card.left_out:,}.")


def _figures(score: Score) -> dict[str, object]:
    from timon_core.rules.board.scorecard import duration, percent

    return {
        "first_try": _shown(score.first_try, percent),
        "rounds": _shown(score.rounds, "{:.1f}".format),
        "reverted": _shown(score.reverted, percent),
        "time": _shown(score.seconds, duration),
        "cost": "≈" * score.cost_estimated + _shown(score.cost_usd, cost),
    }


def _shown(figure: Figure, words: Callable[[float], str]) -> str:
    return f"{'-' if figure.value is None else words(figure.value)} ({figure.count:,})"
