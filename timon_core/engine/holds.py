"""Merges that wait for something of the user's, and go on by themselves when it changes."""

from datetime import datetime

from timon_core.engine.step import Step
from timon_core.foundation.session import Session
from timon_core.foundation.wire import to_json
from timon_core.host.base import fingerprint
from timon_core.host.repository import Repository
from timon_core.operations.board import lifecycle
from timon_core.operations.team.repositories import repository_of
from timon_core.rules.delivery import LOOK_AGAIN_AFTER, WORTH_RETRYING, Hold
from timon_core.rules.errors import TimonError
from timon_core.store.tasks import TaskRow
from timon_core.store.worktrees import held_landings, landing_of


def hold(step: Step, repository: Repository, cause: Hold) -> None:
    """The merge gives up its turn, so that others may land meanwhile."""
    seen = fingerprint(repository, cause.files)
    with step.writing() as (tx, task):
        lifecycle.requeue(tx, task)
        landing_of(task.id).change(hold={**to_json(cause), "seen": seen, "at": tx.now.isoformat()})
        lifecycle.announce(tx, task, "merge.held", f"waits: {cause.reason} {cause.hint}")


def look_again(session: Session) -> None:
    with session.reading() as tx:
        rows = [row for row in held_landings() if (row.hold or {})["kind"] in WORTH_RETRYING]
        held = [(row, TaskRow.by_id(row.task_id).project()) for row in rows]
    for landing, project in held:
        stored = landing.hold or {}
        try:
            seen = fingerprint(repository_of(session.home, project), stored["files"])
        except TimonError:
            seen = None  # The landing will say what is wrong.
        if (
            seen != stored["seen"]
            or abs(tx.now - datetime.fromisoformat(stored["at"])) > LOOK_AGAIN_AFTER
        ):
            with session.writing():
                landing.change(hold=None)
