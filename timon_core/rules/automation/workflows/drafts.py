"""A workflow's draft, its frozen versions, and the changes that agents propose."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, Literal

from timon_core.rules.actions import Hint, action
from timon_core.rules.automation.workflows.definitions import WorkflowDefinition, WorkflowNode
from timon_core.rules.automation.workflows.validation import WorkflowProblem
from timon_core.rules.errors import Conflict
from timon_core.rules.lazy import frozen

MOST_PROPOSALS = 10  # That wait, for each workflow.

ProposalState = Literal["pending", "accepted", "rejected"]


@frozen(kw_only=True)
class WorkflowSummary:
    """`version` is the latest published. `unpublished` says that the draft differs from it."""

    id: int
    slug: str
    description: str
    project: str | None
    owner: str
    version: int | None
    unpublished: bool
    proposals: int  # Those that wait for a person.
    running: int
    updated_at: datetime


@frozen(kw_only=True)
class Workflow(WorkflowSummary):
    """A workflow with its draft, whose `revision` grows with each change."""

    draft: WorkflowDefinition
    revision: int
    problems: tuple[WorkflowProblem, ...]
    inputs: tuple[str, ...]  # What a run of the published version needs.
    optional_inputs: tuple[str, ...]  # What only its conditions read.


@frozen(kw_only=True)
class WorkflowVersion:
    """A draft as it was published. It never changes."""

    workflow: str
    version: int
    definition: WorkflowDefinition
    published_by: str
    published_at: datetime


@frozen(kw_only=True)
class WorkflowChange:
    """One line of a difference: a node, a setting of one, or an edge."""

    change: Literal["added", "removed", "changed"]
    node_id: str | None  # None for an edge.
    subject: str
    before: Any = None
    after: Any = None


@frozen(kw_only=True)
class WorkflowProposal:
    """An agent's new definition. `changes` are what accepting does, or did, to the draft.

    It is `stale` when the draft has changed since, so that accepting would undo those changes.
    """

    id: int
    workflow: str
    state: ProposalState
    author: str
    rationale: str
    definition: WorkflowDefinition
    changes: tuple[WorkflowChange, ...]
    stale: bool
    created_at: datetime
    decided_by: str | None
    reason: str | None


def difference(old: WorkflowDefinition, new: WorkflowDefinition) -> tuple[WorkflowChange, ...]:
    before, after = ({node.id: node for node in each.nodes} for each in (old, new))
    nodes = (c for id in after | before for c in _of_node(id, before.get(id), after.get(id)))
    gone = (edge for edge in old.edges if edge not in new.edges)
    come = (edge for edge in new.edges if edge not in old.edges)
    return (
        *nodes,
        *(WorkflowChange(change="removed", node_id=None, subject=f"edge {e}") for e in gone),
        *(WorkflowChange(change="added", node_id=None, subject=f"edge {e}") for e in come),
    )


def _of_node(
    id: str, old: WorkflowNode | None, new: WorkflowNode | None
) -> Iterator[WorkflowChange]:
    yield from _of_value(id, f"node {id}", old and old.type, new and new.type)
    before, after = (node.settings if node else {} for node in (old, new))
    for name in after | before:
        yield from _of_value(id, f"{id}.{name}", before.get(name), after.get(name))


def _of_value(id: str, subject: str, before: object, after: object) -> Iterator[WorkflowChange]:
    if before != after:
        change: Any = "added" if before is None else "removed" if after is None else "changed"
        yield WorkflowChange(change=change, node_id=id, subject=subject, before=before, after=after)


def renamed_route(old: WorkflowNode, new: WorkflowNode) -> tuple[str, str] | None:
    """One route in the place of another is the same route, so its edges stay."""
    before, after = (node.settings.get("routes", []) for node in (old, new))
    changed = [(was, now) for was, now in zip(before, after, strict=False) if was != now]
    return changed[0] if len(before) == len(after) and len(changed) == 1 else None


def check_revision(slug: str, present: int, read: int | None) -> None:
    if read is not None and read != present:
        raise Conflict(
            f"The draft of {slug} is at revision {present}, and you have read revision {read}.",
            Hint("Read it again with {}.", action("workflows.get", id=slug)),
        )


def check_pending(id: int, state: str, decided_by: str | None) -> None:
    if state != "pending":
        raise Conflict(
            f"{decided_by} has {state} proposal {id} already.", "Ask the agent for a new one."
        )
