"""The board as a whole: its state, and holding it still."""

import peewee

from timon_core.foundation.operation import read, staged, write
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import last_event_id
from timon_core.operations.board import lifecycle
from timon_core.operations.board.floor import Floor
from timon_core.operations.missions.runs import ask_to_stop, end_run
from timon_core.rules.errors import Conflict
from timon_core.rules.queue import Counts, QueueStatus, Stopped
from timon_core.rules.tasks import OPEN
from timon_core.rules.values import Slug
from timon_core.store.projects import PauseRow, in_project, paused, project_named, slugs
from timon_core.store.tasks import TaskRow, status_counts

_LISTED = 100


class Queue(Area):
    """What the engine is doing, and the switches that hold it."""

    @read("kanban:read", people_only=True)
    def status(self) -> QueueStatus:
        """Show what runs, and what waits and why."""
        floor, pauses = Floor(self._tx), paused()
        running = self._session.home.engine_is_running()
        counts = status_counts()
        live = [task for task in floor.tasks.values() if floor.is_owed_a_step(task)]
        working = list(dict.fromkeys(task.head_id for task in live))
        stuck = TaskRow.select(TaskRow.id, TaskRow.chain_id).order_by(peewee.SQL("position"))
        waiting = dict.fromkeys(
            task.head_id
            for status in ("BLOCKED", "PENDING")
            for task in stuck.where(TaskRow.status == status).limit(2 * _LISTED)
            if task.head_id not in working
        )
        explained = [
            tuple(floor.why(TaskRow.by_id(id), engine_running=running) for id in ids[:_LISTED])
            for ids in (working, list(waiting))
        ]
        return QueueStatus(
            at=self._tx.now,
            engine_running=running,
            paused=None in pauses,
            paused_projects=tuple(slugs(pauses).values()),
            counts=Counts(
                pending=counts.get("PENDING", 0),
                in_progress=counts.get("IN_PROGRESS", 0),
                blocked=counts.get("BLOCKED", 0),
                done=sum(count for status, count in counts.items() if status not in OPEN),
            ),
            busy=floor.is_busy(),
            next_at=floor.next_due(),
            working=explained[0],
            waiting=explained[1],
            last_event_id=last_event_id(),
        )

    @write("kanban:change", project=in_project, people_only=True)
    def pause(self, *, project: Slug | None = None) -> QueueStatus:
        """Start nothing new. What is running finishes.

        Args:
            project: Only this project. By default, the whole board.
        """
        self._pause(project)
        return self.status()

    @write("kanban:change", project=in_project, people_only=True)
    def resume(self, *, project: Slug | None = None) -> QueueStatus:
        """Let tasks start again.

        Args:
            project: Only this project. By default, the board and every project.
        """
        project_id = project_named(project).id if project else None
        lifted = PauseRow.delete()
        if project is not None:
            if None in paused():
                raise Conflict(
                    f"The whole board is paused, so {project} cannot go on alone.",
                    "Run `timon resume`, then pause the projects that should wait.",
                )
            lifted = lifted.where(PauseRow.project_id == project_id)
        if lifted.execute():
            self._tx.record(
                "queue.resumed", f"Resumed {project or 'the board'}", project_id=project_id
            )
        return self.status()

    @staged("kanban:change", people_only=True)
    def stop(self) -> Stopped:
        """Pause the board, and end every running agent and check. No work is lost.

        The tasks are pending again with no failure counted, and go on after `resume`.
        """
        with self._session.writing() as tx:
            self._pause(None)
            floor = Floor(tx)
            stopped = [task for task in floor.tasks.values() if task.status == "IN_PROGRESS"]
            for task in stopped:
                note = "It was stopped by a person." if task.id in floor.missions else task.setback
                lifecycle.requeue(tx, task, setback=note)
                lifecycle.announce(tx, task, "task.stopped", "stopped")
            for task_id in floor.missions:  # Agents that linger after closing their task.
                lifecycle.take_over(tx, TaskRow.by_id(task_id))
            void = lifecycle.void_runs()
        for job in ask_to_stop(self._session.home, void):
            job.wait()
            job.exit()  # Ends the survivors of a keeper that was killed.
        with self._session.writing() as tx:
            for run in void:
                if run.kind != "move":
                    end_run(tx, run)
        return Stopped(task_ids=tuple(sorted(task.id for task in stopped)))

    def _pause(self, project: str | None) -> None:
        project_id = project_named(project).id if project else None
        if project_id not in paused():
            PauseRow.create(project_id=project_id)
            self._tx.record(
                "queue.paused", f"Paused {project or 'the board'}", project_id=project_id
            )
