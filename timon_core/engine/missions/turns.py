"""One turn of an agent, on a task or in a conversation."""

from collections.abc import Callable

from timon_core.engine.missions import turn_endings
from timon_core.engine.missions.turn_command import Assignment, Fenced, Launcher, binary_of
from timon_core.engine.step import result_of
from timon_core.engine.team.closed_backends import note_ending
from timon_core.foundation.session import Session
from timon_core.foundation.transaction import Transaction
from timon_core.host.missions.jobs import Command, Job
from timon_core.rules.missions.turns import Ending
from timon_core.store.missions.missions import MissionRow, RunRow
from timon_core.store.team.backends import backend_named


def take_turn(
    session: Session,
    mission: MissionRow,
    run: RunRow,
    *,
    url: str | None,
    writing: Fenced,
    assignment: Callable[[], Assignment],
    on_pool: Callable[[MissionRow, Assignment, Job], Command] | None = None,
) -> Ending:
    """How the turn has ended. Until it has, this starts it once, and raises `StillRunning`."""
    if run.ended_at is None:
        with session.reading() as tx:
            backend, settings = backend_named(mission.backend), tx.settings
        if isinstance(binary := "" if on_pool else binary_of(backend, settings), Ending):
            return binary
        here = Launcher(session=session, url=url, writing=writing, binary=binary).command
        result_of(session.home, run, lambda job: (on_pool or here)(mission, assignment(), job))
    return turn_endings.ending_of(session, run)


def note_turn(tx: Transaction, mission: MissionRow, ending: Ending) -> bool:
    """Says whether the CLI has lost the session, so that the turn is to be taken again."""
    lost = ending.kind == "session_lost" and mission.session_id is not None
    mission.change(
        session_id=None if lost else ending.session_id or mission.session_id,
        refused=[*dict.fromkeys([*mission.refused, *ending.refused])],
    )
    note_ending(tx, mission.backend, ending, mission.pool)
    return lost
