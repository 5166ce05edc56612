"""Every way in which Timon refuses or fails."""

import reprlib
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    from timon_core.rules.actions import Action, PartialAction


class TimonError(Exception):
    """The root error: a stable `code`, a `message` naming the value, a `hint` giving the cure.

    `actions` are the calls that the hint names, and `partial_actions` those that lack an argument.
    """

    code: ClassVar[str] = "error"
    _by_code: ClassVar[dict[str, type["TimonError"]]] = {}

    def __init_subclass__(cls) -> None:
        cls._by_code.setdefault(cls.code, cls)

    def __init__(self, message: str, hint: str) -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint
        self.actions: tuple[Action, ...] = getattr(hint, "actions", ())
        self.partial_actions: tuple[PartialAction, ...] = getattr(hint, "partial_actions", ())

    def __str__(self) -> str:
        return f"{self.message} {self.hint}"

    def as_json(self) -> dict[str, Any]:
        return {
            "code": self.code,
            "message": self.message,
            "hint": self.hint,
            "actions": [dict(vars(each)) for each in self.actions],
            "partial_actions": [dict(vars(each)) for each in self.partial_actions],
        }


class InvalidInput(TimonError):
    """An argument is missing, of the wrong type or out of range."""

    code = "invalid_input"


class NotFound(TimonError):
    """No record has that name or id."""

    code = "not_found"


class Unauthenticated(TimonError):
    """The token is missing, unknown or revoked."""

    code = "unauthenticated"


class Forbidden(TimonError):
    """The caller is known, and may not do this."""

    code = "forbidden"


class RateLimited(Forbidden):
    """It has happened too often of late, and may happen again later."""

    code = "rate_limited"


class Conflict(TimonError):
    """The request is well formed, but the present state rules it out."""

    code = "conflict"


class DependencyCycle(Conflict):
    """Tasks would wait for each other."""

    code = "dependency_cycle"


class NotMerged(Conflict):
    """A commit given as a merge is not the task's work in the base."""

    code = "not_merged"


class Unavailable(TimonError):
    """Something that Timon needs is out of reach: the database, a server, a program."""

    code = "unavailable"


class StorageFailed(Unavailable):
    """The database cannot be read or written, as on a full disk."""

    code = "storage_failed"


class NewerDatabase(StorageFailed):
    """The home was written by a later release."""

    code = "newer_database"


class GitFailed(Conflict):
    """Git refused a command in the project's repository."""

    code = "git_failed"


class CheckMisdirected(Conflict):
    """The check would read the user's checkout, not the tree that it is to judge."""


def error_from(code: str, message: str, hint: str) -> TimonError:
    """Rebuild a server's error. A code from a later release becomes the root error."""
    return TimonError._by_code.get(code, TimonError)(message, hint)


def located(place: str, error: TimonError) -> TimonError:
    """The same error, saying in which part of a larger input it arose."""
    return type(error)(f"{place}: {error.message}", error.hint)


_short = reprlib.Repr()
_short.maxstring = _short.maxother = 120


def show(value: object) -> str:
    """A value as a message names it: quoted, escaped and short."""
    if isinstance(value, int) and value.bit_length() > 256:
        return "a huge number"
    return _short.repr(value)


def some(names: Iterable[object], most: int = 10) -> str:
    """A readable list that stays short."""
    every = [str(name) for name in names]
    more = f" and {len(every) - most} more" if len(every) > most else ""
    return ", ".join(every[:most]) + more
