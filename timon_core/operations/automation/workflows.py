"""Workflows and their runs."""

from typing import Any

from timon_core.foundation.operation import Arguments, read, staged, write
from timon_core.foundation.rows import page_of
from timon_core.foundation.session import Area
from timon_core.operations.automation import (
    workflow_run_records,
    workflow_steps,
    workflow_validation,
)
from timon_core.operations.automation.delegations import delegation_columns
from timon_core.operations.automation.nodes import node_types, types_in
from timon_core.operations.automation.nodes.kind import Walk
from timon_core.operations.board import task_status
from timon_core.operations.missions.runs import see_off
from timon_core.rules.access.permissions import require_project
from timon_core.rules.actions import Hint, action
from timon_core.rules.automation import ownership
from timon_core.rules.automation.ownership import IdOrName
from timon_core.rules.automation.workflows import drafts, runs, validation
from timon_core.rules.automation.workflows.definitions import (
    FIRST_DRAFT,
    NodeType,
    WorkflowDefinition,
)
from timon_core.rules.automation.workflows.drafts import Workflow, WorkflowSummary, WorkflowVersion
from timon_core.rules.automation.workflows.runs import RunState, WorkflowRun, WorkflowRunSummary
from timon_core.rules.changes import updated
from timon_core.rules.errors import Conflict, NotFound, some
from timon_core.rules.values import UNSET, Cursor, Id, Limit, Line, Page, Slug, Unset
from timon_core.store.automation.triggers import TriggerRow
from timon_core.store.automation.workflows import VersionRow, WorkflowRow, WorkflowRunRow
from timon_core.store.team.projects import in_project, project_named, within


def _its_project(arguments: Arguments) -> list[int | None]:
    """Here `slug` names the workflow."""
    return in_project({"project": arguments.get("project")})


