"""Workflows, their proposals and their runs."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from timon_cli import layout
from timon_cli.terminal import Style, Styled, say
from timon_cli.views.records import columns

if TYPE_CHECKING:
    from timon_core import Timon
    from timon_core.records import (
        NodeType,
        NodeVisit,
        Page,
        Workflow,
        WorkflowDefinition,
        WorkflowProposal,
        WorkflowRun,
        WorkflowRunSummary,
        WorkflowSummary,
        WorkflowVersion,
    )

_STATES: dict[str, Style] = {"done": "green", "failed": "red", "active": "cyan", "running": "cyan"}
_SIGNS: dict[str, tuple[str, Style]] = {"before": ("-", "red"), "after": ("+", "green")}


def row(workflow: WorkflowSummary) -> dict[str, object]:
    return {
        "slug": workflow.slug,
        "version": _version(workflow),
        "project": workflow.project,
        "running": workflow.running or None,
        "proposals": workflow.proposals or None,
        "description": workflow.description,
    }


def details(_: Timon, workflow: Workflow) -> None:
    layout.fields(row(workflow) | {"revision": workflow.revision, "inputs": workflow.inputs})
    layout.heading("Draft")
    _graph(workflow.draft)
    if workflow.problems:
        layout.heading("Before it can be published")
        for problem in workflow.problems:
            layout.paragraph(f"{problem.message} {problem.hint}", lead="  ")
    elif workflow.unpublished:
        say()
        layout.paragraph(f"Publish the draft with `timon workflow publish {workflow.slug}`.")


def deleted(_: Timon, workflow: Workflow) -> None:
    say(f"Deleted the workflow {workflow.slug}.")


def published(timon: Timon, version: WorkflowVersion) -> None:
    layout.paragraph(f"{version.workflow} is at version {version.version}.", style="bold")
    start = f"timon workflow run {version.workflow}"
    if inputs := timon.workflows.get(version.workflow).inputs:
        layout.paragraph(f"Start it with `{start} --input JSON`. It reads {', '.join(inputs)}.")
    else:
        layout.paragraph(f"Start it with `{start}`.")


def version(_: Timon, version: WorkflowVersion) -> None:
    layout.fields(columns("workflow", "version", "published_by", "published_at")(version))
    say()
    _graph(version.definition)


def node_types(_: Timon, page: Page[NodeType]) -> None:
    for type in page.items:
        layout.heading(type.name)
        layout.paragraph(type.description, lead="  ")
        for each in type.settings:
            notes = [each.kind if not each.choices else " | ".join(each.choices)]
            notes += ["required"] * each.required + [f"default {each.default}"] * bool(each.default)
            layout.paragraph(f"{each.description} ({', '.join(notes)})", lead=f"  {each.name:13}")
        for port in type.ports:
            layout.paragraph(port.description, lead=Styled(f"  → {port.name:11}", "cyan"))


def proposal_row(proposal: WorkflowProposal) -> dict[str, object]:
    return columns("id", "workflow", "state", "author", "rationale")(proposal)


def proposal(timon: Timon, proposal: WorkflowProposal) -> None:
    layout.fields(proposal_row(proposal) | {"by": proposal.decided_by, "reason": proposal.reason})
    layout.heading("Changes")
    for change in proposal.changes:
        sides = {side: v for side in _SIGNS if (v := getattr(change, side)) is not None}
        if not sides:  # An edge has no value.
            sides = {"after" if change.change == "added" else "before": ""}
        for side, value in sides.items():
            sign, style = _SIGNS[side]
            text = f"{change.subject}: {layout.text_of(value)}".removesuffix(": ")
            layout.paragraph(text, lead=Styled(f"  {sign} ", style), style=style)
    say()
    if proposal.state == "pending":
        accept = f"timon workflow proposal accept {proposal.id}"
        if proposal.stale:
            layout.paragraph("The draft has changed since. Accepting undoes that.", style="yellow")
            accept += f" --revision {timon.workflows.get(proposal.workflow).revision}"
        layout.paragraph(f"Run `{accept}` or `timon workflow proposal reject {proposal.id}`.")
    elif proposal.state == "accepted":
        layout.paragraph(f"Publish the draft with `timon workflow publish {proposal.workflow}`.")


def run_row(run: WorkflowRunSummary) -> dict[str, object]:
    return {
        "run": run.id,
        "workflow": run.workflow,
        "version": run.version,
        "state": _state(run.state),
        "at": run.at,
        "started": run.started_at,
        "by": run.started_by,
        "reason": run.reason,
    }


def started(_: Timon, run: WorkflowRun) -> None:
    layout.paragraph(
        f"Started run {run.id} of {run.workflow}, version {run.version}.", style="bold"
    )
    layout.paragraph(
        f"It moves while `timon run` or `timon serve` runs. See `timon workflow status {run.id}`."
    )


def run(_: Timon, run: WorkflowRun) -> None:
    layout.fields(run_row(run) | {"input": _plain(run.input or None)})
    say()
    layout.table([_visit_row(visit) for visit in run.nodes])
    for visit in run.nodes:
        if visit.hint:
            asking(visit)


def closed(_: Timon, visit: NodeVisit) -> None:
    say(f"The node {visit.node_id} of run {visit.run_id} is closed, by {visit.route}.")


def waiting(_: Timon, page: Page[NodeVisit]) -> None:
    for visit in page.items:
        asking(visit)
    if not page.items:
        say("No run waits for you.")


def asking(visit: NodeVisit) -> None:
    layout.heading(f"Workflow {visit.workflow}, run {visit.run_id}, at {visit.node_id}")
    layout.paragraph(f"{visit.note}\n{visit.hint}", lead="  ")


def _visit_row(visit: NodeVisit) -> dict[str, object]:
    until = visit.due_at if visit.state == "active" and visit.type != "http" else None
    work = (
        f"#{visit.task_id}" if visit.task_id else visit.mission_id and f"mission {visit.mission_id}"
    )
    return {
        "node": visit.node_id,
        "type": visit.type,
        "state": _state(visit.state),
        "route": visit.route,
        "work": work,
        "until": until,
        "result": None if visit.hint else (visit.note or _plain(visit.output) or "")[:200],
    }


def _graph(definition: WorkflowDefinition) -> None:
    for node in definition.nodes:
        say(Styled(f"  {node.id}", "bold"), Styled(f"  {node.type}", "dim"))
        for name, value in node.settings.items():
            layout.paragraph(layout.text_of(value).strip(), lead=Styled(f"    {name}: ", "dim"))
        for edge in (edge for edge in definition.edges if edge.source == node.id):
            say(Styled(f"    {edge.port} → {edge.target}", "cyan"))


def _version(workflow: WorkflowSummary) -> str:
    if workflow.version is None:
        return "draft only"
    return f"{workflow.version}{', and a newer draft' * workflow.unpublished}"


def _state(state: str) -> Styled:
    return Styled(state, _STATES.get(state, "plain"))


def _plain(value: object) -> str | None:
    return value if isinstance(value, str | None) else json.dumps(value, ensure_ascii=False)
