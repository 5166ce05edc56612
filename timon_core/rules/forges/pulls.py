"""From how an open pull request stands to what Timon does about it, and when it looks again."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Literal

from timon_core.rules.actions import Hint, action
from timon_core.rules.delivery.merge_holds import Hold, HoldKind, marking_merged, sending_back
from timon_core.rules.errors import some
from timon_core.rules.forges.records import CiJob, CiState, PullRequest
from timon_core.rules.lazy import frozen
from timon_core.rules.values import clip

CI_REPAIRS = 3  # In a row.
ROUNDS = 10  # Of any kind: a bot with write access may comment on every push.
QUEUE_ENTRIES = 3  # For each push, since each costs a run of CI.
BASE_DEPTH = 3  # A busy base is never done with its latest commit.
# How long a commit with no CI result may yet get one.
_GRACE, _GRACE_WITH_CI = timedelta(seconds=30), timedelta(minutes=10)
LONGEST_GAP = timedelta(hours=1)
_LONGEST_CI = timedelta(hours=2)


@frozen(kw_only=True)
class Facts:
    """Of a pull request whose chain has nothing under way. `on_base` is each job's state there."""

    task_id: int
    pull: PullRequest
    now: datetime
    pushed_at: datetime
    jobs: Sequence[CiJob] = ()
    on_base: Mapping[str, CiState]
    has_comments: bool = False
    objectors: Sequence[str] = ()
    conflicts: bool = False
    is_behind: bool = False  # The base has commits that it lacks.
    is_replaced: bool = False  # Someone has forced other work onto its branch.
    repaired: bool = False  # This very tip has been to the coder for its CI.
    excused: bool = False  # The base has shared this tip's failure.
    repairs: int = 0
    rounds: int = 0
    may_merge: bool = False
    pause: str | None = None  # How to lift the pause that holds it.


@frozen
class Repair:
    """With the comments, if there are any."""

    jobs: Sequence[CiJob]


@frozen
class Held:
    hold: Hold
    excuses: bool = False


# To `update` is to merge the base into it, and to `resolve` is to have the merger do that.
Move = Repair | Held | Literal["resolve", "update", "merge"]


def ci_state(jobs: Sequence[CiJob]) -> CiState | None:
    worst_first: tuple[CiState, ...] = ("failed", "pending", "stopped", "passed")
    return next((state for state in worst_first if any(j.state == state for j in jobs)), None)


def on_base(commits: Sequence[Sequence[CiJob]]) -> dict[str, CiState]:
    """Each job's latest verdict. `commits` are the jobs of the base's last few, newest first."""
    states: dict[str, CiState] = {}
    for jobs in commits:
        for name in {job.name for job in jobs}:
            state = ci_state([job for job in jobs if job.name == name])
            if state and state != "stopped" and states.get(name, "pending") == "pending":
                states[name] = state
    return states


def plan(facts: Facts) -> Move:
    if facts.is_replaced:
        state = "has other work in place of the task's"
        return Held(_for_people(facts, state, "Put the task's commits back, or close it."))
    failed = [job for job in facts.jobs if job.state == "failed"]
    own = [job for job in failed if facts.on_base.get(job.name) not in ("failed", "pending")]
    is_stale = bool(own) and facts.excused and facts.is_behind  # The base has been mended since.
    to_mend = [] if facts.repaired or is_stale else own
    move: Move | None = None
    if facts.has_comments or (to_mend and facts.repairs < CI_REPAIRS):
        move = Repair(to_mend)
    elif facts.conflicts:
        move = "resolve"
    elif is_stale:
        move = "update"
    if move:
        return move if facts.rounds < ROUNDS else Held(out_of_rounds(facts))
    if own:
        tried = "its coder changed nothing" if facts.repaired else f"after {facts.repairs} repairs"
        return Held(_for_people(facts, f"fails {_names(own)}, {tried}", "Run CI again there."))
    if any(facts.on_base.get(job.name) == "failed" for job in failed):
        state = f"fails {_names(failed)}, and so does {facts.pull.base}"
        return Held(_for_people(facts, state, f"Mend {facts.pull.base}."), excuses=True)
    if failed:
        return Held(_busy(facts, f"fails {_names(failed)}, which {facts.pull.base} is running"))
    hold = _before_merging(facts)
    return Held(hold) if hold else "merge"


