"""Tasks."""

from datetime import datetime
from typing import Any

from timon_core.foundation.operation import read, staged, write
from timon_core.foundation.rows import page_of
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import Transaction
from timon_core.host.repository import remove_folder
from timon_core.operations.board import editing, lifecycle
from timon_core.operations.board.floor import Floor
from timon_core.operations.board.merges import proven_merge, vouched_merge
from timon_core.operations.missions.logs import LogCursor, Source, read_log
from timon_core.operations.missions.runs import ask_to_stop
from timon_core.rules import tasks as rules
from timon_core.rules.errors import Conflict, InvalidInput, NotMerged
from timon_core.rules.readiness import Why
from timon_core.rules.tasks import (
    Deleted,
    Dependencies,
    Pipeline,
    Priority,
    StatusInput,
    Task,
    TaskType,
    Verdict,
)
from timon_core.rules.turns import Log
from timon_core.rules.values import (
    UNSET,
    Cursor,
    Id,
    Limit,
    Line,
    Model,
    Name,
    Page,
    Prose,
    Reason,
    Sha,
    Slug,
    Unset,
    given,
)
from timon_core.store.agents import agent_named, backend_named
from timon_core.store.missions import MissionRow, RunRow
from timon_core.store.projects import in_project, project_named
from timon_core.store.tasks import TaskRow, of_task, task_numbered, task_records


