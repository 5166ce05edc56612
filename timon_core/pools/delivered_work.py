"""Putting a worker's code into the task's worktree, with a rescue of edits made there meanwhile."""

from pathlib import Path

from timon_core.engine.missions.pool_turns import Checkout
from timon_core.foundation.session import Session
from timon_core.host.delivery.worktrees import snapshots
from timon_core.host.missions.jobs import Job
from timon_core.operations.board import task_status
from timon_core.operations.delivery.worktree_lifecycle import work_folder
from timon_core.store.board.tasks import TaskRow


def take_in(
    session: Session, task: TaskRow, job: Job, checkout: Checkout, bundle: Path, snapshot: str
) -> None:
    work = work_folder(session, task.head_id)
    snapshots.read_bundle(work.repository.git, bundle, snapshot)
    latest = job.folder / "parcel"
    before = latest.read_text() if latest.exists() else checkout.parcel
    work.unlock()
    edited_here = snapshots.pack(work) not in (before, snapshot)
    if edited_here and (ref := work.rescue(task.head_id, safe=snapshot)):
        with session.writing() as tx:
            news = f"had changes in its worktree that its worker lacks; they are saved as {ref}"
            task_status.announce(tx, task, "worktree.rescued", news, ref=ref)
    snapshots.unpack(work, snapshot)
    latest.write_text(snapshot)
