"""Closing the nodes of a run that wait for an agent or a person."""

from typing import Any

from timon_core.foundation.operation import read, write
from timon_core.foundation.session import Area
from timon_core.operations.automation import workflow_run_records, workflow_steps
from timon_core.operations.automation.nodes import kind_of
from timon_core.operations.automation.nodes.kind import Leave
from timon_core.rules.actions import Hint, action
from timon_core.rules.automation.workflows import runs
from timon_core.rules.automation.workflows.definitions import Wording
from timon_core.rules.automation.workflows.runs import NodeVisit, WorkflowRun
from timon_core.rules.errors import Conflict, Forbidden, InvalidInput, show, some
from timon_core.rules.values import Id, Page, Slug
from timon_core.store.automation.workflows import VisitRow, WorkflowRow, WorkflowRunRow


class WorkflowNodes(Area):
    """An agent node belongs to its mission, and an approval to the people who see the run."""

    @write("kanban:change")
    def done(
        self,
        *,
        output: str | dict[str, Any] | None = None,
        route: Slug = "done",
        run_id: Id | None = None,
        node_id: Slug | None = None,
    ) -> NodeVisit:
        """Close the workflow node that you were started for. The run goes on when your turn ends.

        Args:
            output: Text or an object, for the nodes that follow.
            route: The port to leave by.
            run_id: The run. By default, your own.
            node_id: The node. Needed only while you hold several.
        """
        tx = self._tx
        visit = self._owned(run_id, node_id)
        walk = workflow_steps.walk_of(self._session, tx, visit)
        kind, node = kind_of(visit.type), walk.definition.node(visit.node_id)
        ports = kind.type.ports_of(node)
        if node.settings.get("routes") and not walk.definition.targets(node.id, "done"):
            ports.remove("done")  # Or a forgotten route would end the branch without a word.
        if route not in ports:
            raise InvalidInput(
                f"The node {node.id} has no route {show(route)}.", f"Give one of {some(ports)}."
            )
        runs.check_output("output", output)
        if tx.caller.is_mission:
            visit.change(route=route, output=output)
            walk.announce("workflow.moved", f"has the result of {node.id}", node_id=node.id)
        else:
            if not walk.visits(*_held_by(visit.mission_id), VisitRow.id != visit.id):
                kind.abandon(walk, visit, f"{tx.caller.name} has closed its node.")
            workflow_steps.make(
                walk, visit, Leave(route, output, f"{tx.caller.name} has closed it.")
            )
        return workflow_run_records.visit_record(walk.slug, visit)

    @write("kanban:change", people_only=True)
    def approve(
        self, run_id: Id, node_id: Slug | None = None, *, comment: Wording | None = None
    ) -> WorkflowRun:
        """Say yes to what a run asks.

        Args:
            run_id: The run's id.
            node_id: The approval node. Needed only while several wait.
            comment: A note for the nodes that follow.
        """
        return self._decide(run_id, node_id, "approved", comment)

    @write("kanban:change", people_only=True)
    def reject(
        self, run_id: Id, node_id: Slug | None = None, *, comment: Wording | None = None
    ) -> WorkflowRun:
        """Say no to what a run asks.

        Args:
            run_id: The run's id.
            node_id: The approval node. Needed only while several wait.
            comment: Why, for the nodes that follow.
        """
        return self._decide(run_id, node_id, "rejected", comment)

    @read("kanban:read", people_only=True)
    def waiting(self) -> Page[NodeVisit]:
        """List the nodes at which your runs wait for a person."""
        found = []
        live = WorkflowRunRow.id.in_(
            VisitRow.select(VisitRow.run_id).where(VisitRow.ended_at.is_null())
        )
        for run in WorkflowRunRow.where(live, *workflow_run_records.visible_runs(self._tx.caller)):
            slug = WorkflowRow.by_id(run.workflow_id).slug
            active = VisitRow.where(VisitRow.run_id == run.id, VisitRow.state == "active")
            found += [workflow_run_records.visit_record(slug, visit) for visit in active]
        return Page(tuple(visit for visit in found if visit.hint))

    def _decide(
        self, run_id: int, node_id: str | None, port: str, comment: str | None
    ) -> WorkflowRun:
        tx = self._tx
        visit = _one(self._active(run_id, VisitRow.type == "approval"), node_id, "approval", run_id)
        if visit.due_at and visit.due_at <= tx.now:
            raise Conflict(
                f"The time for the approval {visit.node_id} is up.",
                Hint(
                    "Let `timon run` take it further, and see {}.",
                    action("workflows.status", run_id=run_id),
                ),
            )
        walk = workflow_steps.walk_of(self._session, tx, visit)
        note = f"{tx.caller.name} has {port} it" + (f": {comment}" if comment else ".")
        workflow_steps.make(
            walk, visit, Leave(port, {"by": tx.caller.name, "comment": comment}, note)
        )
        return workflow_run_records.record(walk.run)

    def _owned(self, run_id: int | None, node_id: str | None) -> VisitRow:
        caller = self._tx.caller
        if not caller.is_mission:
            if run_id is None:
                raise InvalidInput("Outside a mission, no run is your own.", "Give run_id.")
            agents = self._active(run_id, VisitRow.mission_id.is_null(False))
            return _one(agents, node_id, "agent node", run_id)
        named = [VisitRow.run_id == run_id] if run_id else []
        named += [VisitRow.node_id == node_id] if node_id else []
        if not (own := VisitRow.where(VisitRow.mission_id == caller.mission_id, *named)):
            which = "that node" if named else "a node of any workflow"
            raise Forbidden(
                f"{caller.name} does not own {which}.",
                "Close only the node that your prompt names.",
            )
        if not (still_open := [row for row in own if row.ended_at is None and row.route is None]):
            raise Conflict(f"The node {own[-1].node_id} is closed already.", "End your turn.")
        return _one(still_open, node_id, "node", own[0].run_id)

    def _active(self, run_id: int, which: Any) -> list[VisitRow]:
        run = workflow_run_records.run_numbered(self._tx.caller, run_id)
        runs.check_running(run.id, run.state)
        return VisitRow.where(VisitRow.run_id == run.id, VisitRow.state == "active", which)


def _held_by(mission_id: int | None) -> tuple[Any, ...]:
    return VisitRow.mission_id == mission_id, VisitRow.ended_at.is_null()


def _one(visits: list[VisitRow], node_id: str | None, noun: str, run_id: int) -> VisitRow:
    """The oldest, where a run has come to one node several times."""
    fitting = [visit for visit in visits if node_id in (None, visit.node_id)]
    if not fitting:
        raise Conflict(
            f"Run {run_id} is not at " + (f"the {noun} {node_id}." if node_id else f"any {noun}."),
            Hint("See {}.", action("workflows.status", run_id=run_id)),
        )
    if len(names := dict.fromkeys(visit.node_id for visit in fitting)) > 1:
        raise InvalidInput(f"Run {run_id} is at {some(names)}.", "Give one of them as node_id.")
    return fitting[0]