class Tasks(Area):
    """The cards of the Kanban."""

    @write("kanban:change", project=in_project)
    def create(
        self,
        *,
        title: Line,
        description: Prose = "",
        type: TaskType = "code",
        project: Slug | None = None,
        agent: Name | None = None,
        priority: Priority = 3,
        depends_on: Dependencies = (),
        pipeline: Pipeline | None = None,
        backend: Name | None = None,
        model: Model | None = None,
        start_at: datetime | None = None,
        idempotency_key: Line | None = None,
    ) -> Task:
        """Put a task on the board. A running engine starts it once it is ready.

        Args:
            title: What is to be done, in one line.
            description: The agent's brief, in Markdown.
            type: The kind of work, which picks the agent's role.
            project: The project. By default, the agent's.
            agent: Who should run it. By default, the holder of the role.
            priority: From 1 (someday) to 5 (urgent).
            depends_on: Tasks whose work must have landed first.
            pipeline: How a code task reaches the base. By default, full: review, then merge.
            backend: What to run it on, instead of the agent's backend.
            model: The model, instead of the agent's.
            start_at: Not before this time. Without an offset, it is in your time zone.
            idempotency_key: Sending the same key again gives the first result and adds nothing.
        """
        tx = self._tx
        owner = editing.owning_project(tx, type, project, agent)
        if type == "merge":
            raise InvalidInput(
                "A merge task cannot be created by hand.",
                "Create a code task: its merge is opened once its review approves it.",
            )
        fields = given(title=title, agent=agent, backend=backend, model=model, start_at=start_at)
        row: TaskRow = TaskRow.create(
            **editing.columns(tx, fields),
            **editing.lineage(tx),
            description=description,
            type=type,
            priority=priority,
            project_id=owner and owner.id,
            pipeline=(pipeline or "full") if type == "code" else None,
            lands=rules.needs_landing(type, in_repository=bool(owner and owner.git_dir)),
            account_id=tx.caller.account_id,
            created_at=tx.now,
            updated_at=tx.now,
        )
        if depends_on:
            editing.set_dependencies(tx, row, depends_on)
        lifecycle.announce(tx, row, "task.created", f"created: {row.title}")
        return row.record()

    @read("kanban:read", project=of_task)
    def get(self, id: Id) -> Task:
        """Show a task.

        Args:
            id: The task's id.
        """
        return task_numbered(id).record()

    @read("kanban:read", project=in_project)
    def list(
        self,
        *,
        project: Slug | None = None,
        status: StatusInput | None = None,
        type: TaskType | None = None,
        agent: Name | None = None,
        chain_id: Id | None = None,
        limit: Limit = 100,
        cursor: Cursor | None = None,
    ) -> Page[Task]:
        """List tasks: open ones in the order in which they start, then finished ones, newest first.

        Args:
            project: Only those of this project.
            status: Only those with this status.
            type: Only those of this type.
            agent: Only those assigned to this agent or run by it.
            chain_id: Only the reviews, repairs and merge of this code task.
            limit: The most to return.
            cursor: The `next_cursor` of the page before.
        """
        wanted: list[Any] = []
        if self._tx.caller.is_mission:
            wanted += [TaskRow.project_id == self._tx.caller.project_id]
        if project is not None:
            wanted += [TaskRow.project_id == project_named(project).id]
        if status == "DONE":
            wanted += [TaskRow.status.not_in(rules.OPEN)]
        elif status is not None:
            wanted += [TaskRow.status == rules.canonical(status)]
        if type is not None:
            wanted += [TaskRow.type == type]
        if agent is not None:
            agent_id = agent_named(agent).id
            wanted += [(TaskRow.agent_id == agent_id) | (TaskRow.run_by_id == agent_id)]
        if chain_id is not None:
            wanted += [TaskRow.chain_id == chain_id]
        return page_of(
            TaskRow, *wanted, limit=limit, cursor=cursor, records=task_records, order="position"
        )

    @write("kanban:change", project=of_task)
    def update(
        self,
        id: Id,
        *,
        title: Line | Unset = UNSET,
        description: Prose | Unset = UNSET,
        status: StatusInput | Unset = UNSET,
        agent: Name | Unset | None = UNSET,
        priority: Priority | Unset = UNSET,
        depends_on: Dependencies | Unset | None = UNSET,
        backend: Name | Unset | None = UNSET,
        model: Model | Unset | None = UNSET,
        start_at: datetime | Unset | None = UNSET,
    ) -> Task:
        """Change the given fields of a task.

        Args:
            id: The task's id.
            title: What is to be done, in one line.
            description: The agent's brief, in Markdown.
            status: PENDING restarts the task.
            agent: Who should run it.
            priority: From 1 (someday) to 5 (urgent).
            depends_on: Tasks whose work must have landed first. The list replaces the old one.
            backend: What to run it on, instead of the agent's backend.
            model: The model, instead of the agent's.
            start_at: Not before this time. Without an offset, it is in your time zone.
        """
        tx, row = self._tx, task_numbered(id)
        rules.check_editable(tx.caller, id, row.launched_by)
        fields = given(
            title=title,
            description=description,
            agent=agent,
            priority=priority,
            backend=backend,
            model=model,
            start_at=start_at,
        )
        runner = row.agent_id, row.backend, row.model
        if depends_on is not UNSET:
            editing.set_dependencies(tx, row, depends_on or ())
        if names := [*fields, *given(depends_on=depends_on)]:
            lifecycle.change(tx, row, **editing.columns(tx, fields))
            lifecycle.announce(tx, row, "task.updated", f"updated: {', '.join(names)}")
        if status is not UNSET:
            changed = runner != (row.agent_id, row.backend, row.model)
            editing.set_status(tx, row, rules.canonical(status), changed=changed)
        return row.record()

    @staged("kanban:change", project=of_task)
    def done(
        self,
        id: Id,
        *,
        comment: Prose | None = None,
        summary: Prose | None = None,
        verdict: Verdict | None = None,
        merged_sha: Sha | None = None,
    ) -> Task:
        """Close a task with its result. Timon then takes the work through review and merge.

        A merge task stays in progress until its commit has passed the check and is in the base.

        Args:
            id: The task's id.
            comment: The full report. For a review that asks for changes: what to change.
            summary: One or two plain sentences on what changed.
            verdict: Required for a review, and refused for any other task.
            merged_sha: Only for work that is in the base already: the commit that holds it.
        """
        with self._session.reading() as tx:
            _closable(tx, id, verdict, merged_sha)
        merged = merged_sha and proven_merge(self._session, id, merged_sha)
        with self._session.writing() as tx:
            row = _closable(tx, id, verdict, merged_sha)
            lifecycle.take_over(tx, row)
            lifecycle.finish(tx, row, comment=comment, summary=summary, verdict=verdict)
            if merged:
                lifecycle.land(tx, row, merged, checked=False)
        return self._settled(id)

    @staged("kanban:change", project=of_task)
    def block(self, id: Id, *, reason: Reason) -> Task:
        """Block a task that cannot be finished. If another agent is running it, that one stops.

        Args:
            id: The task's id.
            reason: What is in the way, and what would clear it.
        """
        with self._session.writing() as tx:
            row = task_numbered(id)
            rules.check_owned(tx.caller, id, row.launched_by, "block")
            rules.check_open(id, row.status)
            lifecycle.block(tx, row, reason)
        return self._settled(id)

    @staged("kanban:change", project=of_task, people_only=True)
    def mark_merged(self, id: Id, *, sha: Sha, comment: Prose | None = None) -> Task:
        """Record that a task's branch was merged outside Timon, and release its dependents.

        Args:
            id: The id of the code task, or of its merge.
            sha: The commit that merged it. One that the repository lacks is noted as not verified.
            comment: A note to add to the task.
        """
        commit, verified = vouched_merge(self._session, id, sha)
        with self._session.writing() as tx:
            row = task_numbered(id)
            rules.check_not_landed(id, row.head().merged_sha)
            note = None if verified else f"Marked as merged in {commit}, not verified."
            notes = "\n\n".join(filter(None, (row.comment, comment, note)))
            lifecycle.change(tx, row, comment=notes or None)
            lifecycle.land(tx, row, commit, checked=False, verified=verified)
        return self._settled(id)

    @write("kanban:change", project=of_task, people_only=True)
    def release(self, id: Id) -> Task:
        """Let the dependents of a code task that changed nothing start.

        Args:
            id: The task's id.
        """
        row = task_numbered(id)
        if not row.no_changes:
            raise Conflict(
                f"Task #{id} is not one that was closed without changes.",
                f"See `timon task why {id}`.",
            )
        lifecycle.change(self._tx, row, released=True)
        lifecycle.announce(self._tx, row, "task.released", "no longer holds its dependents")
        return row.record()

    @staged("kanban:change", project=of_task)
    def delete(self, id: Id, *, chain: bool = False) -> Deleted:
        """Delete a task that nothing needs, with its logs.

        Args:
            id: The task's id.
            chain: Delete its code task, reviews, repairs and merge together.
        """
        with self._session.writing() as tx:
            row = task_numbered(id)
            rules.check_editable(tx.caller, id, row.head().launched_by)
            ids = editing.delete(tx, row, chain=chain)
        for each in ids:
            remove_folder(self._session.home.runs(each))
        return Deleted(task_ids=tuple(ids))

    @read("kanban:read", project=of_task)
    def why(self, id: Id) -> Why:
        """Say where a task stands, and what would move it on.

        Args:
            id: The task's id.
        """
        running = self._session.home.engine_is_running()
        return Floor(self._tx).why(task_numbered(id), engine_running=running)

    @staged("kanban:read", project=of_task)
    def log(self, id: Id, *, limit: Limit = 1000, cursor: LogCursor | None = None) -> Log:
        """Read what a task's agents and checks printed. A code task's log covers its whole chain.

        Args:
            id: The task's id.
            limit: About the most entries to return.
            cursor: The `next_cursor` or `follow_cursor` of the page before.
        """
        with self._session.reading() as tx:
            row = task_numbered(id)
            why = Floor(tx).why(row, engine_running=True)
            ids = [id, *(step.id for step in row.steps() if row.lands)]
            backends = {
                mission.id: backend_named(mission.backend)
                for mission in MissionRow.where(MissionRow.task_id.in_(ids))
            }
            runs = RunRow.where(RunRow.task_id.in_(ids))
        sources = [Source(run, backends.get(run.mission_id or 0)) for run in runs]
        at_rest = why.needs_person or why.kind in ("done", "landed")
        live = not at_rest or any(run.ended_at is None for run in runs)
        return read_log(self._session.home, sources, cursor=cursor, limit=limit, live=live)

    def _settled(self, id: int) -> Task:
        """Stop what the change has voided, even with no engine running, and give the task."""
        with self._session.reading():
            void, task = lifecycle.void_runs(), task_numbered(id).record()
        ask_to_stop(self._session.home, void)
        return task


def _closable(tx: Transaction, id: int, verdict: Verdict | None, merged_sha: str | None) -> TaskRow:
    row = task_numbered(id)
    rules.check_owned(tx.caller, id, row.launched_by, "close")
    rules.check_open(id, row.status)
    rules.check_verdict(tx.caller, id, row.type, verdict)
    if row.type == "merge" and tx.caller.task_id != id and merged_sha is None:
        raise NotMerged(
            f"The merge #{id} is done only once its work is in the base.",
            f"If you have merged it yourself, run `timon task mark-merged {id} --sha SHA`.",
        )
    return row
