"""What earlier runs of a project's check say: how far to trust a failure, and how long to wait."""

import math
from collections.abc import Sequence
from typing import Literal

from timon_core.rules.lazy import frozen

Purpose = Literal["merge", "base", "proof"]
Outcome = Literal["passed", "failed", "hung"]

RECENT = 100  # The runs that make up the record.
MOST_TRIES = 8
_RISK = 0.001  # That sound work fails every one of its tries.
_LEAST_SLACK_MS = 5000


@frozen(kw_only=True)
class Run:
    """One run of the check on one tree. Ids grow with time. `tasks` are heads of chains."""

    id: int
    purpose: Purpose
    tree: str
    base_tree: str
    tasks: tuple[int, ...]
    outcome: Outcome | None
    seconds: float = 0


@frozen(kw_only=True)
class CheckRecord:
    """A project's latest hundred check runs. A flake is a failure on a tree that passed later.

    `tries` is how often a tree must fail before its author is asked to repair it.
    """

    project: str
    runs: int
    passes: int
    flakes: int
    tries: int


def record_of(project: str, runs: Sequence[Run]) -> CheckRecord:
    recent = runs[-RECENT:]
    last_pass = {run.tree: run.id for run in recent if run.outcome == "passed"}
    passes = sum(run.outcome == "passed" for run in recent)
    flakes = sum(run.outcome != "passed" and run.id < last_pass.get(run.tree, 0) for run in recent)
    return CheckRecord(
        project=project,
        runs=len(recent),
        passes=passes,
        flakes=flakes,
        tries=_tries(passes, flakes),
    )


def _tries(passes: int, flakes: int) -> int:
    if not flakes:
        return 2 if passes >= 10 else 3
    rate = (flakes + 2) / (passes + flakes + 4)  # A short record is taken for worse than it looks.
    return min(max(math.ceil(math.log(_RISK) / math.log(rate)), 2), MOST_TRIES)


def failures_of(tree: str, runs: Sequence[Run]) -> list[Run]:
    """The runs that this tree has failed since it last passed."""
    own = [run for run in runs if run.tree == tree]
    passed = last_pass(tree, own)
    return [run for run in own if run.id > passed]


def last_pass(tree: str | None, runs: Sequence[Run]) -> int:
    """The id of the latest run that this tree passed, or 0."""
    return max((run.id for run in runs if run.tree == tree and run.outcome == "passed"), default=0)


def limit_after_hang(runs: Sequence[Run], timeout_ms: int) -> int:
    """Once something is known to hang, twice the time of a slow pass tells a hang from a pass."""
    passes = [run.seconds for run in runs if run.outcome == "passed"][-10:]
    if not passes:
        return timeout_ms
    return min(round(2000 * max(passes) + max(timeout_ms / 30, _LEAST_SLACK_MS)), timeout_ms)


def flakiness(record: CheckRecord) -> str:
    return (
        f"{record.flakes} of the last {record.runs} check runs in {record.project} failed on a "
        f"tree that then passed, so a failure is tried up to {record.tries} times."
    )
