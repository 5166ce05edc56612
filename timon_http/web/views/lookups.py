"""What several views look up."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from timon_core import Forbidden, NotFound, Timon
from timon_core.records import Agent, Backend, Card, Mission, Page, Secret, Task, User
from timon_core.rules.errors import show
from timon_core.rules.values import searched_words

T = TypeVar("T")
N = TypeVar("N", Backend, Secret, User)


def every(listing: Callable[..., Page[T]], **filters: object) -> Iterator[T]:
    page = listing(**filters, limit=1000)
    yield from page.items
    while page.next_cursor:
        page = listing(**filters, limit=1000, cursor=page.next_cursor)
        yield from page.items


def slugs(timon: Timon) -> list[str]:
    return sorted(project.slug for project in every(timon.projects.list))


def projects(timon: Timon, wanted: str) -> tuple[list[str], str | None]:
    """The slugs, and the chosen one. A browser may remember a project that is gone."""
    known = slugs(timon)
    return known, wanted if wanted in known else None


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
    return {"projects": slugs(timon), "agents": agents}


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


def waiting_cards(timon: Timon) -> list[Card]:
    return list(every(timon.cards.list, waiting=True))


def agents_at_work(timon: Timon) -> set[str]:
    return {each.agent for each in every(timon.missions.list, live=True) if not each.waiting}


def may_change(timon: Timon) -> Callable[[str], bool]:
    """By a record's owner. It only decides which controls to show: the operation itself refuses."""
    me = timon.users.me()
    return lambda owner: owner == me.name or "users:manage" in me.permissions


def main_agent(timon: Timon) -> Agent:
    """It came with the home, so it is the first."""
    return timon.agents.list(limit=1).items[0]


def conversations(
    timon: Timon, search: str, *, tasks: bool = False, others: bool = False
) -> list[tuple[Mission, str]]:
    """Of the latest thousand, those with these words in their title or in a passage."""
    if not any(map(str.isalnum, search := search[:500])):
        return []
    latest = timon.missions.list(
        conversations=not tasks, own=not others, newest_first=True, limit=1000
    )
    missions = {each.id: each for each in latest.items}
    found = {id: "" for id, each in missions.items() if has_words(each.title, search)}
    found |= {hit.mission_id: hit.snippet for hit in timon.history.search(search, limit=200).items}
    return [(missions[id], passage) for id, passage in found.items() if id in missions][:30]


def has_words(text: str, search: str) -> bool:
    return all(word.casefold() in text.casefold() for word in searched_words(search))
