"""Merges that wait for something of the user's, and go on by themselves when it changes."""

from datetime import datetime
from functools import cache

from timon_core.foundation.json_values import to_json
from timon_core.foundation.session import Session
from timon_core.foundation.transaction import Transaction
from timon_core.host.delivery.local_base import fingerprint
from timon_core.operations.board import task_status
from timon_core.operations.team.repositories import repository_of
from timon_core.rules.delivery.merge_holds import LOOK_AGAIN_AFTER, PUBLISHED, WORTH_RETRYING, Hold
from timon_core.rules.errors import TimonError
from timon_core.store.board.tasks import TaskRow
from timon_core.store.delivery.queue_entries import entry_of, held_entries, lift_holds
from timon_core.store.team.projects import ProjectRow


def hold(tx: Transaction, merge: TaskRow, cause: Hold, seen: int | None) -> None:
    put_on_hold(tx, merge, cause, seen)
    task_status.announce(tx, merge, "merge.held", f"waits: {cause.reason} {cause.hint}")


def put_on_hold(tx: Transaction, merge: TaskRow, cause: Hold, seen: int | None) -> None:
    """The merge leaves the queue, so that others may land. `seen` is the base's fingerprint."""
    task_status.requeue(tx, merge)
    settings = _settings(tx, ProjectRow.by_id(merge.project_id), cause.kind)
    facts = {"seen": seen, "settings": settings, "at": tx.now.isoformat()}
    entry_of(merge.id).change(hold=to_json(cause) | facts)


def reword(tx: Transaction, merge: TaskRow, cause: Hold) -> None:
    """It goes on waiting, perhaps for something else."""
    entry = entry_of(merge.id)
    if entry.hold and (entry.hold["kind"], entry.hold["reason"]) != (cause.kind, cause.reason):
        entry.change(hold=entry.hold | to_json(cause))
        task_status.announce(tx, merge, "merge.held", f"waits: {cause.reason} {cause.hint}")


def _settings(tx: Transaction, project: ProjectRow, kind: str) -> str:
    """Those whose change ends a hold of this kind."""
    settings = tx.settings
    wall = (
        settings.confinement,
        settings.readable_paths,
        settings.writable_paths,
        project.allow_host,
    )
    return f"{project.policy} {project.recipe}" + f" {wall}" * (kind in ("denied", "base_fails"))


def look_again(session: Session, project_id: int) -> None:
    with session.reading() as tx:
        project = ProjectRow.by_id(project_id)
        rows = (
            row for row in held_entries() if TaskRow.by_id(row.task_id).project_id == project.id
        )
        held = [row.hold or {} for row in rows]
        now = {each["kind"]: _settings(tx, project, each["kind"]) for each in held}

    @cache
    def seen_now(*files: str) -> int | None:
        try:
            return fingerprint(repository_of(session.home, project), files)
        except TimonError:
            return None  # The gate will say what is wrong.

    lifted = set()
    for stored in held:
        changed = stored["kind"] not in PUBLISHED and stored.get("settings") != now[stored["kind"]]
        if stored["kind"] in WORTH_RETRYING and stored["kind"] != "denied":
            overdue = abs(tx.now - datetime.fromisoformat(stored["at"])) > LOOK_AGAIN_AFTER
            changed = changed or overdue or seen_now(*stored["files"]) != stored["seen"]
        if changed:
            lifted.add(stored["kind"])
    if lifted:
        with session.writing():
            for kind in lifted:
                lift_holds(project.id, kind)
