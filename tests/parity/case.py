"""What cases are written with."""

from typing import NamedTuple

# The tasks that the world starts with, in the project acme, and then those that `common` creates.
LANDED, REVIEW, MERGE, UNCHANGED, HELD = range(1, 6)
TRIED = 8  # Its two attempts wait for a pick.
FIRST, SECOND, CHORE, SPARE = range(13, 17)
MISSING = 999
REPO = "<the repository's folder>"
CALENDAR = "<the path of an iCalendar file>"
SERVICE = "<the address of a web service>"


class Case(NamedTuple):
    operation: str
    arguments: dict
    code: str | None
    caller: str


class Latest(NamedTuple):
    operation: str
    field: str


def ok(operation, /, *, by="owner", **arguments):
    """`by` is owner, viewer, agent or stranger."""
    return Case(operation, arguments, None, by)


def refused(code, operation, /, *, by="owner", **arguments):
    return Case(operation, arguments, code, by)


def latest(operation, field="id"):
    """An argument that is taken from the operation's last success."""
    return Latest(operation, field)
