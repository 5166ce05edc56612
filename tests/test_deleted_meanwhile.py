"""A staged operation has several transactions, and its record may be deleted between any two."""

import contextlib
import itertools
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.kit.arguments import least_arguments
from timon_core import Timon, TimonError
from timon_core.foundation.locks import is_locked

START_PROGRAMS = ("browsers.start", "indexes.update", "indexes.search", "terminals.open")


def staged(*, naming):
    return [
        pytest.param(each, id=each.name)
        for each in Timon.catalog()
        if each.kind == "staged" and each.name not in START_PROGRAMS and naming(each)
    ]


def would_wait(home):
    """A deletion now would wait for the caller, who holds a lock."""
    if any(map(is_locked, home.glob("runs/*/*.lock"))):
        return True
    with contextlib.closing(sqlite3.connect(home / "timon.db", timeout=0)) as database:
        try:
            database.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError:
            return True
    return False


def interrupted(home, clock, operation, arguments, delete, *, after):
    """Call it, and delete in one of its reads, which only the next transaction sees.

    Gives false if it has no more reads than `after`.
    """
    reads, deletions = itertools.count(), []

    def deleting_clock():  # Each transaction asks the time.
        if not deletions and not would_wait(home) and next(reads) == after:
            deletions.append(other.submit(delete))
            deletions[0].exception()
        return clock()

    with (
        ThreadPoolExecutor(1) as other,
        Timon.open(home, clock=deleting_clock) as caller,
        contextlib.suppress(TimonError),
    ):
        caller.call(operation.name, least_arguments(operation) | arguments)
    return bool(deletions)


def sweep(home, clock, operation, make, delete):
    """Any refusal will do. Gives how often the record went, since one in use is not deleted."""
    gone = []

    def delete_unless_refused():
        with contextlib.suppress(TimonError):
            gone.append(delete(**arguments))

    for after in itertools.count():
        arguments = make()
        if not interrupted(home, clock, operation, arguments, delete_unless_refused, after=after):
            break
    return len(gone)


TASK_AREAS = ("tasks", "previews", "reviews", "rounds", "worktrees")


@pytest.mark.parametrize("operation", staged(naming=lambda each: each.area in TASK_AREAS))
def test_task_that_is_deleted_meanwhile_causes_no_crash(stage, timon, home, clock, operation):
    def delete(id):
        return timon.tasks.delete(id, chain=True)

    assert sweep(home, clock, operation, lambda: {"id": stage.add()}, delete)


@pytest.mark.parametrize(
    "operation", staged(naming=lambda each: each.area == "missions" and "id" in each.parameters)
)
def test_conversation_that_is_deleted_meanwhile_causes_no_crash(
    stage, timon, home, clock, operation
):
    stage.cast("talker", "echo Hello")

    def make():
        id = timon.missions.spawn(agent="acme.talker", prompt="Hello").id
        stage.run()
        return {"id": id}

    assert sweep(home, clock, operation, make, timon.missions.delete)


def project_argument(operation):
    return next(iter({"slug", "project"} & operation.parameters.keys()), None)


@pytest.mark.parametrize("operation", staged(naming=project_argument))
def test_project_that_is_deleted_meanwhile_causes_no_crash(timon, repo, home, clock, operation):
    name = project_argument(operation)

    def make():
        if not timon.projects.list().items:
            timon.projects.create("acme", cwd=repo.path)
        return {name: "acme"}

    assert sweep(home, clock, operation, make, lambda **_: timon.projects.delete("acme"))
