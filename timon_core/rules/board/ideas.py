"""The notebook. An idea starts no work until it is promoted, and closes when its work lands."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Literal

from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import Conflict, Forbidden, InvalidInput
from timon_core.rules.lazy import frozen
from timon_core.rules.values import AtMost, Text

Urgency = Literal["critical", "bug", "minor", "idea"]
Urgencies = Annotated[Sequence[Urgency], AtMost(4)]
Progress = Literal["todo", "analyzed", "partial", "to_test", "done"]
IdeaState = Literal["open", "promoted", "done"]
Resolution = Literal["fixed", "declined", "duplicate", "needs_info", "in_progress", "planned"]
Reference = Annotated[str, Text(100, r"\S+", "a reference without spaces, such as TIM-0007")]
PublicNote = Annotated[str, Text(500)]
_Link = Annotated[str, Text(2000, r"(?i)https?://\S+", "an http or https address")]
Links = Annotated[Sequence[_Link], AtMost(50)]

OUTCOMES_PLUGIN = "todo-outcomes"
_CLOSING_OUTCOMES = ("fixed", "declined", "duplicate")


@frozen(kw_only=True)
class Idea:
    """A note in the TO DO column. `landed` of its `linked` tasks have landed."""

    id: int
    title: str
    description: str
    project: str | None
    author: str
    urgency: Urgency | None
    progress: Progress
    done: bool
    state: IdeaState
    links: tuple[str, ...]
    reference: str | None
    promoted_task_id: int | None
    task_ids: tuple[int, ...]
    landed: int
    linked: int
    resolution: Resolution | None
    public_note: str | None
    duplicate_of: str | None
    created_at: datetime
    updated_at: datetime


@frozen(kw_only=True)
class IdeaCount:
    """How many ideas have one state and one urgency."""

    state: IdeaState
    urgency: Urgency | None
    count: int


@frozen
class LinkedTask:
    id: int
    type: str
    # `void` ended with nothing to show: it neither closes the idea nor keeps it open.
    state: Literal["open", "landed", "void"]


def tally(tasks: Sequence[LinkedTask]) -> tuple[int, int]:
    """How many of the tasks that carry the idea out have landed, and how many there are."""
    work = [task for task in tasks if task.type != "research" and task.state != "void"]
    return sum(task.state == "landed" for task in work), len(work)


def progress_after_work(progress: Progress, tasks: Sequence[LinkedTask]) -> Progress:
    """Done with the last landing, partial before it, analyzed after research. Never reopened."""
    landed, linked = tally(tasks)
    if progress == "done" or 0 < landed == linked:
        return "done"
    if landed:
        return "partial"
    researched = any(task.type == "research" and task.state == "landed" for task in tasks)
    return "analyzed" if researched and progress == "todo" else progress


def progress_after_edit(
    current: Progress, *, tag: Progress | None, tick: bool | None, outcome: Resolution | None
) -> Progress:
    """The tick and the tag `done` are one fact. An outcome can set it, and never takes it away."""
    closes = outcome in _CLOSING_OUTCOMES
    said = {tick, tag and tag == "done", closes or None} - {None}
    if len(said) > 1:
        given = {"done": tick, "progress": tag, "resolution": outcome}
        values = ", ".join(f"{name} {value}" for name, value in given.items() if value is not None)
        raise InvalidInput(f"These contradict each other: {values}.", "Give only one of them.")
    if said == {True}:
        return "done"
    return tag or ("todo" if tick is False and current == "done" else current)


def check_reopening(idea_id: int, before: Progress, after: Progress, *, by_agent: bool) -> None:
    if by_agent and before == "done" and after != "done":
        raise Forbidden(
            f"Idea #{idea_id} is done, and only a person reopens one.", "Add a new idea."
        )


def state_of(progress: str, promoted_task_id: int | None) -> IdeaState:
    if progress == "done":
        return "done"
    return "open" if promoted_task_id is None else "promoted"


def check_promotion(idea_id: int, promoted_task_id: int | None) -> None:
    if promoted_task_id is not None:
        raise Conflict(
            f"Idea #{idea_id} was already promoted, to task #{promoted_task_id}.",
            f"For more work on it, create a task with --todo {idea_id}.",
        )


def check_outcome(
    *, enabled: bool, resolution: Resolution | None, duplicate_of: str | None
) -> None:
    if not enabled:
        raise Conflict(
            "Idea outcomes are switched off.",
            Hint("Switch them on with {}.", action("plugins.set_enabled", name=OUTCOMES_PLUGIN)),
        )
    if duplicate_of is not None and resolution != "duplicate":
        raise InvalidInput(
            f"duplicate_of {duplicate_of} goes only with the outcome duplicate.",
            "Set that outcome too, or leave duplicate_of out.",
        )


def is_new_outcome(before: str | None, after: str | None) -> bool:
    """Only a new outcome is passed on: not the same one again, a cleared one or an edited note."""
    return after is not None and after != before
