"""One caller's way into a local home: validates, authorises and transacts every operation."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any, NamedTuple, Self

import peewee

from timon_core.foundation.ancestry import is_inside_a_run
from timon_core.foundation.callers import Credential, Local, identify
from timon_core.foundation.database import Database, checked_version, open_database
from timon_core.foundation.home import Home
from timon_core.foundation.idempotency import once
from timon_core.foundation.operation import Arguments, Operation, Port
from timon_core.foundation.queries import current_database
from timon_core.foundation.transaction import Transaction
from timon_core.rules.access import permissions
from timon_core.rules.errors import (
    Conflict,
    Forbidden,
    InvalidInput,
    StorageFailed,
    Unauthenticated,
)

Clock = Callable[[], datetime]
Check = Callable[[], None]


class _Open(NamedTuple):
    tx: Transaction
    writable: bool


_open: ContextVar[_Open | None] = ContextVar("transaction", default=None)
_calling = ContextVar("calling", default=False)  # A refusal is that of the outermost operation.


class Session:
    def __init__(
        self, home: Home, database: Database, clock: Clock, credential: Credential
    ) -> None:
        self.home = home
        self.clock = clock
        self._database = database
        self._credential = credential

    @classmethod
    def open(cls, path: str | os.PathLike[str] | None, clock: Clock | None) -> Self:
        home = Home(path)
        with _storage_errors(home):
            database = open_database(home)
        caller = Local.STRAY if is_inside_a_run(home) else Local.OWNER
        return cls(home, database, clock or (lambda: datetime.now(UTC)), caller)

    def acting_as(self, credential: Credential) -> "Session":
        return Session(self.home, self._database, self.clock, credential)

    def close(self) -> None:
        """Close this thread's connection. The next call opens another."""
        self._database.close()

    def pass_on(self) -> None:
        """For a thread that ends. Whoever started it calls `close_passed_on` in the end."""
        self._database.pass_on()

    def close_passed_on(self) -> None:
        self._database.close_passed_on()

    def invoke(
        self, operation: Operation, area: Any, arguments: Arguments, first: Check | None = None
    ) -> Any:
        """`first` may refuse a write, from inside its transaction."""
        if _calling.get() or _open.get() is not None:
            return self._run(operation, area, arguments, first)
        calling = _calling.set(True)
        try:
            return self._run(operation, area, arguments, first)
        except (Forbidden, Conflict, InvalidInput) as refusal:
            # The caller must hear the refusal, even on a full disk or with its token just revoked.
            with suppress(StorageFailed, Unauthenticated, OSError):
                self._after_refusal(operation, arguments, refusal)
            raise
        finally:
            _calling.reset(calling)

    def _after_refusal(self, operation: Operation, arguments: Arguments, why: Exception) -> None:
        from timon_core.foundation import refusal_audit, turn_secrets

        if secrets := [*refusal_audit.secrets_among(operation, arguments)]:
            with self.reading() as tx:
                turn_secrets.note_known(self.home, tx.caller.mission_id, secrets)
        if isinstance(why, Forbidden) and operation.kind != "read":
            with self.writing() as tx:
                refusal_audit.record(tx, operation, why)

    def _run(
        self, operation: Operation, area: Any, arguments: Arguments, first: Check | None
    ) -> Any:
        if operation.kind == "staged":
            if _open.get() is not None:
                raise RuntimeError(f"{operation.name} is staged: it cannot join a transaction.")
            with self.reading() as tx:
                valid = _admit(tx, operation, arguments)
            return operation.function(area, **valid)
        with self._transaction(writable=operation.kind == "write") as tx:
            valid = _admit(tx, operation, arguments)
            if first:
                first()
            return once(tx, operation, valid, lambda: operation.function(area, **valid))

    def reading(self) -> AbstractContextManager[Transaction]:
        return self._transaction(writable=False)

    def writing(self, *, durable: bool = True) -> AbstractContextManager[Transaction]:
        """One that is not `durable` wakes no engine, and a power cut may undo it.

        The next durable commit saves it too. Until then, nothing outside may depend on it.
        """
        return self._transaction(writable=True) if durable else self._unsynced()

    @contextmanager
    def _unsynced(self) -> Iterator[Transaction]:
        with _storage_errors(self.home):
            self._database.pragma("synchronous", "normal")
        try:
            with self._transaction(writable=True, wakes=False) as tx:
                yield tx
        finally:
            self._database.pragma("synchronous", "full")

    @contextmanager
    def _transaction(self, *, writable: bool, wakes: bool = True) -> Iterator[Transaction]:
        database = self._database
        outer = _open.get() if current_database.get() is database else None
        if outer is not None and writable and not outer.writable:
            raise RuntimeError("A write cannot happen inside a read.")
        binding = current_database.set(database)
        try:
            # A deferred transaction that later writes fails at once under contention.
            with _storage_errors(self.home), database.atomic("IMMEDIATE" if writable else None):
                if outer is None:
                    checked_version(database)
                # Asked in every transaction, so a revoked token cannot finish a staged call.
                now = self.clock().astimezone(UTC)
                tx = Transaction(self.home, identify(self._credential, now), now)
                opening = _open.set(_Open(tx, writable))
                try:
                    yield tx
                finally:
                    _open.reset(opening)
        finally:
            current_database.reset(binding)
        if writable and wakes and outer is None:
            self.home.wake_engine()


def _admit(tx: Transaction, operation: Operation, arguments: Arguments) -> dict[str, Any]:
    if operation.people_only:  # First, or an agent would ask for a permission that cannot help it.
        permissions.require_person(tx.caller, f"call {operation.name}")
    permissions.require(tx.caller, operation.permission)
    if operation.plugin is not None:
        from timon_core.foundation.plugins import require_enabled

        require_enabled(operation.plugin, operation.name)
    valid = operation.validate(arguments)
    if operation.project is not None:
        for project_id in operation.project(valid):
            permissions.require_project(tx.caller, project_id)
    if tx.caller.mission_id is not None:
        from timon_core.foundation.turn_secrets import scrub_arguments

        return scrub_arguments(tx.home, tx.caller.mission_id, operation, valid)
    return valid


@contextmanager
def _storage_errors(home: Home) -> Iterator[None]:
    try:
        yield
    except (peewee.IntegrityError, peewee.ProgrammingError):
        raise  # Our bug, not the storage's.
    except (peewee.DatabaseError, sqlite3.DatabaseError) as error:
        raise StorageFailed(
            f"The database {home.database} cannot be used: {error}.",
            "Check that the disk has room, and that the file is Timon's and can be written.",
        ) from error


class Area:
    """A group of operations, named after its class."""

    def __init__(self, port: Port) -> None:
        self._port = port

    @property
    def _session(self) -> Session:
        assert isinstance(self._port, Session), "An operation's body runs only on a local home."
        return self._port

    @property
    def _tx(self) -> Transaction:
        opened = _open.get()
        assert opened is not None, "A staged operation opens its own transactions."
        return opened.tx
