"""The pipelines and workflows that name an agent, which hold its name and not its id."""

from collections.abc import Iterator

import attrs

from timon_core.rules.automation.workflows.definitions import WorkflowDefinition, WorkflowNode
from timon_core.rules.board.agent_choice import MAIN_AGENT
from timon_core.rules.errors import Conflict, some
from timon_core.store.automation.pipelines import PipelineRow
from timon_core.store.automation.workflows import (
    ProposalRow,
    VersionRow,
    WorkflowRow,
    WorkflowRunRow,
)

_DEFAULTS = {"agent": MAIN_AGENT, "task": None}  # By the type of node.


def follow(old: str, new: str) -> None:
    """Published versions follow too: runs are under way in them, and the agent is the same."""
    for pipeline in _pipelines(old):
        steps = pipeline.definition["steps"]
        steps = [step | {"agent": new} if _is(step.get("agent"), old) else step for step in steps]
        pipeline.change(definition=pipeline.definition | {"steps": steps})
    for workflow in WorkflowRow.select():
        if _names(workflow.draft, old):
            draft = _renamed(workflow.draft, old, new)
            workflow.change(draft=draft, revision=workflow.revision + 1)
    for table, column in (
        (VersionRow, "definition"),
        (ProposalRow, "definition"),
        (ProposalRow, "base"),
    ):
        for row in table.select():
            if _names(definition := getattr(row, column), old):
                row.change(**{column: _renamed(definition, old, new)})


def check_unnamed(name: str) -> None:
    users = [f"the pipeline {row.name}" for row in _pipelines(name)]
    for workflow in WorkflowRow.select():
        if any(_names(definition, name) for definition in _in_use(workflow)):
            users.append(f"the workflow {workflow.slug}")
    if users:
        raise Conflict(
            f"{name} is still named by {some(users)}.",
            "Name another agent there, or delete those. A workflow must be published again, and "
            "its earlier runs must have ended.",
        )


def _pipelines(name: str) -> list[PipelineRow]:
    return [
        row
        for row in PipelineRow.select()
        if any(_is(step.get("agent"), name) for step in row.definition["steps"])
    ]


def _in_use(workflow: WorkflowRow) -> Iterator[WorkflowDefinition]:
    yield workflow.draft
    if published := workflow.published():
        yield published.definition
    running = WorkflowRunRow.select(WorkflowRunRow.version).where(
        WorkflowRunRow.workflow_id == workflow.id, WorkflowRunRow.ended_at.is_null()
    )
    for row in VersionRow.where(
        VersionRow.workflow_id == workflow.id, VersionRow.number.in_(running)
    ):
        yield row.definition


def _names(definition: WorkflowDefinition, name: str) -> bool:
    return any(_is(_agent_of(node), name) for node in definition.nodes)


def _renamed(definition: WorkflowDefinition, old: str, new: str) -> WorkflowDefinition:
    for node in definition.nodes:
        if _is(_agent_of(node), old):
            settings = {name: value for name, value in node.settings.items() if name != "agent"}
            renamed = attrs.evolve(node, settings=settings)
            if _agent_of(renamed) != new:  # A default is left out, so equal nodes compare equal.
                renamed = attrs.evolve(node, settings=node.settings | {"agent": new})
            definition = definition.with_node(renamed)
    return definition


def _agent_of(node: WorkflowNode) -> str | None:
    return node.settings.get("agent", _DEFAULTS[node.type]) if node.type in _DEFAULTS else None


def _is(named: str | None, name: str) -> bool:
    return named is not None and named.lower() == name.lower()
