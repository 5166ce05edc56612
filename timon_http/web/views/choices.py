"""What the selectors offer."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from timon_core import Forbidden, Timon
from timon_core.records import Backend, Page, Task

T = TypeVar("T")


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
