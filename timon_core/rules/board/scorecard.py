"""How well each backend, model and agent has coded. Every figure comes with its count."""

from collections.abc import Callable, Sequence
from datetime import datetime
from statistics import fmean, median
from typing import Literal, NamedTuple

from timon_core.rules.lazy import frozen

# `unknown` is a landing that Timon could not verify, or that a reset of the base has dropped.
Ending = Literal["landed", "reverted", "not_landed", "unknown"]


class Coder(NamedTuple):
    backend: str
    model: str | None
    agent: str


class Result(NamedTuple):
    """What came of one code task."""

    coder: Coder  # Who took its first turn, and gets the credit or the blame.
    ending: Ending
    rounds: int
    tries: int  # Its coders' missions that ran to their end, well or badly.
    handed_over: bool  # Another backend, model or agent coded on it too.
    seconds: float | None
    cost_usd: float | None
    cost_estimated: bool


@frozen
class Figure:
    """A share, a mean or a median over `count` tasks. With no task, `value` is null."""

    value: float | None
    count: int


@frozen(kw_only=True)
class Score:
    """`first_try` is a share of `tasks`. The other figures are over those that `landed`.

    `rounds` and `cost_usd` are means, `reverted` is a share, and `seconds` is a median.
    """

    name: str
    tasks: int
    landed: int
    handed_over: int
    first_try: Figure
    rounds: Figure
    reverted: Figure
    seconds: Figure
    cost_usd: Figure
    cost_estimated: bool


@frozen(kw_only=True)
class Scorecard:
    """The same tasks, grouped in three ways. Each list has the most tasks first.

    A model is named `BACKEND:MODEL`, or `BACKEND` where that chose it. `left_out` counts the
    unverified and dropped landings, which are in no figure.
    """

    since: datetime | None
    total: Score
    backends: tuple[Score, ...]
    models: tuple[Score, ...]
    agents: tuple[Score, ...]
    left_out: int


def ending_of(*, verified: bool | None, dropped: bool, reverted: bool) -> Ending:
    """`verified` is None for a task that has no landing."""
    if verified is None:
        return "not_landed"
    if reverted:
        return "reverted"
    return "landed" if verified and not dropped else "unknown"


def scorecard(results: Sequence[Result], since: datetime | None) -> Scorecard:
    known = [each for each in results if each.ending != "unknown"]
    return Scorecard(
        since=since,
        total=_score("all", known),
        backends=_by(lambda coder: coder.backend, known),
        models=_by(lambda coder: ":".join(filter(None, (coder.backend, coder.model))), known),
        agents=_by(lambda coder: coder.agent, known),
        left_out=len(results) - len(known),
    )


def _by(name_of: Callable[[Coder], str], results: Sequence[Result]) -> tuple[Score, ...]:
    groups: dict[str, list[Result]] = {}
    for each in results:
        groups.setdefault(name_of(each.coder), []).append(each)
    scores = (_score(name, group) for name, group in groups.items())
    return tuple(sorted(scores, key=lambda score: (-score.tasks, score.name)))


def _score(name: str, results: Sequence[Result]) -> Score:
    landed = [each for each in results if each.ending != "not_landed"]
    costs = [each.cost_usd for each in landed if each.cost_usd is not None]
    return Score(
        name=name,
        tasks=len(results),
        landed=len(landed),
        handed_over=sum(each.handed_over for each in results),
        first_try=_figure(fmean, [_landed_at_first_try(each) for each in results]),
        rounds=_figure(fmean, [each.rounds for each in landed]),
        reverted=_figure(fmean, [each.ending == "reverted" for each in landed]),
        seconds=_figure(median, [each.seconds for each in landed if each.seconds is not None]),
        cost_usd=_figure(fmean, costs),
        cost_estimated=any(each.cost_estimated and each.cost_usd is not None for each in landed),
    )


def _landed_at_first_try(result: Result) -> bool:
    alone = result.rounds == 1 and result.tries <= 1 and not result.handed_over
    return alone and result.ending != "not_landed"


def _figure(average: Callable[[Sequence[float]], float], values: Sequence[float]) -> Figure:
    return Figure(round(average(values), 6) if values else None, len(values))


def percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    shown = f"{share:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(shown, shown) if 0 < share < 1 else shown


def duration(seconds: float) -> str:
    for unit, size in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= size:
            return f"{seconds / size:.1f} {unit}"
    return f"{seconds:.0f} s"
