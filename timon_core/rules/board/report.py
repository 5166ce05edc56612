"""The morning after: what came of each chain."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import Literal

from timon_core.rules.actions import Action, PartialAction
from timon_core.rules.board.usage import Used
from timon_core.rules.board.wait_reasons import Why
from timon_core.rules.delivery.check_runs import CheckRecord
from timon_core.rules.delivery.guards.flags import Flag
from timon_core.rules.delivery.remotes import Distance
from timon_core.rules.lazy import frozen

SINCE_BY_DEFAULT = timedelta(hours=24)
_LONGEST_SUMMARY = 600
_NOT_LANDED = "Ended, not landed"

Outcome = Literal[
    "landed",
    "done",
    "no_changes",
    "reverted",
    "dropped",
    "unverified",
    "cancelled",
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
    """One chain. `diff` and `cost_usd` are null where they are not known, never zero.

    `summary` is what its coder says that it changed, and `repairs` the same for later rounds.
    """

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
    summary: str | None = None
    repairs: tuple[str, ...] = ()
    actions: tuple[Action, ...] = ()
    partial_actions: tuple[PartialAction, ...] = ()


@frozen(kw_only=True)
class Report:
    """One page of chains, how each base differs from its remote, and each check's record.

    The chains that need a person come first, then those that have ended, then the rest.
    """

    items: tuple[ReportRow, ...]
    next_cursor: str | None
    bases: tuple[Distance, ...]
    since: datetime
    checks: tuple[CheckRecord, ...] = ()
    markdown: str | None = None  # Only when it is asked for.


def outcome_of(why: Why) -> Outcome:
    match why.kind:
        case "landed" | "done" | "no_changes" | "reverted" | "dropped" | "unverified":
            return why.kind
        case "cancelled" | "running":
            return why.kind
    return "needs_you" if why.needs_person else "waiting"


def known_cost(used: Used) -> float | None:
    """A sum with a part missing would pass for the whole."""
    is_whole = used.turns and not (used.cost_partial or used.unpriced)
    return used.cost_usd if is_whole else None


def in_its_words(*said: str | None) -> str | None:
    """The first of these that an agent has given, cut to the length of a summary."""
    text = next((each.strip() for each in said if each and each.strip()), None)
    return text if text is None or len(text) <= _LONGEST_SUMMARY else f"{text[:_LONGEST_SUMMARY]}…"


def sections(rows: Sequence[ReportRow]) -> list[tuple[str, list[ReportRow]]]:
    """The rows under their headings, in the order in which they are read."""
    titles = ("Needs you", _NOT_LANDED, "Landed", "Done", "Running", "Waiting")
    found = [(title, [row for row in rows if _section_of(row) == title]) for title in titles]
    return [(title, some) for title, some in found if some]


def _section_of(row: ReportRow) -> str:
    has_own = row.outcome in ("needs_you", "landed", "done", "running", "waiting")
    return row.outcome.replace("_", " ").capitalize() if has_own else _NOT_LANDED


def shows_cure(row: ReportRow) -> bool:
    """What runs or waits goes on by itself."""
    return _section_of(row) in ("Needs you", _NOT_LANDED)


def facts(row: ReportRow) -> list[str]:
    """Its commit and figures, and each doubt about them, in a few words each."""
    return [fact for fact in _facts(row) if fact]


def _facts(row: ReportRow) -> Iterator[str]:
    if row.merged_sha:
        yield f"commit {row.merged_sha[:10]}"
    yield doubt(row)
    if diff := row.diff:
        yield f"{_counted(diff.files, 'file')}, +{diff.insertions} -{diff.deletions}"
    if row.rounds:
        yield _counted(row.rounds, "round")
    if row.cost_usd is not None:
        amount = "under $0.01" if 0 < row.cost_usd < 0.01 else f"${row.cost_usd:,.2f}"
        yield amount + " (estimated)" * row.cost_estimated
    elif row.rounds or row.unpriced:
        yield "cost unknown"
    yield "ran unconfined" * row.unconfined


def doubt(row: ReportRow) -> str:
    if row.verified is False:
        return "not verified"
    return "not checked" if row.outcome == "landed" and not row.checked else ""


def notes(report: Report) -> list[str]:
    """What is worth knowing of the projects. Each begins with its project's slug."""
    apart = [
        f"{base.project}: {base.base} is {base.ahead} ahead of {base.remote}/{base.base} "
        f"and {base.behind} behind, as of the last fetch."
        for base in report.bases
        if base.ahead or base.behind
    ]
    flaky = [
        f"{record.project}: {record.flakes} of the last {record.runs} check runs were "
        f"flakes, so a failure is tried up to {record.tries} times."
        for record in report.checks
        if record.flakes
    ]
    return apart + flaky


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
