"""The board as a screen draws it."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

from timon_core.foundation.operation import read
from timon_core.foundation.rows import page_of
from timon_core.foundation.session import Area
from timon_core.operations.board.filters import in_column, matching
from timon_core.operations.board.kanban import tiles
from timon_core.operations.board.model_choice import Planner
from timon_core.rules.access.permissions import require_project
from timon_core.rules.board.kanban import Column, Columns, Graph, Tile
from timon_core.rules.board.model_choice import Plan
from timon_core.rules.board.task_types import TaskType
from timon_core.rules.board.tasks import StatusInput
from timon_core.rules.errors import InvalidInput
from timon_core.rules.values import Between, Cursor, Id, Limit, Name, Page, Search, Slug
from timon_core.store.board.task_records import task_records
from timon_core.store.board.tasks import (
    IS_OPEN,
    POSITION,
    DependencyRow,
    TaskRow,
    of_task,
    task_numbered,
)
from timon_core.store.team.agents import agent_named
from timon_core.store.team.projects import in_project, project_named, which_project, within


class Board(Area):
    """Tasks with all that a board shows beside them."""

    @read("kanban:read", project=in_project, people_only=True)
    def column(
        self,
        *,
        status: StatusInput,
        project: Slug | None = None,
        agent: Name | None = None,
        search: Search | None = None,
        limit: Limit = 100,
        cursor: Cursor | None = None,
    ) -> Column:
        """Show one column. In Done, a code task stands for its chain, unless you search.

        Args:
            status: The column.
            project: Only tasks of this project.
            agent: Only those assigned to this agent or run by it.
            search: Only those with this id, or this in their title, description or agent's name.
            limit: The most to return.
            cursor: The `next_cursor` of the page before.
        """
        done = status == "DONE"
        filters = {"project": project, "agent": agent, "search": search, "series": None}
        wanted = matching(self._tx.caller, **filters, fold=done and not search)
        wanted += [in_column(status)]
        if status == "PENDING" and not search:  # An attempt that has been checked needs no card.
            is_idle = (TaskRow.type == "merge") & TaskRow.commit.is_null()
            wanted += [~is_idle | TaskRow.attempt_of.is_null()]
        page = page_of(
            TaskRow, *wanted, limit=limit, cursor=cursor, records=self._tiles, order="position"
        )
        total = TaskRow.select().where(*wanted).count()
        return Column(items=page.items, next_cursor=page.next_cursor, total=total)

    @read("kanban:read", project=in_project, people_only=True)
    def columns(
        self,
        *,
        project: Slug | None = None,
        agent: Name | None = None,
        search: Search | None = None,
        pending: Limit = 15,
        in_progress: Limit = 15,
        blocked: Limit = 15,
        done: Limit = 15,
    ) -> Columns:
        """Show the four columns as of one moment, so that a task on the move is in exactly one.

        Args:
            project: Only tasks of this project.
            agent: Only those assigned to this agent or run by it.
            search: Only those with this id, or this in their title, description or agent's name.
            pending: The most to return of that column.
            in_progress: The most to return of that column.
            blocked: The most to return of that column.
            done: The most to return of that column.
        """
        column = partial(self.column, project=project, agent=agent, search=search)
        return Columns(
            pending=column(status="PENDING", limit=pending),
            in_progress=column(status="IN_PROGRESS", limit=in_progress),
            blocked=column(status="BLOCKED", limit=blocked),
            done=column(status="DONE", limit=done),
        )

    @read("kanban:read", project=of_task, people_only=True)
    def chain(self, id: Id) -> Page[Tile]:
        """Show a task's whole chain: its code task, then the reviews, repairs and merge.

        Args:
            id: The id of any task of the chain.
        """
        task = task_numbered(id)
        return Page(tuple(self._tiles([task.head(), *task.steps()])))

    @read("kanban:read", project=in_project, people_only=True)
    def graph(
        self, *, project: Slug | None = None, limit: Annotated[int, Between(1, 500)] = 100
    ) -> Graph:
        """Show the open tasks that wait or are waited for, and what they depend on.

        Args:
            project: Only open tasks of this project.
            limit: The most open tasks to return, of those that start first.
        """
        caller, links = self._tx.caller, DependencyRow.select
        waits = TaskRow.id.in_(links(DependencyRow.task_id))
        is_needed = TaskRow.id.in_(links(DependencyRow.needs_id))
        own = within(caller, TaskRow.project_id, project)
        linked = TaskRow.select().where(IS_OPEN, waits | is_needed, *own)
        first = [task.id for task in linked.order_by(POSITION).limit(limit)]
        needed = links(DependencyRow.needs_id).where(DependencyRow.task_id.in_(first))
        shown = TaskRow.id.in_(first) | TaskRow.id.in_(needed)
        rows = TaskRow.where(shown, *within(caller, TaskRow.project_id))
        return Graph(tasks=tuple(task_records(rows)), unlisted=linked.where(~shown).count())

    @read("kanban:read", project=in_project, people_only=True)
    def plan(
        self,
        *,
        project: Slug | None = None,
        type: TaskType = "code",
        agent: Name | None = None,
        like: Id | None = None,
    ) -> Plan:
        """Show who would run a task, and on what, if it chose no model of its own.

        Args:
            project: The task's project. By default, the agent's.
            type: The kind of work.
            agent: Who the task names.
            like: A task whose series, group and orchestrator it would have.
        """
        caller, draft = self._tx.caller, task_numbered(like) if like else TaskRow()
        require_project(caller, draft.project_id)
        named = agent_named(agent) if agent else None
        if named is not None:
            require_project(caller, named.project_id)
            draft.project_id = draft.project_id or named.project_id
        elif project is None:
            raise InvalidInput("Neither a project nor an agent is given.", which_project())
        if project is not None:
            draft.project_id = project_named(project).id
        draft.type, draft.agent_id = type, named.id if named else None
        draft.backend = draft.model = draft.fallback_backend = draft.fallback_model = None
        return Planner(self._tx).plan(draft).plan

    def _tiles(self, rows: Sequence[TaskRow]) -> list[Tile]:
        return tiles(self._tx, rows, engine_running=self._session.home.engine_is_running())
