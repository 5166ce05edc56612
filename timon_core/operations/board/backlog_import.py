"""Putting a backlog's new entries on the board or in the notebook."""

import re
from itertools import count
from typing import Any

import peewee

from timon_core.foundation.rows import Row
from timon_core.foundation.transaction import Transaction
from timon_core.host.delivery.git.commands import git_is_installed
from timon_core.rules.board import task_types, transfer
from timon_core.rules.board.backlogs.dependencies import Links
from timon_core.rules.board.backlogs.holds import holds
from timon_core.rules.board.backlogs.items import Backlog, Item, key_of, one_line
from timon_core.rules.board.backlogs.notes import notes_on
from timon_core.rules.board.backlogs.repeated_imports import Origin, recognise
from timon_core.rules.board.transfer import Destination, Imported, ImportedItem
from timon_core.store.board.ideas import IdeaRow
from timon_core.store.board.import_origins import OriginRow
from timon_core.store.board.tasks import DependencyRow, TaskRow, next_closed_order
from timon_core.store.team.projects import PauseRow, ProjectRow

_URGENCIES = {5: "critical", 2: "minor", 1: "minor"}


class Import:
    """Works out the result by reading. Entries are named by their position in the backlog."""

    def __init__(
        self,
        tx: Transaction,
        project: ProjectRow,
        backlog: Backlog,
        links: Links,
        into: Destination,
    ) -> None:
        self._tx, self._project, self._backlog, self._links = tx, project, backlog, links
        self._into, self._items = into, backlog.items
        self._column = "task_id" if into == "tasks" else "idea_id"
        origins = self._origins()
        self._known = recognise(backlog, origins)
        # Only a tracker's ids mean the same from one import to the next.
        same = (each for each in origins if backlog.tracker and each.source == backlog.source)
        self._earlier = {each.key: each.id for each in same}
        self._holds = holds(backlog, links)
        self._new = [at for at in range(len(self._items)) if at not in self._known]
        self._parents = set(links.parents.values())
        self._ids = {at: origin.id for at, origin in self._known.items()}
        self._series = None
        if into == "tasks" and self._new:
            for type in {self._items[at].type for at in self._new}:
                task_types.check_feasible(type, None, project.record(), has_git=git_is_installed())
            taken: Any = TaskRow.select(TaskRow.series).distinct().tuples()
            self._series = transfer.series_name(project.slug, {name for (name,) in taken})

    def _origins(self) -> list[Origin]:
        target = getattr(OriginRow, self._column)
        query: Any = OriginRow.select(target, OriginRow.source, OriginRow.key, OriginRow.title)
        own = OriginRow.project_id == self._project.id, OriginRow.format == self._backlog.format
        return [Origin(*row) for row in query.where(*own, target.is_null(False)).tuples()]

    def write(self) -> None:
        """One event tells of it all: one for each task would set off whatever watches for them."""
        if not self._new:
            return
        if self._into == "tasks":
            self._add_tasks()
        else:
            self._add(IdeaRow, [self._idea(at) for at in self._new])
        source = {"format": self._backlog.format, "source": self._backlog.source}
        shared = {"project_id": self._project.id, **source}
        named = ((self._ids[at], self._items[at]) for at in self._new)
        _insert(
            OriginRow,
            [shared | {self._column: id, "key": i.key, "title": i.title} for id, i in named],
        )
        self._tx.record(
            "backlog.imported",
            f"Imported {len(self._new):,} into the {self._into} of {self._project.slug}",
            project_id=self._project.id,
            format=self._backlog.format,
            series=self._series,
            added=len(self._new),
        )

    def _add(self, table: type[Row], rows: list[dict[str, Any]]) -> None:
        now, account_id = self._tx.now, self._tx.caller.account_id
        shared = {"project_id": self._project.id, "account_id": account_id}
        stamped = [row | shared | {"created_at": now, "updated_at": now} for row in rows]
        self._ids |= dict(zip(self._new, _insert(table, stamped), strict=True))

    def _add_tasks(self) -> None:
        closing = count(next_closed_order())
        self._add(TaskRow, [self._task(at, next(closing)) for at in self._new])
        links = []
        for at in self._new:
            outside = (self._earlier.get(key_of(ref)) for ref in self._links.outside.get(at, ()))
            needs = {self._ids[need] for need in self._links.needs[at]} | {*filter(None, outside)}
            links += [{"task_id": self._ids[at], "needs_id": id} for id in sorted(needs)]
        _insert(DependencyRow, links)
        if any(self._status(at) != "DONE" for at in self._new):
            PauseRow.insert(series=self._series).on_conflict_ignore().execute()

    def _task(self, at: int, closed_order: int) -> dict[str, Any]:
        item, status = self._items[at], self._status(at)
        done, in_repository = status == "DONE", self._project.git_dir is not None
        was = f"It was imported with the status {one_line(item.status)}."
        why = self._holds.get(at)
        held = f"It was imported as blocked, since {why}." if why else was
        return {
            "title": item.title,
            "description": self._description(at),
            "type": item.type,
            "status": status,
            "priority": item.level,
            "pipeline": "full" if item.type == "code" else None,
            "series": self._series,
            "plan_group": one_line(item.group)[:100].strip() or None,
            # Timon has not seen it land, so one that is done heads no chain and names no commit.
            "lands": not done and task_types.needs_landing(item.type, in_repository=in_repository),
            "in_place": not done and item.type == "code" and not in_repository,
            "released": done,
            "closed_order": closed_order if done else None,
            "summary": was if done else None,
            "blocked_reason": held if status == "BLOCKED" else None,
            "blocked_by_person": status == "BLOCKED",
        }

    def _idea(self, at: int) -> dict[str, Any]:
        item, needs = self._items[at], self._needs(at)
        waits = f"It depends on {', '.join(needs)}." if needs else ""
        return {
            "title": item.title,
            "description": "\n\n".join(filter(None, (item.description, waits))),
            "author": self._tx.caller.name,
            "urgency": _URGENCIES.get(item.level),
            "progress": self._status(at),
            "links": [item.link] if _has_link(item) else [],
            "reference": item.ref if re.fullmatch(r"\S{1,100}", _own_id(item)) else None,
        }

    def _description(self, at: int) -> str:
        item, parent = self._items[at], self._links.parents.get(at)
        lines = [item.description]
        if parent is not None:
            lines += [f"This is one part of: {self._items[parent].title}"]
        if at in self._parents:
            lines += ["Its subtasks are tasks of their own. Do what they leave undone."]
        return "\n\n".join(filter(None, [*lines, item.link if _has_link(item) else ""]))

    def _status(self, at: int) -> str:
        item = self._items[at]
        if self._into == "ideas":
            return "done" if item.state == "done" else "todo"
        if at in self._holds:
            return "BLOCKED"
        return "DONE" if item.state == "done" else "PENDING"

    def _needs(self, at: int) -> tuple[str, ...]:
        inside = (self._items[need].ref for need in sorted(self._links.needs[at]))
        earlier = (ref for ref in self._links.outside.get(at, ()) if key_of(ref) in self._earlier)
        return (*inside, *earlier)

    def result(self, *, dry_run: bool) -> Imported:
        items = tuple(
            ImportedItem(
                id=self._ids.get(at),
                ref=self._items[at].ref,
                title=self._items[at].title,
                status=self._status(at),
                priority=self._items[at].level,
                depends_on=self._needs(at),
            )
            for at in self._new
        )
        return Imported(
            format=self._backlog.format,
            into=self._into,
            dry_run=dry_run,
            project=self._project.slug,
            series=self._series,
            added=len(items),
            known=len(self._known),
            items=items,
            notes=notes_on(
                self._backlog, self._links, self._holds, self._known, self._earlier, self._into
            ),
        )


def _own_id(item: Item) -> str:
    return "" if item.ref.startswith(item.title.removesuffix("…")) else item.ref


def _has_link(item: Item) -> bool:
    return re.fullmatch(r"(?i)https?://\S{1,1990}", item.link) is not None


def _insert(table: type[Row], rows: list[dict[str, Any]]) -> list[int]:
    """Gives the new ids, in the order of the rows."""
    ids: list[int] = []
    for chunk in peewee.chunked(rows, 500):
        query: Any = table.insert_many(chunk).returning(table.id).tuples()
        ids += sorted(id for (id,) in query.execute())
    return ids
