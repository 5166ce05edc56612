"""One go at a task, on a thread of its own.

A step reads like a script, yet never waits for a process: `run` raises `StillRunning`, and the
step is played again from its top when the process has ended, by this engine or the next. So a step
takes its decisions from stored facts, and a process is started once under its key.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from timon_core.foundation.home import Home
from timon_core.foundation.session import Session
from timon_core.foundation.transaction import Transaction
from timon_core.host.delivery.checks.environment import redirected, trees_of
from timon_core.host.delivery.git.commands import Git
from timon_core.host.missions.jobs import Command, Exit, Job
from timon_core.host.missions.shell import child_environment
from timon_core.operations.board import task_status
from timon_core.operations.missions.runs import end_run, job_of
from timon_core.rules.team.projects import top_of
from timon_core.store.board.tasks import TaskRow
from timon_core.store.missions.missions import RunRow, live_run
from timon_core.store.team.projects import ProjectRow


class StillRunning(Exception):
    """The step goes on when its process has ended."""


class Overtaken(Exception):
    """Someone has stopped, closed or restarted the task. The step may write nothing more."""


class Ran(NamedTuple):
    job: Job
    exit: Exit


class Step:
    def __init__(self, session: Session, task_id: int, attempt: int, url: str | None) -> None:
        self.session = session
        self.home = session.home
        self.task_id = task_id
        self.url = url
        self._attempt = attempt
        self._others: list[Step] = []

    def along_with(self, others: Iterable["Step"]) -> "Step":
        """It is also overtaken when one of these is."""
        self._others = [*others]
        return self

    @contextmanager
    def reading(self) -> Iterator[tuple[Transaction, TaskRow]]:
        with self.session.reading() as tx:
            yield tx, self._task()

    @contextmanager
    def writing(self, *, durable: bool = True) -> Iterator[tuple[Transaction, TaskRow]]:
        with self.session.writing(durable=durable) as tx:
            yield tx, self._task()

    def is_overtaken(self) -> bool:
        with suppress(Overtaken), self.reading():
            return False
        return True

    def _task(self) -> TaskRow:
        task = TaskRow.find(id=self.task_id, attempt=self._attempt)
        if task is None:
            raise Overtaken
        for other in self._others:
            other._task()
        return task

    def environment(
        self, project: ProjectRow | None, checkout: Path | None = None
    ) -> dict[str, str]:
        return environment(self.home, project, checkout=checkout)

    def begun(self, key: str) -> RunRow | None:
        with self.reading():
            return RunRow.find(task_id=self.task_id, attempt=self._attempt, key=key)

    def run(self, key: str, label: str, command: Callable[[Job], Command]) -> Ran:
        """The result of the process named `key`, whose first word is its kind."""
        return result_of(self.home, self.record(key, label), command)

    def record(self, key: str, label: str, mission_id: int | None = None) -> RunRow:
        """The row of that process, made now if it has none."""
        row = self.begun(key)
        if row is None:
            # A turn's token is committed after its row, and before its process starts.
            with self.writing(durable=mission_id is None) as (tx, task):
                if unstarted := live_run(task.id):
                    end_run(tx, unstarted)
                row = RunRow.create(
                    task_id=task.id,
                    attempt=self._attempt,
                    key=key,
                    kind=key.split()[0],
                    label=label,
                    mission_id=mission_id,
                    started_at=tx.now,
                )
                if row.kind in ("setup", "check"):
                    task_status.announce(tx, task, f"{row.kind}.started", f"runs the {label}")
        return row

    def script(self, key: str, label: str, command: Callable[[Job], Command]) -> Ran:
        """As `run`, but a restart of the machine is not held against the script."""
        ran = self.run(key, label, command)
        return self.run(f"{key} again", label, command) if ran.exit.cause == "lost" else ran


def result_of(home: Home, run: RunRow, command: Callable[[Job], Command]) -> Ran:
    """`command` is called only if the process has yet to start: preparations belong in it."""
    job = job_of(home, run)
    if run.ended_at is not None:
        return Ran(job, job.exit())
    if job.state() == "new":
        job.make_folder()
        job.start(command(job), home.bell)
    raise StillRunning


def environment(
    home: Home, project: ProjectRow | None, *extra: str, checkout: Path | None = None
) -> dict[str, str]:
    """`checkout` is the top of the checkout of Timon's in which the process works, if any."""
    if project is None:
        return child_environment(home, extra)
    env = child_environment(home, [*project.pass_env, *extra])
    if checkout and project.cwd:
        env = redirected(env, trees_of(home, top_of(project.cwd, project.prefix), checkout))
    return (Git(Path(project.cwd)).identity() if project.cwd and project.git_dir else {}) | env
