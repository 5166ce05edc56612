"""Getting a person's words to the agent that works on a chain."""

from timon_core.foundation.transaction import Transaction
from timon_core.operations.board import task_status
from timon_core.operations.missions import transcripts
from timon_core.operations.missions.runs import job_of
from timon_core.operations.team import mode_limits
from timon_core.rules.board import steering
from timon_core.rules.board.steering import Reaches, Steered, Steering
from timon_core.rules.missions.quoting import with_output
from timon_core.store.board.steers import SteerRow, steers_of
from timon_core.store.board.task_records import task_records
from timon_core.store.board.tasks import TaskRow
from timon_core.store.missions.missions import MissionRow, live_mission, live_run
from timon_core.store.team.backends import backend_named


def steer(tx: Transaction, task: TaskRow, text: str) -> Steered:
    head = task.head()
    steering.check_heard(head.id, heard=_is_heard(head))
    steering.check_room(head.id, len(steers_of(head.id)))
    mode_limits.lower_task(tx, head)
    steered = tell(tx, head, text)
    news = f"is steered by {tx.caller.name}"
    task_status.announce(tx, head, "task.steered", news, reaches=steered.reaches)
    return steered


def tell(tx: Transaction, head: TaskRow, text: str) -> Steered:
    """Every agent at work on the chain or its attempts hears it, and every later one."""
    SteerRow.create(task_id=head.id, author=tx.caller.name, at=tx.now, text=text)
    told = [
        steering.steered(mission.task_id or 0, mission.agent().name, _tell(tx, mission, text))
        for mission in _listening(head)
    ]
    return told[0] if told else steering.steered(head.id, None, "next_turn")


def steering_of(task: TaskRow) -> Steering:
    head = task.head()
    steers = steers_of(head.id)
    has_room = len(steers) < steering.MOST_OF_A_CHAIN
    return Steering(steers=tuple(steers), open=has_room and _is_heard(head))


def tell_of_new_description(tx: Transaction, task: TaskRow) -> None:
    news = with_output(f"The description of task #{task.id} now reads:", task.description)
    for mission in _listening(task.head()):
        if task.id not in (mission.task_id, task.head_id):
            continue
        if tx.caller.is_mission or tx.caller.delegation:
            # The running turn may have more rights than the writer. The next one has no more.
            transcripts.tell(tx, mission, news)
        else:
            _tell(tx, mission, news)


def check_verdict(tx: Transaction, verdict: str | None) -> None:
    if verdict == "approved" and tx.caller.mission_id:
        steering.check_approval(len(transcripts.urgent(tx.caller.mission_id)))


def _is_heard(head: TaskRow) -> bool:
    chain = [head, *head.steps()]
    return head.status != "CANCELLED" and steering.is_heard(
        task_records(chain),
        awaits_next_step=[each.id for each in chain if each.follow_up],
        running=bool(_listening(head)),
    )


def _listening(head: TaskRow) -> list[MissionRow]:
    """Before its first turn, an agent finds all in its brief. A verdict cannot be taken back."""
    tasks = [head, *head.steps(), *TaskRow.having(attempt_of=head.id)]
    missions = (live_mission(task.id) for task in tasks if not task.verdict)
    return [mission for mission in missions if mission and mission.turn]


def _tell(tx: Transaction, mission: MissionRow, text: str) -> Reaches:
    transcripts.tell(tx, mission, text, speaker="person", author=tx.caller.name, kind="steer")
    run = live_run(mission.task_id or 0)
    job = job_of(tx.home, run) if run and run.mission_id == mission.id else None
    backend, closed = backend_named(mission.backend), mission.closed_task
    reaches = steering.reaches(backend, in_turn=job is not None, closed=closed)
    if job and backend.is_live:
        job.ring()  # Its bridge takes the write lock, and so waits for this commit.
    elif job and reaches == "after_interrupt":
        job.interrupt()
    return reaches
