"""Tasks."""

from datetime import datetime

from timon_core.foundation.operation import read, staged, write
from timon_core.foundation.rows import page_of
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import EventRow
from timon_core.operations.board.filters import in_column, matching
from timon_core.operations.missions.logs import LogCursor
from timon_core.rules.board import agent_task_limits
from timon_core.rules.board import tasks as rules
from timon_core.rules.board.attachments import NewFiles, check_together
from timon_core.rules.board.attempts import AttemptNumber, Runners
from timon_core.rules.board.queue import Counts
from timon_core.rules.board.steering import Steered, Steering, SteeringText
from timon_core.rules.board.task_types import Pipeline, TaskType
from timon_core.rules.board.tasks import (
    Deleted,
    Dependencies,
    Priority,
    StatusInput,
    Task,
    TaskApproval,
    Titles,
    Verdict,
)
from timon_core.rules.board.wait_reasons import Why
from timon_core.rules.delivery.guards.flags import Meant
from timon_core.rules.missions.turns import Log
from timon_core.rules.team.agents import Names, PermissionMode
from timon_core.rules.team.pools import Pool
from timon_core.rules.team.projects import Grants
from timon_core.rules.values import (
    UNSET,
    CommitMessage,
    Cursor,
    Id,
    Label,
    Limit,
    Line,
    Model,
    Name,
    Page,
    Prose,
    Reason,
    Search,
    Sha,
    Slug,
    Unset,
    given,
)
from timon_core.store.board.task_records import task_record, task_records
from timon_core.store.board.tasks import TaskRow, of_task, status_counts, task_numbered
from timon_core.store.team.projects import in_project


