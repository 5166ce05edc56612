"""What one turn learned of its backend: its quota, and whether it is closed for every task."""

from timon_core.foundation.session import Session
from timon_core.foundation.transaction import Transaction
from timon_core.rules.missions.turns import Ending
from timon_core.rules.team import closed_backends
from timon_core.store.team.backends import ClosureRow, note_quota


def note_ending(tx: Transaction, backend: str, ending: Ending, pool: str | None = None) -> None:
    """The user is told of a closure once, until a turn has worked again."""
    if pool is None:  # A pool's machines have accounts of their own.
        note_quota(tx, backend, ending.quota)
    known = ClosureRow.first(ClosureRow.backend == backend, ClosureRow.pool == (pool or ""))
    if ending.kind == "finished" and known and known.until <= tx.now:
        known.delete_instance()
    if ending.kind not in closed_backends.CLOSURES:
        return
    cause, until = ending.kind, tx.now + closed_backends.reopens_in(ending)
    if known and known.cause == cause:
        known.change(until=max(until, known.until))
        return
    closure = ClosureRow.insert(backend=backend, pool=pool or "", cause=cause, until=until)
    closure.on_conflict_replace().execute()
    state = closed_backends.state(backend, cause, until.astimezone(), pool)
    news = f"{state} {closed_backends.cure(backend, cause, pool)}"
    tx.record("backend.closed", news, backend=backend, cause=cause, until=until.isoformat())


def try_again(session: Session) -> None:
    """Whoever starts an engine may well have signed in, or installed the CLI, first."""
    with session.writing() as tx:
        ClosureRow.update(until=tx.now).where(
            ClosureRow.cause.in_(closed_backends.NEED_A_PERSON)
        ).execute()