def _before_merging(facts: Facts) -> Hold | None:
    if pending := [job for job in facts.jobs if job.state == "pending"]:
        return _busy(facts, f"waits for CI: {_names(pending)}")
    if stopped := [job for job in facts.jobs if job.state == "stopped"]:
        return _for_people(facts, f"has no verdict from {_names(stopped)}", "Run CI again there.")
    if facts.objectors:
        state = f"waits for {some(facts.objectors)}, who asked for changes"
        return _for_people(facts, state, "Review it there.")
    if not facts.may_merge:
        return _for_people(facts, "waits for people to merge it", "Timon sees the merge by itself.")
    if facts.pull.draft:
        return _for_people(facts, "is a draft", "Mark it as ready there.")
    if facts.pause:
        return _for_people(facts, "is not merged during a pause", facts.pause)
    grace = _GRACE_WITH_CI if facts.on_base else _GRACE
    if not facts.jobs and abs(facts.now - facts.pushed_at) < grace:
        until = (facts.pushed_at + grace).astimezone().isoformat(timespec="seconds")
        return _busy(facts, f"has no CI result. Timon waits for one until {until}")
    return None


def _names(jobs: Sequence[CiJob]) -> str:
    return some(dict.fromkeys(" ".join(job.name.split())[:100] for job in jobs))


def _hold(kind: HoldKind, pull: PullRequest, state: str, hint: str) -> Hold:
    return Hold(kind=kind, reason=f"Its pull request {state}: {pull.link}", hint=hint)


def _for_people(facts: Facts, state: str, cure: str) -> Hold:
    hint = Hint("{} For another round, run {}.", cure, sending_back(facts.task_id))
    return _hold("pull_request", facts.pull, state, hint)


def _busy(facts: Facts, state: str) -> Hold:
    return _hold("forge_busy", facts.pull, state, _ask_now(facts.task_id))


def _ask_now(task_id: int) -> Hint:
    again = action("worktrees.land", "Ask the forge now", id=task_id)
    return Hint("It goes on by itself under an engine. To ask the forge now, run {}.", again)


def out_of_rounds(facts: Facts) -> Hold:
    state = f"needs more work, and has had the {ROUNDS} rounds that a forge may start"
    return _for_people(facts, state, "Look it over.")


def not_merged(facts: Facts, reason: str) -> Hold:
    state = f"cannot be merged yet ({clip(reason, 500).rstrip('.')})"
    return _for_people(facts, state, "Timon merges it once the forge allows.")


def in_queue(facts: Facts) -> Hold:
    return _busy(facts, "is in the forge's merge queue")


def dropped_by_queue(facts: Facts) -> Hold:
    state = f"has been given to the forge's merge queue {QUEUE_ENTRIES} times, and is not merged"
    return _for_people(facts, state, "See there why, and queue it yourself.")


def being_asked(task_id: int, link: str | None) -> Hold:
    """From a push until the forge has been seen to have it."""
    reason = f"Its branch is pushed, and Timon has yet to hear how {link or 'the forge'} takes it."
    return Hold(kind="forge_busy", reason=reason, hint=_ask_now(task_id))


def merged_elsewhere(task_id: int, pull: PullRequest, base: str) -> Hold:
    hint = Hint("Timon keeps looking. Once it is there, run {}.", marking_merged(task_id))
    state = f"was merged into {pull.base}, and {base} does not hold it"
    return _hold("pull_request", pull, state, hint)


def merged_without_it(task_id: int, pull: PullRequest, base: str) -> Hold:
    cure = Hint(
        "If that will do, run {}. If not, {} saves the work, and a restart opens a new one.",
        action("tasks.mark_merged", id=task_id, sha=pull.merged_sha),
        action("rounds.cancel", id=task_id),
    )
    state = f"was merged into {base} with other work in place of the task's"
    return _hold("pull_request", pull, state, cure)


def failed(task_id: int, reason: str, cure: str, *, needs_person: bool) -> Hold:
    again = action("worktrees.land", "Ask the forge now", id=task_id)
    return Hold(
        kind="forge_refused" if needs_person else "forge_unreachable",
        reason=reason,
        hint=Hint("{} To ask now, run {}.", cure, again),
    )


def gap(quiet_for: timedelta, *, is_busy: bool) -> timedelta:
    """Until the next look at one whose stamp stays the same. CI changes no stamp."""
    return timedelta() if is_busy and quiet_for < _LONGEST_CI else min(quiet_for / 2, LONGEST_GAP)
