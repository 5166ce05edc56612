"""Importing and exporting."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

import peewee

from timon_core.foundation.operation import read, staged
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import Transaction
from timon_core.operations.board.backlog_import import Import
from timon_core.operations.board.home_import import Move
from timon_core.rules.access import permissions
from timon_core.rules.board import backlogs
from timon_core.rules.board.attachments import File, FileName
from timon_core.rules.board.backlogs.dependencies import Links
from timon_core.rules.board.csv_export import as_csv
from timon_core.rules.board.transfer import Destination, Export, Imported
from timon_core.rules.errors import InvalidInput
from timon_core.rules.values import AtMost, Line, Slug
from timon_core.store.access import dump
from timon_core.store.board.task_records import task_records
from timon_core.store.board.tasks import TaskRow
from timon_core.store.team.projects import in_project, project_named, which_project, within


class Transfer(Area):
    """Bringing a backlog in, and leaving with everything."""

    @staged("kanban:change", project=in_project, people_only=True)
    def import_file(
        self,
        *,
        name: FileName,
        content: bytes,
        project: Slug | None = None,
        into: Destination = "tasks",
        columns: Annotated[Sequence[Line], AtMost(50)] = (),
        dry_run: bool = False,
    ) -> Imported:
        """Import a backlog into a paused series, or an export into a new home.

        Its notes name what could not be read. Importing again adds only what is new.

        Args:
            name: The file's name.
            content: A zipped Backlog.md folder, Task Master's tasks.json, beads' issues.jsonl, the
                JSON of `gh issue list`, CSV, a Markdown checklist, or Timon's own export.
            project: The project that gets the backlog.
            into: What its entries become.
            columns: For a table, each as FIELD=HEADER. The fields are title, id, description,
                criteria, status, done, priority, depends-on, blocks, parent and link.
            dry_run: Give the result, and change nothing.
        """
        found = backlogs.read(name, content, columns)
        if isinstance(found, dict):
            return self._import_home(found, content, project, into, dry_run=dry_run)
        if project is None:
            with self._session.reading():
                raise InvalidInput("This import names no project.", which_project())
        links = Links(found)
        return self._carry_out(
            lambda tx: Import(tx, project_named(project), found, links, into), dry_run=dry_run
        )

    def _import_home(
        self,
        document: dict[str, Any],
        content: bytes,
        project: str | None,
        into: Destination,
        *,
        dry_run: bool,
    ) -> Imported:
        import hashlib

        with self._session.reading() as tx:
            permissions.require(tx.caller, "users:manage")
        if into != "tasks":
            raise InvalidInput(
                f"The export of a whole home cannot become {into}.",
                "Import the output of `timon task export` instead.",
            )
        digest = hashlib.sha256(content).hexdigest()
        with dump.rebuilt(document) as source:
            return self._carry_out(lambda tx: Move(tx, source, digest, project), dry_run=dry_run)

    def _carry_out(
        self, plan: Callable[[Transaction], Import | Move], *, dry_run: bool
    ) -> Imported:
        with self._session.reading() if dry_run else self._session.writing() as tx:
            planned = plan(tx)
            if not dry_run:
                planned.write()
            return planned.result(dry_run=dry_run)

    @read("users:manage", people_only=True)
    def export(self) -> Export:
        """Give everything but secrets as JSON, which imports into a new home."""
        return dump.export(dump.Tables.live())

    @read("kanban:read", project=in_project, people_only=True)
    def export_csv(self, *, project: Slug | None = None) -> File:
        """Give the tasks as CSV, for a spreadsheet.

        Args:
            project: Only those of this project.
        """
        rows = TaskRow.where(*within(self._tx.caller, TaskRow.project_id, project))
        tasks = (task for chunk in peewee.chunked(rows, 1000) for task in task_records(chunk))
        return File(name="tasks.csv", media_type="text/csv", content=as_csv(tasks))
