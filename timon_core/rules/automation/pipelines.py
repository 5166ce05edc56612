"""Templates of tasks that depend on each other."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any, Literal

from timon_core.rules.automation import templates
from timon_core.rules.board.task_types import Pipeline, TaskType
from timon_core.rules.board.tasks import Priority
from timon_core.rules.errors import InvalidInput, show, some
from timon_core.rules.json_objects import check_size
from timon_core.rules.lazy import frozen
from timon_core.rules.values import UNSET, AtMost, Line, Model, Name, Prose, Slug

MOST_STEPS = 100
Progress = Literal["running", "blocked", "done"]


@frozen(kw_only=True)
class PipelineStep:
    """One task to be. Its title and description may hold places such as {{input.name}}."""

    id: Name
    title: Line
    description: Prose = ""
    depends_on: Annotated[Sequence[Name], AtMost(MOST_STEPS)] = ()
    type: TaskType = "code"
    agent: Name | None = None
    project: Slug | None = None
    priority: Priority = 3
    pipeline: Pipeline | None = None
    backend: Name | None = None
    model: Model | None = None


@frozen(kw_only=True)
class PipelineDefinition:
    """The steps, in any order."""

    steps: Annotated[Sequence[PipelineStep], AtMost(MOST_STEPS)]


@frozen(kw_only=True)
class PipelineTemplate:
    """A pipeline. `inputs` are the values that a run must be given."""

    id: int
    name: str
    description: str
    project: str | None
    inputs: tuple[str, ...]
    definition: PipelineDefinition
    created_by: str
    created_at: datetime


@frozen(kw_only=True)
class StepTask:
    """The task of one step. It is `done` once its work has landed, or needs no landing."""

    step: str
    task_id: int
    title: str
    status: Literal["pending", "running", "blocked", "done"]


@frozen(kw_only=True)
class PipelineRun:
    """One run of a pipeline, and how its tasks stand."""

    run_id: int
    pipeline: str
    status: Progress
    input: dict[str, Any]
    steps: tuple[StepTask, ...]
    created_at: datetime


def check(steps: Sequence[PipelineStep]) -> None:
    if not steps:
        raise InvalidInput(
            "The definition has no steps.", 'Give {"steps": [{"id": "fix", "title": "Fix it"}]}.'
        )
    ids = Counter(step.id for step in steps)
    for step in steps:
        if ids[step.id] > 1:
            raise InvalidInput(f"Two steps have the id {step.id}.", "Give each its own.")
        for needed in step.depends_on:
            if needed not in ids:
                raise InvalidInput(
                    f"The step {step.id} depends on {show(needed)}, which is no step.",
                    f"Use one of {some(ids)}.",
                )
        templates.check(_words(step), ["input"], where=f"The step {step.id}")
    in_order(steps)


def in_order(steps: Sequence[PipelineStep]) -> list[PipelineStep]:
    """Each after those that it depends on."""
    by_id = {step.id: step for step in steps}
    try:
        ids = list(TopologicalSorter({s.id: s.depends_on for s in steps}).static_order())
    except CycleError as error:
        raise InvalidInput(
            f"The steps {' → '.join(error.args[1])} would wait for each other.",
            "Take one of those dependencies out.",
        ) from None
    return [by_id[id] for id in ids]


def inputs_of(steps: Sequence[PipelineStep]) -> tuple[str, ...]:
    paths = (path for step in steps for path in templates.paths_in(_words(step), "input"))
    return tuple(dict.fromkeys(filter(None, (path.partition(".")[2] for path in paths))))


def check_input(steps: Sequence[PipelineStep], given: dict[str, Any]) -> None:
    check_size("input", given, templates.LONGEST)
    if missing := [path for path in inputs_of(steps) if templates.look_up(given, path) is UNSET]:
        raise InvalidInput(
            f"The input lacks {some(missing)}.",
            f'Give an object such as {{"{missing[0].partition(".")[0]}": …}}.',
        )


def progress_of(steps: Sequence[StepTask]) -> Progress:
    statuses = {step.status for step in steps}
    return "blocked" if "blocked" in statuses else "done" if statuses == {"done"} else "running"


def _words(step: PipelineStep) -> str:
    return f"{step.title}\n{step.description}"
