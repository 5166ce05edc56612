"""A run, and its visits to nodes."""

from datetime import datetime
from typing import Any, Literal

from timon_core.rules.actions import Hint, action
from timon_core.rules.automation import templates
from timon_core.rules.errors import Conflict, InvalidInput, RateLimited, some
from timon_core.rules.json_objects import check_size
from timon_core.rules.lazy import frozen
from timon_core.rules.values import UNSET

MOST_VISITS = 1000
MOST_WORK = 100  # Visits that start an agent or a task.
MOST_RUNNING = 50  # For each workflow.
LARGEST_VALUE = 100_000  # Characters of an output, as JSON.

RunState = Literal["running", "done", "failed", "cancelled"]
VisitState = Literal["queued", "active", "done", "failed", "cancelled"]


@frozen(kw_only=True)
class NodeVisit:
    """One stay of a run at a node. `note` says what it waits for, or why it failed."""

    run_id: int
    workflow: str
    node_id: str
    type: str
    state: VisitState
    route: str | None
    output: Any
    note: str | None
    hint: str | None  # What a person can do, when it waits for one.
    task_id: int | None
    mission_id: int | None
    due_at: datetime | None
    started_at: datetime
    ended_at: datetime | None


@frozen(kw_only=True)
class WorkflowRunSummary:
    """`at` names the nodes where it now stands."""

    id: int
    workflow: str
    version: int
    project: str | None
    state: RunState
    at: tuple[str, ...]
    reason: str | None
    started_by: str
    started_at: datetime
    ended_at: datetime | None


@frozen(kw_only=True)
class WorkflowRun(WorkflowRunSummary):
    """A run with its nodes, in the order in which it came to them."""

    input: dict[str, Any]
    nodes: tuple[NodeVisit, ...]


def check_output(what: str, value: object) -> None:
    check_size(what, value, LARGEST_VALUE)


def check_input(slug: str, needed: list[str], input: dict[str, Any]) -> None:
    check_size("input", input, templates.LONGEST)
    if missing := [path for path in needed if templates.look_up(input, path) is UNSET]:
        raise InvalidInput(
            f"The workflow {slug} reads {some(f'input.{path}' for path in missing)}.",
            f"Add {some(missing)} to the input.",
        )


def check_room(slug: str, running: int) -> None:
    if running >= MOST_RUNNING:
        raise RateLimited(
            f"{MOST_RUNNING} runs of {slug} are under way, which is the limit.",
            Hint("Wait for one of {}, or cancel it.", action("workflows.runs", id=slug)),
        )


def check_running(id: int, state: str) -> None:
    if state != "running":
        raise Conflict(
            f"Run {id} is over: {state}.", Hint("See {}.", action("workflows.status", run_id=id))
        )
