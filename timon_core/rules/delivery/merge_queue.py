"""The merge queue's planner: from what is known of one project's queue to what it does next.

Waiting work is built into a line, each candidate on the one before. The last tree is checked, and
if it passes the whole line lands. If it fails, the front half is checked, and so on down to one
entry. Results are kept by tree, so once a half has landed, the rest is known to fail without
another run.
"""

from collections.abc import Sequence
from typing import Literal

from timon_core.rules.delivery.check_runs import (
    CheckRecord,
    Purpose,
    Run,
    failures_of,
    last_pass,
    limit_after_hang,
    record_of,
)
from timon_core.rules.errors import some
from timon_core.rules.lazy import frozen

LONGEST_LINE = 32
HANGS = 2  # Work that hangs the check this often goes to a person.
_BATCHES_ON_RED = 2


@frozen
class Tip:
    commit: str
    tree: str


@frozen(kw_only=True)
class Entry:
    """One chain's approved work. Its `candidate` was built on `onto`; with none, they conflict.

    While it is `proving`, the candidate is its work with the base's version of its tests.
    `since` and `asked` are the latest run at the time when it came, and when it was last let back.
    """

    task_id: int
    state: Literal["proving", "queued", "published"] = "queued"
    onto: str | None = None
    candidate: Tip | None = None
    since: int = 0
    asked: int = 0
    rejections: int = 0
    hangs: int = 0


@frozen(kw_only=True)
class Facts:
    """`entries` are in the order of their arrival, and `runs` in that of their start."""

    base: Tip
    entries: Sequence[Entry]
    runs: Sequence[Run] = ()
    running: Run | None = None
    has_check: bool = True
    manual: bool = False
    timeout_ms: int


@frozen
class Await:
    run: Run


@frozen
class Build:
    task_id: int
    onto: str


@frozen
class Resolve:
    """It conflicts with the base itself."""

    task_id: int


@frozen
class Check:
    purpose: Purpose
    tasks: tuple[int, ...]
    tip: Tip
    limit_ms: int


@frozen
class Land:
    tasks: tuple[int, ...]
    commit: str


@frozen
class Publish:
    task_id: int


@frozen
class Reject:
    """It fails where the base passes. If that is `final`, another repair is not worth its cost."""

    task_id: int
    run: Run
    final: bool


@frozen
class WaitForBase:
    """The base fails by itself, and none of these mends it."""

    tasks: tuple[int, ...]
    run: Run


@frozen
class Clear:
    """The base's version of its tests passes on its code."""

    task_id: int


@frozen
class AskPerson:
    """The base's version of its tests fails on its code."""

    task_id: int
    run: Run


Action = Await | Build | Resolve | Check | Land | Publish | Reject | WaitForBase | Clear | AskPerson


def plan(facts: Facts) -> Action | None:
    """What to do next. None only for an empty queue."""
    if facts.running:
        return Await(facts.running)
    queued = [entry for entry in facts.entries if entry.state == "queued"]
    if done := _hand_over(facts, queued):
        return done
    record = record_of("", facts.runs)
    if proving := next((entry for entry in facts.entries if entry.state == "proving"), None):
        return _prove(facts, record, proving)
    if not queued:
        return None
    if failure := _red(facts, record, queued):
        return _find_a_mend(facts, record, queued, failure)
    # What has been rejected before goes alone, so that it cannot fail a batch again.
    alone = facts.manual or queued[0].rejections
    return _work_off(
        facts, record, queued[:1] if alone else [e for e in queued if not e.rejections]
    )


def _hand_over(facts: Facts, queued: Sequence[Entry]) -> Land | Publish | None:
    """Whatever has passed goes first."""
    if again := next((entry for entry in facts.entries if entry.state == "published"), None):
        return Publish(again.task_id)
    passed = [e for e in queued if e.candidate and last_pass(e.candidate.tree, facts.runs)]
    if facts.manual:  # People merge onto whatever the base is by then, so it is not chased.
        return Publish(passed[0].task_id) if passed else None
    line = max((_line_up_to(entry, queued, facts.base) for entry in passed), key=len, default=[])
    return Land(_ids(line), _top(line).commit) if line else None


def _line_up_to(last: Entry, queued: Sequence[Entry], base: Tip) -> list[Entry]:
    """Empty unless all that it was built on is still in the queue, or is the base."""
    built = {entry.candidate.commit: entry for entry in queued if entry.candidate}
    line = [last]
    while (onto := line[0].onto) != base.commit:
        if (below := built.pop(onto or "", None)) is None:
            return []
        line.insert(0, below)
    return line


def _prove(facts: Facts, record: CheckRecord, entry: Entry) -> Action:
    tip = _top([entry])
    if last_pass(tip.tree, facts.runs):
        return Clear(entry.task_id)
    failures = failures_of(tip.tree, facts.runs)
    if _is_settled(failures, record):
        return AskPerson(entry.task_id, failures[-1])
    return Check("proof", (entry.task_id,), tip, facts.timeout_ms)


def _is_settled(failures: Sequence[Run], record: CheckRecord) -> bool:
    """Where a wrong verdict starts no agent, one failure of a steady check is enough."""
    hung = any(run.outcome == "hung" for run in failures)
    return hung or len(failures) >= (min(record.tries, 3) if record.flakes else 1)


