"""A round that a person does by hand, in the chain's worktree."""

import shlex
from contextlib import suppress
from datetime import datetime

from timon_core.backends import driver_for, resume_commands
from timon_core.backends.driver import Output
from timon_core.foundation.session import Session
from timon_core.foundation.transaction import Transaction
from timon_core.host.delivery.git.commands import printable
from timon_core.host.missions.jobs import Job
from timon_core.operations.board import halts, task_status
from timon_core.operations.delivery import chains
from timon_core.operations.delivery.worktree_lifecycle import clean_up, open_worktree
from timon_core.operations.missions.runs import job_of
from timon_core.rules.actions import Hint, action
from timon_core.rules.board.attempts import check_decided
from timon_core.rules.board.halts import TakenOver
from timon_core.rules.errors import Conflict, GitFailed, some
from timon_core.rules.team.agents import Backend
from timon_core.store.board.attempts import AttemptRow, attempts_of
from timon_core.store.board.task_records import task_record
from timon_core.store.board.tasks import TaskRow
from timon_core.store.delivery.groups import unmet_needs
from timon_core.store.missions.missions import MissionRow, RunRow
from timon_core.store.missions.sessions import in_session
from timon_core.store.team.backends import all_backends


def take(tx: Transaction, head: TaskRow) -> tuple[TaskRow, bool]:
    """Gives the task that is now the person's, and whether it was not theirs before."""
    halts.check_stoppable(head)
    check_decided(head.id, attempts_of(head.id))
    if not head.lands or (head.type == "merge" and head.commit is None):
        close = action("tasks.done", id=head.id)
        by_hand = Hint("To do it yourself, close it afterwards with {}.", close)
        raise Conflict(
            f"Task #{head.id} has no worktree to take over.",
            "Take over a task of its group." if head.lands else by_hand,
        )
    task, name = head if head.no_changes else halts.coders_task(head), tx.caller.name
    if task and task.taken_by:
        return task, False
    halts.halt(tx, head, keep=task)
    head.change(rounds=1)
    task = task or chains.open_hand_work(tx, head, f"{name} takes the work over.")
    task_status.requeue(tx, task, taken_by=name, no_changes=False, closed_order=None)
    task_status.announce(tx, head, "task.taken_over", f"is taken over by {name}")
    return task, True


def prepare(session: Session, task: TaskRow, *, is_new: bool) -> TakenOver:
    """No process of the chain runs any more."""
    clean_up(session, task.head_id)  # What an earlier ending left to do must not take the folder.
    work = open_worktree(session, task.head_id)
    work.finish_set_up()  # Or what the person changes would pass for the set-up's.
    if is_new:
        work.unlock()
    if task.chain_id and task.commit and not work.git.holds(work.tip(), task.commit):
        with suppress(GitFailed):  # Their own changes may be in the way.
            work.merge_in(task.commit, f"#{task.chain_id}", conclude=True)
    work.cwd.mkdir(parents=True, exist_ok=True)
    with session.reading():
        mission, record = _last_coder(task.head()), task_record(task.head())
    session_id, words, note = _resumption(session, mission)
    return TakenOver(
        task=record,
        path=str(work.cwd),
        branch=work.branch,
        conflicts=tuple(map(printable, work.unmerged())),
        backend=mission.backend if mission else None,
        session_id=session_id,
        command=f"cd {shlex.quote(str(work.cwd))} && {shlex.join(words)}" if words else None,
        note=note,
    )


def _last_coder(head: TaskRow) -> MissionRow | None:
    own = [task.id for task in (head, *head.steps()) if task.type not in ("review", "merge")]
    own += [row.work_id or 0 for row in AttemptRow.having(task_id=head.id, picked=True)]
    return next((each for each in reversed(MissionRow.having(task_id=own)) if each.turn), None)


def _resumption(
    session: Session, mission: MissionRow | None
) -> tuple[str | None, list[str], str | None]:
    """The session's id, the command's words, and why there are none."""
    if mission is None:
        return None, [], "No coder has worked on it yet."
    with session.reading() as tx:
        backend, first = all_backends(tx.now).get(mission.backend), in_session(mission)[0]
        runs, settings = RunRow.having(mission_id=mission.id, kind="turn"), tx.settings
    if backend is None or backend.command is not None:
        return None, [], f"Timon knows no command that resumes a session of {mission.backend}."
    job = job_of(session.home, runs[-1]) if runs else None
    id = (job and _session_in(job, backend, tx.now)) or mission.session_id
    if id is None:
        return None, [], "Its coder was stopped before it had a session."
    if mission.pool:
        return id, [], f"The session is on the worker {mission.worker}."
    if not (runs and runs[-1].spooled):
        return id, [], "The session is past retention.spool_days."
    state = session.home.cli_state(first.task_id, first.id)
    words = resume_commands.command(
        backend.name,
        settings.binary(backend.name),
        id,
        confined_in=state if state.exists() else None,
    )
    return id, words, None if words else "The CLI has not kept the session."


def _session_in(job: Job, backend: Backend, now: datetime) -> str | None:
    """A turn that was stopped has named its session only in its output."""
    lines = (line for line, _ in job.lines())
    output = Output(exit_code=0, lines=lines, stderr_tail="", folder=job.own_folder, now=now)
    return driver_for(backend).ending(output).session_id


def hand_back(tx: Transaction, head: TaskRow, comment: str | None) -> None:
    task = halts.coders_task(head)
    if task is None or task.taken_by is None:
        raise Conflict(
            f"Nobody has taken task #{head.id} over.",
            Hint("See {}.", action("tasks.why", id=head.id)),
        )
    if unmet := unmet_needs(head):
        raise Conflict(
            f"Task #{head.id} still waits for {some(f'#{each.id}' for each in unmet)}.",
            Hint(
                "Hand it back when that has landed, or first run {}.",
                action("tasks.update", f"Let #{head.id} go on alone", id=head.id, depends_on=None),
            ),
        )
    name = tx.caller.name
    task.change(by_hand=True)
    task_status.announce(tx, head, "task.handed_back", f"is handed back by {name}")
    task_status.overtake(tx, task)
    task_status.finish(tx, task, comment=comment or f"{name} has worked on it by hand.")
