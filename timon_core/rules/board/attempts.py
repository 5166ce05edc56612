"""Several attempts at one brief, of which one is picked to land."""

from collections.abc import Sequence
from typing import Annotated, Literal

from timon_core.rules.actions import Blank, Hint, action, partial_action
from timon_core.rules.delivery.guards.flags import Flag, listed
from timon_core.rules.errors import Conflict, InvalidInput, some
from timon_core.rules.lazy import frozen
from timon_core.rules.missions.quoting import with_output
from timon_core.rules.values import AtMost, Between, Text, clip

MOST = 5
AttemptNumber = Annotated[int, Between(1, MOST)]
Runners = Annotated[
    Sequence[Annotated[str, Text(300, r"[\w.-]+(:[^\s-]\S*)?", "BACKEND or BACKEND:MODEL")]],
    AtMost(MOST),
]
AttemptState = Literal[
    "pending", "coding", "checking", "passed", "unchecked", "failed", "cancelled", "picked"
]
_GOOD = ("passed", "unchecked")
_UNDER_WAY = ("pending", "coding", "checking")


@frozen(kw_only=True)
class Attempt:
    """One go at a head's brief. It is a task of its own, `task_id`, once the head has started.

    Its `commit` has `passed` the check, or is `unchecked` since the project has none. `findings`
    say why it failed, and `reason` why it was picked. `ref` keeps its work once it has ended.
    """

    number: int
    task_id: int | None
    state: AttemptState
    backend: str | None
    model: str | None
    commit: str | None
    summary: str | None
    flags: tuple[Flag, ...]
    findings: str | None
    reason: str | None
    ref: str | None


def runners(count: int | None, given: Sequence[str]) -> list[tuple[str | None, str | None]]:
    """The backend and model of each attempt. Those beyond the list run as the task would."""
    count = count or len(given) or 1
    if len(given) > count or (given and count == 1):
        raise InvalidInput(
            f"{some(given)} is given for {count} attempt{'s' * (count > 1)}.",
            "Ask for more attempts. For a single one, give backend and model instead.",
        )
    pairs = [(backend, model or None) for backend, _, model in (g.partition(":") for g in given)]
    return [*pairs, *[(None, None)] * (count - len(given))] if count > 1 else []


def check_feasible(task_type: str, pipeline: str | None, *, lands: bool) -> None:
    if task_type != "code" or pipeline != "full" or not lands:
        raise InvalidInput(
            "Only a code task of a git repository, in the full pipeline, can have attempts.",
            "Leave the attempts out.",
        )


def under_way(attempts: Sequence[Attempt]) -> list[Attempt]:
    return [each for each in attempts if each.state in _UNDER_WAY]


def passing(attempts: Sequence[Attempt]) -> list[Attempt]:
    return [each for each in attempts if each.state in _GOOD]


def next_step(
    attempts: Sequence[Attempt], *, person_picks: bool
) -> Literal["start", "wait", "block", "ask", "take", "compare"]:
    if any(each.task_id is None for each in attempts):
        return "start"
    if under_way(attempts):
        return "wait"
    if not (passed := passing(attempts)):
        return "block"
    return "ask" if person_picks else "compare" if passed[1:] else "take"


def none_passed(head_id: int, attempts: Sequence[Attempt]) -> str:
    causes = (
        f"Attempt {each.number}: {clip(each.findings or 'It was cancelled.', 4000)}"
        for each in attempts
    )
    opening = f"None of its {len(attempts)} attempts has passed. A retry has them all repaired."
    if checked := some(each.number for each in attempts if each.commit):
        pick = partial_action("rounds.pick", "Pick one", id=head_id, attempt=Blank("K"))
        opening = Hint("{} To go on with one alone ({}), run {}.", opening, checked, pick)
    return Hint("{}\n\n{}", opening, "\n\n".join(causes))


def chosen(head_id: int, attempts: Sequence[Attempt], number: int | None) -> Attempt:
    """The attempt that a person or a reviewer names."""
    if picked := next((each for each in attempts if each.state == "picked"), None):
        raise Conflict(
            f"Attempt {picked.number} of task #{head_id} has been picked already.",
            Hint("See {}.", action("tasks.why", id=head_id)),
        )
    if not attempts:
        raise Conflict(
            f"Task #{head_id} has a single attempt, so there is nothing to pick.",
            "Create a task with --attempts for that.",
        )
    ended = [each for each in attempts if each.commit and each.state in (*_GOOD, "failed")]
    if number is None or number > len(attempts):
        offered = some(each.number for each in passing(attempts) or ended)
        raise InvalidInput(
            f"Task #{head_id} has {len(attempts)} attempts, and {number or 'none'} is named.",
            f"Give one of these as attempt: {offered}." if offered else "Wait until one has ended.",
        )
    if (attempt := attempts[number - 1]) not in ended:
        raise Conflict(
            f"Attempt {number} of task #{head_id} has no checked work ({attempt.state}).",
            Hint("See {}.", action("tasks.why", id=attempt.task_id or head_id)),
        )
    return attempt


def check_seen(attempt: Attempt, seen: str | None) -> None:
    if seen and not (commit := str(attempt.commit)).startswith(seen.lower()):
        raise Conflict(
            f"Attempt {attempt.number} is now at {commit[:10]}, not {seen}.",
            Hint("Read {} again.", action("worktrees.diff", id=attempt.task_id)),
        )


def check_passed(attempt: Attempt) -> None:
    if attempt.state not in _GOOD:
        raise InvalidInput(
            f"Attempt {attempt.number} has failed its check.", "Pick one of those in your brief."
        )


def comparison(head_id: int, base: str, attempts: Sequence[Attempt]) -> str:
    """The brief of the reviewer that picks."""
    parts = [
        f"Task #{head_id} was done in several attempts, and those below have not failed a check. "
        "Review each, and pick the best: only that one can land. Your folder holds none of them. "
        "Close with its number as `attempt` (`--attempt K`), and with your reasons in the comment. "
        "The verdict is on that attempt, and the changes that you request go to its coder."
    ]
    for each in attempts:
        parts += [f"### Attempt {each.number}: `git diff {base}...{each.commit}`"]
        if each.summary:
            parts += [with_output("Its author says:", clip(each.summary, 4000))]
        if each.flags:
            parts += [f"Timon's guards found:\n{listed(each.flags)}"]
    return "\n\n".join(parts)


def check_decided(head_id: int, attempts: Sequence[Attempt]) -> None:
    """For what needs the one worktree of a chain."""
    if attempts and not any(each.state == "picked" for each in attempts):
        own = some(f"#{each.task_id}" for each in attempts if each.task_id)
        raise Conflict(
            f"Task #{head_id} has {len(attempts)} attempts, and none has been picked yet.",
            f"Name the task of one: {own}." if own else "Wait until they have started.",
        )