def _red(facts: Facts, record: CheckRecord, queued: Sequence[Entry]) -> Run | None:
    """The base's last failure, if it is known to fail by itself."""
    failures = failures_of(facts.base.tree, facts.runs)
    if not failures or failures[-1].id <= max(entry.asked for entry in queued):
        return None
    needed = record.tries if record.flakes or last_pass(facts.base.tree, facts.runs) else 2
    return failures[-1] if failures[-1].outcome == "hung" or len(failures) >= needed else None


def _find_a_mend(facts: Facts, record: CheckRecord, queued: Sequence[Entry], red: Run) -> Action:
    """Try each alone, once however often the base moves. Then try them all together."""
    asked, merges = max(e.asked for e in queued), [r for r in facts.runs if r.purpose == "merge"]
    batches = [r for r in merges if r.tasks[1:] and r.base_tree == facts.base.tree and r.id > asked]
    tried = any(set(_ids(queued)) <= set(batch.tasks) for batch in batches)

    def alone(entry: Entry) -> list[Run]:
        return [run for run in merges if run.tasks == (entry.task_id,) and run.id > entry.since]

    untried = [entry for entry in queued if not _is_settled(alone(entry), record)]
    if untried or not (facts.manual or tried or len(batches) >= _BATCHES_ON_RED):
        line = _line_of(facts, untried[:1] or queued)
        if not isinstance(line, list):
            return line
        if untried or line[1:]:
            return Check("merge", _ids(line), _top(line), _limit(facts, red))
    return WaitForBase(_ids(queued), red)


def _line_of(facts: Facts, wanted: Sequence[Entry]) -> list[Entry] | Build | Resolve:
    """One that conflicts only with work ahead of it sits this batch out."""
    line: list[Entry] = []
    for entry in wanted[:LONGEST_LINE]:
        onto = _top(line).commit if line else facts.base.commit
        if entry.onto != onto:
            return Build(entry.task_id, onto)
        if entry.candidate:
            line.append(entry)
        elif not line:
            return Resolve(entry.task_id)
    return line


def _work_off(facts: Facts, record: CheckRecord, wanted: Sequence[Entry]) -> Action:
    line = _line_of(facts, wanted)
    if not isinstance(line, list):
        return line
    if not facts.has_check:
        return Publish(line[0].task_id) if facts.manual else Land(_ids(line), _top(line).commit)
    for length in range(1, len(line) + 1):
        front = line[:length]
        failures = failures_of(_top(front).tree, facts.runs)
        # The machine may have been mended since, so an old failure alone decides nothing.
        if failures and failures[-1].id > max(max(e.since, e.asked) for e in front):
            return _after_failure(facts, record, front, failures)
    return Check("merge", _ids(line), _top(line), facts.timeout_ms)


def _after_failure(
    facts: Facts, record: CheckRecord, line: Sequence[Entry], failures: Sequence[Run]
) -> Action:
    base, last = facts.base, failures[-1]
    check_base = Check("base", (), base, facts.timeout_ms)
    base_passed = last_pass(base.tree, facts.runs)
    if not base_passed or failures_of(base.tree, facts.runs):
        return check_base
    again = Check("merge", _ids(line), _top(line), _limit(facts, last))
    if line[1:]:
        if record.flakes and last.outcome == "failed" and len(failures) == 1:
            return again
        half = line[: len(line) // 2]
        return Check("merge", _ids(half), _top(half), again.limit_ms)

    (entry,) = line
    strikes = [run for run in facts.runs if run.purpose == "merge" and run.outcome != "passed"]
    strikes = [run for run in strikes if entry.task_id in run.tasks] or list(failures)
    if not _is_guilty(
        entry, failures, len(strikes), record, cheap=again.limit_ms * 3 <= facts.timeout_ms
    ):
        return again
    if base_passed < strikes[0].id:  # What it needs of the machine may have broken since.
        return check_base
    return Reject(entry.task_id, last, final=last.outcome == "hung" and entry.hangs + 1 >= HANGS)


def _is_guilty(
    entry: Entry, failures: Sequence[Run], strikes: int, record: CheckRecord, *, cheap: bool
) -> bool:
    """`failures` are those of its own tree. `strikes` also counts the batches that it was in."""
    if failures[-1].outcome == "hung":
        return strikes > 1 or not cheap
    if record.flakes:
        return len(failures) >= record.tries
    return bool(entry.rejections) or len(failures) >= record.tries


def _limit(facts: Facts, failure: Run) -> int:
    if failure.outcome == "hung":
        return limit_after_hang(facts.runs, facts.timeout_ms)
    return facts.timeout_ms


def _ids(line: Sequence[Entry]) -> tuple[int, ...]:
    return tuple(entry.task_id for entry in line)


def _top(line: Sequence[Entry]) -> Tip:
    assert line[-1].candidate is not None, "It has been built."
    return line[-1].candidate


def activity(action: Action | None, task_id: int, base: str) -> str:
    """What the plan means for one entry, as the start of a sentence."""
    match action:
        case Await(Run(purpose=purpose, tasks=tasks)) | Check(purpose, tasks):
            others = some(f"#{id}" for id in tasks if id != task_id)
            if purpose == "base":
                return f"A check has failed, and Timon is checking {base} alone"
            if task_id not in tasks:
                return f"It is in the merge queue, which is checking {others}"
            if purpose == "proof":
                return f"Timon is running {base}'s version of the tests that it changed"
            return f"Timon is checking it{f' together with {others}' if others else ''}"
        case Land(tasks) if task_id in tasks:
            return f"Timon is moving {base} to it"
        case Publish(id) if id == task_id:
            return "Timon is publishing it"
    return "It is in the merge queue"
