"""Closing a backend for every task, by what one turn met."""

from timon_core.foundation.session import Session
from timon_core.foundation.transaction import Transaction
from timon_core.rules import closures
from timon_core.rules.turns import Ending
from timon_core.store.backends import ClosureRow


def note_ending(tx: Transaction, backend: str, ending: Ending) -> None:
    """The user is told once, until a turn has worked again."""
    known = ClosureRow.first(ClosureRow.backend == backend)
    if ending.kind == "finished" and known and known.until <= tx.now:
        known.delete_instance()
    if ending.kind not in closures.CLOSURES:
        return
    cause, until = ending.kind, tx.now + closures.reopens_in(ending)
    if known and known.cause == cause:
        known.change(until=max(until, known.until))
        return
    ClosureRow.insert(backend=backend, cause=cause, until=until).on_conflict_replace().execute()
    news = f"{closures.state(backend, cause, until.astimezone())} {closures.cure(backend, cause)}"
    tx.record("backend.closed", news, backend=backend, cause=cause, until=until.isoformat())


def try_again(session: Session) -> None:
    """Whoever starts an engine may well have signed in, or installed the CLI, first."""
    with session.writing() as tx:
        ClosureRow.update(until=tx.now).where(
            ClosureRow.cause.in_(closures.NEED_A_PERSON)
        ).execute()