class Tasks(Area):
    """The tasks of the Kanban."""

    @write("kanban:change", project=in_project)
    def create(
        self,
        *,
        title: Line,
        description: Prose = "",
        files: NewFiles = (),
        type: TaskType = "code",
        project: Slug | None = None,
        agent: Name | None = None,
        priority: Priority = 3,
        depends_on: Dependencies = (),
        after: Titles = (),
        pipeline: Pipeline | None = None,
        approval: TaskApproval | None = None,
        attempts: AttemptNumber | None = None,
        attempt_on: Runners = (),
        backend: Name | None = None,
        model: Model | None = None,
        fallback_backend: Name | None = None,
        fallback_model: Model | None = None,
        pool: Pool | None = None,
        permission_mode: PermissionMode | None = None,
        extra_allowed_tools: Grants = (),
        extra_skills: Names = (),
        extra_mcp_servers: Names = (),
        series: Label | None = None,
        plan_group: Label | None = None,
        todo_id: Id | None = None,
        start_at: datetime | None = None,
        idempotency_key: Line | None = None,
    ) -> Task:
        """Put a task on the board. A running engine starts it once it is ready.

        Args:
            title: What is to be done, in one line.
            description: The agent's brief, in Markdown.
            files: Images and documents for its agent. If one is refused, no task is created.
            type: The kind of work, which picks the agent's role.
            project: The project. By default, the agent's.
            agent: Who should run it. By default, the holder of the role.
            priority: From 1 (someday) to 5 (urgent).
            depends_on: Tasks whose work must have landed first.
            after: The same, by their titles in its series.
            pipeline: How a code task reaches the base. By default, full: review, then merge.
                In code-self its agent lands it; in code-group a merge task that depends on it does.
            approval: Hold it for a person before it lands.
            attempts: Do it so many times at once, under one budget. One attempt lands.
            attempt_on: BACKEND or BACKEND:MODEL, for each attempt in turn.
            backend: What to run it on, instead of the agent's backend.
            model: The model, instead of the agent's.
            fallback_backend: What it moves to on a usage limit. With none, it waits for the reset.
            fallback_model: The model there.
            pool: The pool of other machines that runs it, instead of the agent's.
            permission_mode: How much its agent may do, for this task only.
            extra_allowed_tools: More commands for this task only, such as 'Bash(make:*)'.
            extra_skills: Skills beside its agent's.
            extra_mcp_servers: MCP servers beside its agent's.
            series: The job that it is part of, whose models it follows.
            plan_group: Its group in that series.
            todo_id: The idea that it carries out, which closes when its work lands.
            start_at: Not before this time. Without an offset, it is in your time zone.
            idempotency_key: Sending the same key again gives the first result and adds nothing.
        """
        from timon_core.operations.board import task_fields
        from timon_core.operations.board.attachments import attach
        from timon_core.operations.board.attempts import plan_attempts
        from timon_core.operations.board.dependencies import task_titled

        fields = given(
            title=title,
            description=description,
            agent=agent,
            priority=priority,
            approval=approval,
            backend=backend,
            model=model,
            fallback_backend=fallback_backend,
            fallback_model=fallback_model,
            pool=pool,
            permission_mode=permission_mode,
            extra_allowed_tools=extra_allowed_tools or (),
            extra_skills=extra_skills or (),
            extra_mcp_servers=extra_mcp_servers or (),
            series=series,
            plan_group=plan_group,
            todo_id=todo_id,
            start_at=start_at,
        )
        needs = [*depends_on, *(task_titled(title, series) for title in after)]
        check_together(files)
        row = task_fields.create(self._tx, type, project, pipeline, needs, fields)
        plan_attempts(self._tx, row, attempts, attempt_on)
        for file in files:
            attach(self._tx, row, file.name, file.content)
        return task_record(row)

    @read("kanban:read", project=of_task)
    def get(self, id: Id) -> Task:
        """Show a task.

        Args:
            id: The task's id.
        """
        return task_record(task_numbered(id))

    @read("kanban:read", project=in_project)
    def list(
        self,
        *,
        project: Slug | None = None,
        status: StatusInput | None = None,
        type: TaskType | None = None,
        agent: Name | None = None,
        search: Search | None = None,
        series: Label | None = None,
        chain_id: Id | None = None,
        fold: bool = False,
        limit: Limit = 100,
        cursor: Cursor | None = None,
    ) -> Page[Task]:
        """List tasks: open ones in the order in which they start, then finished ones, latest first.

        Args:
            project: Only those of this project.
            status: Only those with this status.
            type: Only those of this type.
            agent: Only those assigned to this agent or run by it.
            search: Only those with this id, or this in their title, description or agent's name.
            series: Only those of this series.
            chain_id: Only the reviews, repairs and merge of this code task.
            fold: Leave those steps out: their code task stands for the chain.
            limit: The most to return.
            cursor: The `next_cursor` of the page before.
        """
        fold = fold and chain_id is None and type is None and status in (None, "DONE")
        wanted = matching(
            self._tx.caller, project=project, agent=agent, search=search, series=series, fold=fold
        )
        if status is not None:
            wanted += [in_column(status)]
        if type is not None:
            wanted += [TaskRow.type == type]
        if chain_id is not None:
            wanted += [TaskRow.chain_id == chain_id]
        return page_of(
            TaskRow, *wanted, limit=limit, cursor=cursor, records=task_records, order="position"
        )

    @read("kanban:read", project=in_project)
    def count(
        self,
        *,
        project: Slug | None = None,
        agent: Name | None = None,
        search: Search | None = None,
        series: Label | None = None,
    ) -> Counts:
        """Count the tasks of each status that match.

        Args:
            project: Only those of this project.
            agent: Only those assigned to this agent or run by it.
            search: Only those with this id, or this in their title, description or agent's name.
            series: Only those of this series.
        """
        wanted = matching(
            self._tx.caller, project=project, agent=agent, search=search, series=series, fold=False
        )
        return status_counts(*wanted)

    @write("kanban:change", project=of_task)
    def update(
        self,
        id: Id,
        *,
        title: Line | Unset = UNSET,
        description: Prose | Unset = UNSET,
        type: TaskType | Unset = UNSET,
        status: StatusInput | Unset = UNSET,
        agent: Name | Unset | None = UNSET,
        priority: Priority | Unset = UNSET,
        approval: TaskApproval | Unset | None = UNSET,
        depends_on: Dependencies | Unset | None = UNSET,
        backend: Name | Unset | None = UNSET,
        model: Model | Unset | None = UNSET,
        fallback_backend: Name | Unset | None = UNSET,
        fallback_model: Model | Unset | None = UNSET,
        pool: Pool | Unset | None = UNSET,
        permission_mode: PermissionMode | Unset | None = UNSET,
        extra_allowed_tools: Grants | Unset | None = UNSET,
        extra_skills: Names | Unset | None = UNSET,
        extra_mcp_servers: Names | Unset | None = UNSET,
        series: Label | Unset | None = UNSET,
        plan_group: Label | Unset | None = UNSET,
        todo_id: Id | Unset | None = UNSET,
        start_at: datetime | Unset | None = UNSET,
    ) -> Task:
        """Change the given fields of a task.

        Args:
            id: The task's id.
            title: What is to be done, in one line.
            description: The agent's brief, in Markdown.
            type: The kind of work. It can change until the task first starts.
            status: PENDING restarts the task.
            agent: Who should run it.
            priority: From 1 (someday) to 5 (urgent).
            approval: Hold it for a person before it lands.
            depends_on: Tasks whose work must have landed first. The list replaces the old one.
            backend: What to run it on, instead of the agent's backend.
            model: The model, instead of the agent's.
            fallback_backend: What it moves to on a usage limit. With none, it waits for the reset.
            fallback_model: The model there.
            pool: The pool of other machines that runs it, instead of the agent's.
            permission_mode: How much its agent may do, for this task only.
            extra_allowed_tools: More commands for this task only, such as 'Bash(make:*)'.
            extra_skills: Skills beside its agent's.
            extra_mcp_servers: MCP servers beside its agent's.
            series: The job that it is part of, whose models it follows.
            plan_group: Its group in that series.
            todo_id: The idea that it carries out, which closes when its work lands.
            start_at: Not before this time. Without an offset, it is in your time zone.
        """
        from timon_core.operations.board import task_fields

        fields = given(
            title=title,
            description=description,
            type=type,
            agent=agent,
            priority=priority,
            approval=approval,
            depends_on=depends_on or (),
            backend=backend,
            model=model,
            fallback_backend=fallback_backend,
            fallback_model=fallback_model,
            pool=pool,
            permission_mode=permission_mode,
            extra_allowed_tools=extra_allowed_tools or (),
            extra_skills=extra_skills or (),
            extra_mcp_servers=extra_mcp_servers or (),
            series=series,
            plan_group=plan_group,
            todo_id=todo_id,
            start_at=start_at,
        )
        row = task_numbered(id)
        task_fields.update(
            self._tx, row, fields, None if status is UNSET else rules.canonical(status)
        )
        return task_record(row)

    @write("kanban:change", project=of_task, people_only=True)
    def steer(self, id: Id, *, message: SteeringText) -> Steered:
        """Tell the agent that works on a chain something, and say when it will hear it.

        The message also goes into the briefs of the chain's later reviews and repairs.

        Args:
            id: The id of any task of the chain.
            message: What the agent is to know or to do differently.
        """
        from timon_core.operations.board import steering

        return steering.steer(self._tx, task_numbered(id), message)

    @read("kanban:read", project=of_task, people_only=True)
    def steers(self, id: Id) -> Steering:
        """Show what a chain has been steered with, and whether it can still be steered.

        Args:
            id: The id of any task of the chain.
        """
        from timon_core.operations.board import steering

        return steering.steering_of(task_numbered(id))

    @staged("kanban:change", project=of_task)
    def done(
        self,
        id: Id,
        *,
        comment: Prose | None = None,
        summary: Prose | None = None,
        verdict: Verdict | None = None,
        merged_sha: Sha | None = None,
        commit_message: CommitMessage | None = None,
        meant: Meant = (),
        attempt: AttemptNumber | None = None,
    ) -> Task:
        """Close a task with its result. Timon then takes the work through review and merge.

        A merge task stays in progress until its commit has passed the check and is in the base.

        Args:
            id: The task's id.
            comment: The full report. For a review that asks for changes: what to change.
            summary: One or two plain sentences on what changed.
            verdict: Required for a review, and refused for any other task.
            merged_sha: For a code-self task, the full id of the commit in the base that holds it.
            commit_message: The message of the commit that will land the whole change.
            meant: Paths that a guard sent back and that are meant to land. A person decides.
            attempt: For a review that compares attempts, the one that it picks.
        """
        from timon_core.operations.board import task_results

        task_results.close(
            self._session,
            id,
            comment=comment,
            summary=summary,
            verdict=verdict,
            merged_sha=merged_sha,
            commit_message=commit_message,
            meant=meant,
            attempt=attempt,
        )
        return self._settled(id)

    @staged("kanban:change", project=of_task)
    def block(self, id: Id, *, reason: Reason) -> Task:
        """Block a task that cannot be finished. If another agent is running it, that one stops.

        Args:
            id: The task's id. That of a finished head stands for the step that its chain is at.
            reason: What is in the way, and what would clear it.
        """
        from timon_core.operations.board import blocking
        from timon_core.operations.board.landing_race import ahead_of_landing

        with ahead_of_landing(self._session, id) as (tx, landed):
            row = task_numbered(id)
            agent_task_limits.check_owned(tx.caller, id, row.launched_by, "block")
            blocking.block(tx, row, reason, landed)
        return self._settled(id)

    @write("kanban:change", project=of_task, people_only=True)
    def approve(self, id: Id, *, commit: Sha | None = None, merge: bool = False) -> Task:
        """Let work that is held for a person go on to the check and the base.

        Args:
            id: The id of any task of the chain.
            commit: The commit that you have read. If another waits by now, nothing is approved.
            merge: Where people do the merging, have Timon merge this one.
        """
        from timon_core.operations.board.approval import approve

        head = task_numbered(id).head()
        approve(self._tx, head, commit, to_merge=merge)
        return task_record(head)

    @staged("kanban:change", project=of_task, people_only=True)
    def mark_merged(self, id: Id, *, sha: Sha, comment: Prose | None = None) -> Task:
        """Record that a task's branch was merged outside Timon, and release its dependents.

        Args:
            id: The id of the code task, or of its merge.
            sha: The commit that merged it. Unless it holds the work, the task is "not verified".
            comment: A note to add to the task.
        """
        from timon_core.operations.board import task_results

        task_results.mark_merged(self._session, id, sha, comment)
        return self._settled(id)

    @write("kanban:change", project=of_task, people_only=True)
    def release(self, id: Id) -> Task:
        """Let the dependents of a task that ended with nothing in the base start.

        Args:
            id: The task's id.
        """
        from timon_core.operations.board import task_results

        task_results.release(self._tx, row := task_numbered(id))
        return task_record(row)

    @staged("kanban:change", project=of_task, people_only=True)
    def revert(self, id: Id) -> Task:
        """Take a landed task back out of the base, through the gate. Gives the new merge task.

        Args:
            id: The task's id.
        """
        from timon_core.operations.board.reverts import open_revert

        return self.get(open_revert(self._session, id))

    @staged("kanban:change", project=of_task)
    def delete(self, id: Id, *, chain: bool = False) -> Deleted:
        """Delete a pending or blocked task that nothing needs, with its files and logs.

        Args:
            id: The task's id.
            chain: Delete its code task, reviews, repairs and merge together, done ones too.
        """
        from timon_core.host.folder_removal import remove_folder
        from timon_core.operations.board import chain_stop, task_deletion

        chain_stop.finish_stopping(self._session, id)
        with self._session.writing() as tx:
            ids = task_deletion.delete(tx, task_numbered(id), chain=chain)
            told = EventRow.where(EventRow.task_id.in_(ids), EventRow.kind == "worktree.rescued")
        for each in ids:
            remove_folder(self._session.home.runs(each))
        return Deleted(task_ids=tuple(ids), rescued=tuple(each.data["ref"] for each in told))

    @read("kanban:read", project=of_task)
    def why(self, id: Id) -> Why:
        """Say where a task stands, and what would move it on.

        Args:
            id: The task's id.
        """
        from timon_core.operations.board.live_work import LiveWork
        from timon_core.operations.board.why import explain

        running = self._session.home.engine_is_running()
        return explain(LiveWork(self._tx), task_numbered(id), engine_running=running)

    @staged("kanban:read", project=of_task)
    def log(
        self, id: Id, *, checks: bool = False, limit: Limit = 1000, cursor: LogCursor | None = None
    ) -> Log:
        """Read what a task's agents and checks printed. A code task's log covers its whole chain.

        Args:
            id: The task's id.
            checks: Only what the project's set-up and check printed.
            limit: About the most entries to return.
            cursor: The `next_cursor` or `follow_cursor` of the page before.
        """
        from timon_core.operations.board.task_log import log_of

        return log_of(self._session, id, checks=checks, limit=limit, cursor=cursor)

    def _settled(self, id: int) -> Task:
        """Stop what the change has voided, even with no engine running, and give the task."""
        from timon_core.operations.board import chain_stop

        with self._session.reading():
            task = task_record(task_numbered(id))
        chain_stop.stop_void_runs(self._session)
        return task
