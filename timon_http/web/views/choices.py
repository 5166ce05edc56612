"""What the selectors offer."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from timon_core import Forbidden, NotFound, Timon
from timon_core.records import Backend, Page, Secret, Task, User
from timon_core.rules.errors import show

T = TypeVar("T")
N = TypeVar("N", Backend, Secret, User)


def every(listing: Callable[..., Page[T]], **filters: object) -> Iterator[T]:
    page = listing(**filters, limit=1000)
    yield from page.items
    while page.next_cursor:
        page = listing(**filters, limit=1000, cursor=page.next_cursor)
        yield from page.items


def projects(timon: Timon, wanted: str) -> tuple[list[str], str | None]:
    """The slugs, and the chosen one. A browser may remember a project that is gone."""
    slugs = sorted(project.slug for project in every(timon.projects.list))
    return slugs, wanted if wanted in slugs else None


def readable(timon: Timon, ids: Iterable[int]) -> list[Task]:
    """A link may lead into a project that is closed to this account."""
    tasks = []
    for id in ids:
        with contextlib.suppress(Forbidden):
            tasks.append(timon.tasks.get(id))
    return tasks


def backends(timon: Timon, *, keeping: str | None = None) -> list[Backend]:
    listed = timon.backends.list().items
    return [each for each in listed if each.installed is not False or each.name == keeping]


def staff(timon: Timon) -> dict[str, list[str]]:
    """The names of the projects and of the agents."""
    agents = sorted(agent.name for agent in every(timon.agents.list))
    return {"projects": projects(timon, "")[0], "agents": agents}


def accounts(timon: Timon) -> list[User]:
    """None for an account that may not list them."""
    with contextlib.suppress(Forbidden):
        return list(every(timon.users.list))
    return []


def named(records: Iterable[N], name: str, noun: str) -> N:
    """For the records that are only ever listed."""
    for record in records:
        if record.name == name:
            return record
    raise NotFound(f"There is no {noun} {show(name)}.", "Reload the page.")
