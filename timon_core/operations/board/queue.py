"""The board as a whole: its state, and holding it still."""

from datetime import datetime

import attrs

from timon_core.foundation.callers import MemberRow
from timon_core.foundation.operation import read, staged, write
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import last_event_id
from timon_core.host.delivery.previews.preview_job import PreviewJob
from timon_core.operations.board import task_status
from timon_core.operations.board.live_work import LiveWork
from timon_core.operations.board.report import report
from timon_core.operations.board.stop_everything import stop_everything
from timon_core.operations.board.why import explain
from timon_core.operations.missions.runs import see_off
from timon_core.rules.access.permissions import require_project
from timon_core.rules.actions import Hint
from timon_core.rules.board import report_markdown
from timon_core.rules.board.pauses import resuming_board
from timon_core.rules.board.queue import QueueStatus, Stopped
from timon_core.rules.board.report import Report
from timon_core.rules.board.scorecard import Scorecard, scorecard
from timon_core.rules.board.usage import ChainUsage
from timon_core.rules.errors import Conflict, InvalidInput
from timon_core.rules.values import Cursor, Label, Limit, Slug
from timon_core.store.board.results import results
from timon_core.store.board.tasks import IS_OPEN, POSITION, TaskRow, of_series, status_counts
from timon_core.store.board.usage import used_by_chains
from timon_core.store.forges.polls import forge_waits
from timon_core.store.team.projects import PauseRow, in_project, paused, project_named, within

_LISTED = 100


