"""Which processes make up a task's log, and whether more of it can come."""

from timon_core.foundation.session import Session
from timon_core.operations.board.live_work import LiveWork
from timon_core.operations.board.why import explain
from timon_core.operations.missions.logs import Source, read_log
from timon_core.rules.board.wait_reasons import ENDED
from timon_core.rules.missions.turns import Log
from timon_core.store.board.tasks import TaskRow, task_numbered
from timon_core.store.delivery.check_runs import checks_of
from timon_core.store.missions.missions import MissionRow, RunRow
from timon_core.store.team.backends import all_backends


def log_of(session: Session, id: int, *, checks: bool, limit: int, cursor: str | None) -> Log:
    with session.reading() as tx:
        row = task_numbered(id)
        why = explain(LiveWork(tx), row, engine_running=True)
        ids = [id, *(step.id for step in row.steps() if row.heads_chain)]
        ids += [each.id for each in TaskRow.having("id", attempt_of=id)]
        known = all_backends(tx.now)
        backends = {
            mission.id: known.get(mission.backend)
            for mission in MissionRow.where(MissionRow.task_id.in_(ids))
        }
        runs = RunRow.where(RunRow.task_id.in_(ids))
        if row.heads_chain or row.type == "merge":
            runs = sorted({*runs, *_runs_in_batches(row.head_id)}, key=lambda run: run.id)
    wanted = [run for run in runs if not checks or run.kind in ("setup", "check")]
    sources = [Source(run, backends.get(run.mission_id or 0)) for run in wanted]
    step_is_over = row.chain_id is not None and row.status == "DONE" and not row.follow_up
    at_rest = step_is_over or why.needs_person or why.kind in ENDED
    live = not at_rest or any(run.ended_at is None for run in runs)
    return read_log(session, sources, cursor=cursor, limit=limit, live=live)


def _runs_in_batches(head_id: int) -> list[RunRow]:
    """The processes of a batch's check belong to one of its merges."""
    return [
        run
        for check in checks_of(head_id)
        for run in RunRow.having(task_id=check.host_id, kind=("setup", "check"))
        if check.commit in run.key
    ]
