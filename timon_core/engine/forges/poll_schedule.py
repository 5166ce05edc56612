"""When a project's forge is asked, and what follows if it does not answer."""

import hashlib
from datetime import timedelta

from timon_core.engine.delivery.held_merges import reword
from timon_core.engine.forges import issues
from timon_core.engine.forges.poll import Poll, chain_of
from timon_core.engine.forges.poll_context import PollContext
from timon_core.engine.threads import log
from timon_core.foundation.session import Session
from timon_core.foundation.transaction import Transaction, last_event_id
from timon_core.operations.team.forge_access import open_forge
from timon_core.rules.errors import StorageFailed, TimonError
from timon_core.rules.forges import failures
from timon_core.rules.forges import issues as issue_rules
from timon_core.rules.forges import pulls as rules
from timon_core.rules.forges.failures import ForgeFailed
from timon_core.rules.forges.locations import NAMES
from timon_core.store.forges.polls import note_poll, poll_of
from timon_core.store.forges.pulls import live_pulls, waiting_merge
from timon_core.store.team.projects import ProjectRow


class ForgeWatch:
    """Before an engine rests it looks thoroughly, unless nothing has happened since it did."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._rested: dict[int, int] = {}  # The last event at that time.

    def due(self, *, before_rest: bool) -> set[int]:
        with self._session.reading() as tx:
            return {
                each.id
                for each in ProjectRow.having(forge=NAMES)
                if _is_due(tx, each, thorough=before_rest and self._is_owed(each))
            }

    def look(self, project: ProjectRow, *, before_rest: bool) -> None:
        with self._session.reading() as tx:
            thorough = before_rest and self._is_owed(project)
            if not (project.forge and _is_due(tx, project, thorough=thorough)):
                return
        _poll(self._session, project, thorough=thorough)
        if thorough:
            with self._session.reading():
                self._rested[project.id] = last_event_id()

    def _is_owed(self, project: ProjectRow) -> bool:
        return self._rested.get(project.id) != last_event_id()


def _is_due(tx: Transaction, project: ProjectRow, *, thorough: bool) -> bool:
    poll, own = poll_of(project.id), _own_side(project)
    if own is None and not poll.cause:
        return False
    since = abs(tx.now - poll.at) if poll.at else timedelta.max  # The clock may be set back.
    if poll.at and poll.retry_at and since < poll.retry_at - poll.at:
        return thorough and poll.cause != "rate_limit"
    interval = timedelta(milliseconds=tx.settings.fetch_interval_ms)
    return thorough or bool(poll.retry_at) or since >= interval or own != poll.seen


def _own_side(project: ProjectRow) -> str | None:
    """It changes with whatever the forge should hear of soon. None if there is nothing to ask."""
    rows, followed = live_pulls(project.id), issues.followed(project)
    if not (rows or followed or project.issue_label):
        return None
    said = [issue_rules.status(task) for _, task in followed]
    state = poll_of(project.id).nudges, said, [chain_of(row) for row in rows]
    return hashlib.sha256(ascii(state).encode()).hexdigest()


def _poll(session: Session, project: ProjectRow, *, thorough: bool) -> None:
    with session.reading():
        own, has_failed = _own_side(project), poll_of(project.id).failures > 0
    try:
        with open_forge(session, project) as forge:
            error = Poll(
                PollContext(session, project, forge, thorough=thorough or has_failed)
            ).run()
        is_whole = False
    except StorageFailed:
        raise
    except TimonError as failure:
        error, is_whole = failure, True
    except Exception as failure:  # noqa: BLE001
        log.exception("The engine could not follow the forge of %s.", project.slug)
        error, is_whole = failures.not_understood(project.place(), failure), True
    with session.writing() as tx:
        if ProjectRow.by_id(project.id).__data__ == project.__data__:
            _note(tx, project, own, error, is_whole=is_whole)


def _note(
    tx: Transaction,
    project: ProjectRow,
    own: str | None,
    error: TimonError | None,
    *,
    is_whole: bool,
) -> None:
    """An error of the whole poll pauses it. People hear of each cause once."""
    before = poll_of(project.id)
    cause = error and (error.cause if isinstance(error, ForgeFailed) else "refused")
    count = before.failures + 1 if is_whole else 0
    asked = error.seconds if isinstance(error, ForgeFailed) else 0
    note_poll(
        project.id,
        at=tx.now,
        seen=own,
        failures=count,
        retry_at=tx.now + failures.pause_after(count, asked) if is_whole else None,
        cause=cause,
        reason=error and error.message,
        hint=error and error.hint,
    )
    needs_person = cause in failures.NEED_A_PERSON
    if cause != before.cause:
        kind = "forge.failed" if needs_person else "forge.waiting" if error else "forge.recovered"
        news = f"waits: {error}" if error else "answers again"
        tx.record(kind, f"The forge of {project.slug} {news}", project_id=project.id)
    for row in live_pulls(project.id) if error and is_whole else ():
        if error and (merge := waiting_merge(row)):
            hold = rules.failed(merge.head_id, error.message, error.hint, needs_person=needs_person)
            reword(tx, merge, hold)
