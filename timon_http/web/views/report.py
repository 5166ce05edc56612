"""The morning after: the report, and the scorecard with its plots."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Annotated, NamedTuple

from timon_core import Timon
from timon_core.records import Figure, Score
from timon_core.rules.board import report as rules
from timon_core.rules.board.scorecard import duration, percent
from timon_core.rules.values import Between, Limit
from timon_http.web.text import dollars
from timon_http.web.view import Names
from timon_http.web.views import lookups

_Days = Annotated[int, Between(0, 366)]


class Measure(NamedTuple):
    field: str
    title: str
    meaning: str
    words: Callable[[float], str]
    is_share: bool = False


class Bar(NamedTuple):
    name: str
    text: str
    tasks: int
    length: float  # In percent of the plot's width.


_MEASURES = (
    Measure("first_try", "Landed at the first try", "Share of all tasks", percent, is_share=True),
    Measure("rounds", "Rounds", "Mean for a landed task", "{:.1f}".format),
    Measure("reverted", "Reverted", "Share of landed tasks", percent, is_share=True),
    Measure("seconds", "Time", "Median from first turn to landing", duration),
    Measure("cost_usd", "Cost", "Mean for a landed task, where known", dollars),
)


def report(timon: Timon, *, project: str = "", days: _Days = 1, limit: Limit = 100) -> Names:
    projects, slug = lookups.projects(timon, project)
    page = timon.queue.report(since=_ago(days), project=slug, limit=limit)
    return {
        "projects": projects,
        "project": slug,
        "days": days,
        "limit": limit,
        "page": page,
        "sections": rules.sections(page.items),
        "notes": rules.notes(page),
        "facts": rules.facts,
        "shows_cure": rules.shows_cure,
    }


def markdown(timon: Timon, *, project: str = "", days: _Days = 1, limit: Limit = 100) -> Names:
    page = timon.queue.report(since=_ago(days), project=project or None, limit=limit, markdown=True)
    return {"text": page.markdown}


def scorecard(timon: Timon, *, project: str = "", days: _Days = 0) -> Names:
    """With no `days`, it covers all time."""
    projects, slug = lookups.projects(timon, project)
    card = timon.queue.scorecard(since=_ago(days), project=slug)
    groups = {"Backend": card.backends, "Model": card.models, "Agent": card.agents}
    return {
        "projects": projects,
        "project": slug,
        "days": days,
        "card": card,
        "totals": [(each, _bars(each, [card.total])[0]) for each in _MEASURES],
        "plots": {
            by: [(each, _bars(each, scores)) for each in _MEASURES] for by, scores in groups.items()
        },
    }


def _ago(days: int) -> datetime | None:
    return datetime.now(UTC) - timedelta(days=days) if days else None


def _bars(measure: Measure, scores: Sequence[Score]) -> list[Bar]:
    """Every bar starts at zero. A share ends at 100%, and another measure at its largest value."""
    figures: list[Figure] = [getattr(score, measure.field) for score in scores]
    end = 1 if measure.is_share else max((each.value or 0 for each in figures), default=0) or 1
    bars = []
    for score, figure in zip(scores, figures, strict=True):
        mark = "≈" * (measure.field == "cost_usd" and score.cost_estimated)
        text = "—" if figure.value is None else mark + measure.words(figure.value)
        bars += [Bar(score.name, text, figure.count, round(100 * (figure.value or 0) / end, 1))]
    return bars