class Workflows(Area):
    """Graphs of nodes. A person edits and publishes one; a run follows a published version."""

    @write("kanban:change", project=_its_project, people_only=True)
    def create(
        self,
        *,
        slug: Slug,
        definition: WorkflowDefinition | None = None,
        description: Line | None = None,
        project: Slug | None = None,
        replace: bool = False,
    ) -> Workflow:
        """Make a workflow. It is a draft, and cannot run until it is published.

        Args:
            slug: Its name.
            definition: Its nodes and edges. By default, only a start.
            description: What it is for.
            project: The project of its agents and tasks.
            replace: Replace the draft of the workflow that has this name. Its versions stay.
        """
        tx, row = self._tx, WorkflowRow.first(WorkflowRow.slug == slug)
        ownership.check_name("workflow", slug, taken=False)
        if row is not None and not replace:
            raise Conflict(
                f"There is already a workflow {row.slug}.",
                "Choose another name, or give replace to overwrite its draft.",
            )
        draft = (
            workflow_validation.read_whole(definition)
            if definition
            else row.draft
            if row
            else FIRST_DRAFT
        )
        if row is not None:
            self.update(row.id, description=description or UNSET, project=project or UNSET)
            return workflow_validation.redraft(tx, WorkflowRow.by_id(row.id), draft)
        owned = WorkflowRow.select().where(WorkflowRow.account_id == tx.caller.account_id)
        ownership.check_room("workflow", owned.count())
        created = WorkflowRow.create(
            slug=slug,
            description=(description or "").strip(),
            project_id=project_named(project).id if project else None,
            account_id=tx.caller.account_id,
            draft=draft,
            updated_at=tx.now,
        )
        workflow_validation.announce(tx, created, "created", "is created")
        return workflow_validation.record(created)

    @read("kanban:read", project=in_project)
    def list(
        self, *, project: Slug | None = None, limit: Limit = 100, cursor: Cursor | None = None
    ) -> Page[WorkflowSummary]:
        """List workflows.

        Args:
            project: Only those of this project, and those of none.
            limit: The most to return.
            cursor: The `next_cursor` of the page before.
        """
        wanted = within(self._tx.caller, WorkflowRow.project_id, project)
        return page_of(
            WorkflowRow,
            *(each | WorkflowRow.project_id.is_null() for each in wanted),
            limit=limit,
            cursor=cursor,
            records=lambda rows: map(workflow_validation.summary, rows),
        )

    @read("kanban:read")
    def get(self, id: IdOrName) -> Workflow:
        """Show a workflow with its draft. Read it right before you propose a change.

        Args:
            id: The workflow's id or slug.
        """
        return workflow_validation.record(workflow_validation.visible(self._tx, id))

    @read("kanban:read")
    def node_types(self) -> Page[NodeType]:
        """List the types of node, with their settings and ports. No others exist."""
        return Page(tuple(node_types().values()))

    @write("kanban:change", project=in_project, people_only=True)
    def update(
        self,
        id: IdOrName,
        *,
        description: Line | Unset | None = UNSET,
        project: Slug | Unset | None = UNSET,
    ) -> Workflow:
        """Change what a workflow is for, or the project of its later runs.

        Args:
            id: The workflow's id or slug.
            description: What it is for.
            project: The project of its agents and tasks.
        """
        row = workflow_validation.own(self._tx, id)
        before = workflow_validation.record(row)
        if description is not UNSET:
            row.change(description=(description or "").strip())
        if project is not UNSET:
            row.change(project_id=project_named(project).id if project else None)
        row.change(updated_at=self._tx.now)
        after = workflow_validation.record(row)
        workflow_validation.announce(self._tx, row, "updated", f"is {updated(before, after)}")
        return after

    @write("kanban:change", people_only=True)
    def publish(self, id: IdOrName, *, revision: Id | None = None) -> WorkflowVersion:
        """Freeze the draft as the version that new runs follow. Those under way keep theirs.

        Args:
            id: The workflow's id or slug.
            revision: Refuse if the draft is no longer at this revision.
        """
        tx = self._tx
        row = workflow_validation.own(tx, id, revision)
        workflow_validation.admit(tx, workflow_validation.read_whole(row.draft), row.project_id)
        last = row.published()
        if last is None or drafts.difference(last.definition, row.draft):
            number = last.number + 1 if last else 1
            VersionRow.create(
                workflow_id=row.id,
                number=number,
                definition=row.draft,
                published_by=tx.caller.name,
                published_at=tx.now,
            )
            workflow_validation.announce(tx, row, "published", f"is published as version {number}")
        return self.version(row.id)

    @read("kanban:read")
    def version(self, id: IdOrName, *, number: Id | None = None) -> WorkflowVersion:
        """Show a published version.

        Args:
            id: The workflow's id or slug.
            number: Which. By default, the latest.
        """
        row = workflow_validation.visible(self._tx, id)
        latest = workflow_validation.published(row).number
        wanted = VersionRow.workflow_id == row.id, VersionRow.number == (number or latest)
        if (found := VersionRow.first(*wanted)) is None:
            raise NotFound(f"{row.slug} has no version {number}.", f"Its latest is {latest}.")
        return WorkflowVersion(
            workflow=row.slug,
            version=found.number,
            definition=found.definition,
            published_by=found.published_by,
            published_at=found.published_at,
        )

    @write("kanban:change", people_only=True)
    def delete(self, id: IdOrName) -> Workflow:
        """Delete a workflow with its versions and past runs. Their tasks and missions stay.

        Args:
            id: The workflow's id or slug.
        """
        row = workflow_validation.own(self._tx, id)
        if (record := workflow_validation.record(row)).running:
            raise Conflict(
                f"The workflow {row.slug} is running.",
                Hint(
                    "Cancel each of {} first.",
                    action("workflows.runs", id=row.slug, state="running"),
                ),
            )
        if triggers := TriggerRow.where(TriggerRow.workflow_id == row.id):
            raise Conflict(
                f"The workflow {row.slug} is started by the {some(t.label for t in triggers)}.",
                Hint("Remove it first with {}.", action("triggers.remove", id=triggers[0].name)),
            )
        row.delete_instance()
        workflow_validation.announce(self._tx, row, "deleted", "is deleted")
        return record

    @write("kanban:change")
    def run(
        self,
        slug: Slug,
        *,
        input: dict[str, Any] | None = None,
        idempotency_key: Line | None = None,
    ) -> WorkflowRun:
        """Start the latest published version of a workflow. It acts with your rights.

        Args:
            slug: The workflow's slug.
            input: The values of its places, such as {"bug": "the login"} for {{input.bug}}.
            idempotency_key: Sending the same key again gives the first result and starts nothing.
        """
        tx = self._tx
        row = workflow_validation.visible(tx, slug)
        version = workflow_validation.published(row)
        needed = validation.inputs_of(version.definition, types_in(version.definition))
        runs.check_input(row.slug, needed, input or {})
        runs.check_room(row.slug, row.running())
        project_id = row.project_id or tx.caller.project_id
        require_project(tx.caller, project_id)
        workflow_validation.admit(tx, version.definition, project_id)
        delegation = delegation_columns(tx)
        run = WorkflowRunRow.create(
            workflow_id=row.id,
            version=version.number,
            project_id=project_id,
            input=input or {},
            untrusted=bool(tx.caller.delegation or delegation["causes"]),
            started_by=tx.caller.name,
            started_at=tx.now,
            **delegation,
        )
        walk = Walk(self._session, tx, run)
        workflow_steps.arrive(
            walk, next(n.id for n in walk.definition.nodes if n.type == "start"), None
        )
        walk.announce("workflow.started", "has started")
        return workflow_run_records.record(run)

    @read("kanban:read")
    def runs(
        self,
        id: IdOrName | None = None,
        *,
        state: RunState | None = None,
        limit: Limit = 20,
        cursor: Cursor | None = None,
    ) -> Page[WorkflowRunSummary]:
        """List runs, newest first: your own, and those of your workflows.

        Args:
            id: Only those of the workflow with this id or slug.
            state: Only those in this state.
            limit: The most to return.
            cursor: The `next_cursor` of the page before.
        """
        wanted = workflow_run_records.visible_runs(self._tx.caller)
        wanted += (
            [WorkflowRunRow.workflow_id == workflow_validation.visible(self._tx, id).id]
            if id
            else []
        )
        wanted += [WorkflowRunRow.state == state] if state else []
        return page_of(
            WorkflowRunRow,
            *wanted,
            limit=limit,
            cursor=cursor,
            records=lambda rows: map(workflow_run_records.summary, rows),
            backwards=True,
        )

    @read("kanban:read")
    def status(self, run_id: Id) -> WorkflowRun:
        """Show a run with its nodes.

        Args:
            run_id: The run's id.
        """
        return workflow_run_records.record(
            workflow_run_records.run_numbered(self._tx.caller, run_id)
        )

    @staged("kanban:change", people_only=True)
    def cancel(self, run_id: Id) -> WorkflowRun:
        """End a run. Its agents are stopped and its open tasks blocked. Nothing is deleted.

        Args:
            run_id: The run's id.
        """
        with self._session.writing() as tx:
            run = workflow_run_records.run_numbered(tx.caller, run_id)
            runs.check_running(run.id, run.state)
            reason = f"{tx.caller.name} has cancelled it."
            workflow_steps.finish(Walk(self._session, tx, run), "cancelled", reason)
            void = task_status.void_runs()
        see_off(self._session, void)
        return self.status(run_id)