class Queue(Area):
    """What the engine is doing, and the switches that hold it."""

    @read("kanban:read", people_only=True)
    def status(self) -> QueueStatus:
        """Show what runs, and what waits and why."""
        tx, live_work, pauses = self._tx, LiveWork(self._tx), paused()
        running, hidden = self._session.home.engine_is_running(), tx.caller.hidden_projects
        visible = within(tx.caller, TaskRow.project_id)
        live = (t for t in live_work.tasks.values() if t.project_id not in hidden)
        moving = (task for task in live if task.id not in live_work.stalled)
        working = sorted({task.head_id for task in moving if live_work.is_owed_a_step(task)})
        heads = TaskRow.select().where(IS_OPEN, TaskRow.chain_id.is_null(), *visible)
        at_rest = heads.where(TaskRow.id.not_in(working), TaskRow.attempt_of.is_null())
        blocked_first = at_rest.order_by(TaskRow.status != "BLOCKED", POSITION).limit(_LISTED)
        explained = [
            tuple(explain(live_work, t, engine_running=running) for t in tasks)
            for tasks in (map(TaskRow.by_id, working[:_LISTED]), blocked_first)
        ]
        used = used_by_chains(working[:_LISTED])
        return QueueStatus(
            at=tx.now,
            engine_running=running,
            paused=pauses.board,
            paused_projects=tuple(slug for id, slug in pauses.projects.items() if id not in hidden),
            paused_series=tuple(sorted(_known(pauses.series, hidden))),
            counts=status_counts(*visible),
            busy=live_work.is_busy(),
            next_at=live_work.next_due(),
            working=explained[0],
            waiting=explained[1],
            unlisted=len(working) + at_rest.count() - sum(map(len, explained)),
            last_event_id=last_event_id(),
            usage=tuple(ChainUsage(chain_id=id, used=used[id]) for id in sorted(used)),
            forges=forge_waits(hidden),
        )

    @staged("kanban:read", project=in_project)
    def report(
        self,
        *,
        since: datetime | None = None,
        project: Slug | None = None,
        limit: Limit = 100,
        cursor: Cursor | None = None,
        markdown: bool = False,
    ) -> Report:
        """Show one row for each chain: what needs a person and the cure, then what landed.

        Args:
            since: Open chains, and those that ended since this time. By default, 24 hours ago.
            project: Only those of this project.
            limit: The most to return.
            cursor: The `next_cursor` of the page before.
            markdown: Write it as Markdown, ready to paste.
        """
        page = report(self._session, since=since, project=project, limit=limit, cursor=cursor)
        return attrs.evolve(page, markdown=report_markdown.markdown(page)) if markdown else page

    @read("kanban:read", project=in_project)
    def scorecard(self, *, since: datetime | None = None, project: Slug | None = None) -> Scorecard:
        """Compare backends, models and agents: first tries, rounds, reverts, time and cost.

        Args:
            since: Only code tasks that were begun since this time. By default, all.
            project: Only those of this project.
        """
        tx = self._tx
        start = tx.settings.zoned(since) if since else None
        visible = within(tx.caller, TaskRow.project_id, project)
        return scorecard(list(results(start, *visible)), start)

    @write("kanban:change", project=in_project, people_only=True)
    def pause(self, *, project: Slug | None = None, series: Label | None = None) -> QueueStatus:
        """Start nothing new. What is running finishes.

        Args:
            project: Only this project. By default, the whole board.
            series: Only this series.
        """
        self._pause(project, series)
        return self.status()

    @write("kanban:change", project=in_project, people_only=True)
    def resume(
        self, *, project: Slug | None = None, series: Label | None = None, board_only: bool = False
    ) -> QueueStatus:
        """Let tasks start again.

        Args:
            project: Only this project. By default, the board and every project and series.
            series: Only this series.
            board_only: Only the board. Projects and series that were paused by name stay so.
        """
        project_id, name = self._scope(project, series)
        if board_only and (project or series):
            raise InvalidInput(f"Both board_only and {name} are given.", "Give one at a time.")
        if (project or series) and paused().board:
            raise Conflict(
                f"The whole board is paused, so {name} cannot go on alone.",
                Hint("Pause what should wait, then run {}.", resuming_board(others=True)),
            )
        lifted = PauseRow.delete()
        if project or series or board_only:
            lifted = lifted.where(PauseRow.project_id == project_id, PauseRow.series == series)
        if lifted.execute():
            self._announce("queue.resumed", f"Resumed {name}", project_id, series)
        return self.status()

    @staged("kanban:change", people_only=True)
    def stop(self) -> Stopped:
        """Pause the board, and end every running agent, check and preview. No work is lost.

        The tasks are pending again with no failure counted, and go on after `resume`.
        A conversation goes on when it is written to.
        """
        with self._session.writing() as tx:
            self._pause(None, None)
            stopped = stop_everything(tx, f"{tx.caller.name} has stopped the board.")
            void = task_status.void_runs()
        see_off(self._session, void)
        for preview in PreviewJob.alive(self._session.home):
            preview.stop()
        return Stopped(task_ids=tuple(sorted(task.id for task in stopped)))

    def _pause(self, project: str | None, series: str | None) -> None:
        project_id, name = self._scope(project, series)
        if not PauseRow.first(PauseRow.project_id == project_id, PauseRow.series == series):
            PauseRow.create(project_id=project_id, series=series)
            self._announce("queue.paused", f"Paused {name}", project_id, series)

    def _announce(self, kind: str, news: str, project_id: int | None, series: str | None) -> None:
        private = series and MemberRow.first(
            MemberRow.project_id.in_(of_series({"series": series}))
        )
        reader = self._tx.caller.account_id if private else None
        self._tx.record(kind, news, project_id=project_id, private_to=reader)

    def _scope(self, project: str | None, series: str | None) -> tuple[int | None, str]:
        if project and series:
            raise InvalidInput(f"Both {project} and {series} are given.", "Give one at a time.")
        if project:
            return project_named(project).id, project
        for hidden in self._tx.caller.hidden_projects:  # A series or the board spans projects.
            require_project(self._tx.caller, hidden)
        return None, f"the series {series}" if series else "the board"


def _known(series: set[str], hidden: frozenset[int]) -> set[str]:
    """Whoever is kept out of a project hears only of series that have a task which they see."""
    return {name for name in series if not hidden or set(of_series({"series": name})) - hidden}
