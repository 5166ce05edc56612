"""Filling a new home from the export of another."""

from timon_core.foundation.transaction import EventRow, Transaction
from timon_core.operations.board.stop_everything import stop_everything
from timon_core.rules.board.home_export import SET_UP
from timon_core.rules.board.transfer import Imported
from timon_core.rules.errors import Conflict, InvalidInput, show, some
from timon_core.store.access.dump import Rows, Tables, rebuilt
from timon_core.store.board.usage import SpendRow
from timon_core.store.delivery.queue_entries import UNBUILT, EntryRow
from timon_core.store.delivery.worktrees import WorktreeRow
from timon_core.store.team.projects import PauseRow

_PLACE = ("cwd", "git_dir", "prefix")


class Move:
    def __init__(self, tx: Transaction, source: Tables, digest: str, project: str | None) -> None:
        self._tx, self._source, self._digest = tx, source, digest
        self._home = Tables.live()
        self._projects = {row["slug"].lower(): row for row in source.rows("project")}
        if project and project.lower() not in self._projects:
            raise InvalidInput(
                f"The file is the export of a whole home, which has no project {show(project)}.",
                "Leave the project out. To copy tasks into a project, import `timon task export`.",
            )
        arrivals = EventRow.where(EventRow.kind == "home.imported")
        self._repeated = any(event.data["digest"] == digest for event in arrivals)
        if not self._repeated and (used := self._in_use()):
            raise Conflict(
                f"A whole home goes only into a new one, and this one has: {some(used)}.",
                "Set TIMON_HOME to a new folder, or import the tasks from `timon task export`.",
            )

    def _in_use(self) -> list[str]:
        """What the export would overwrite, or mix up with its own."""
        home = self._home
        with rebuilt() as fresh:
            own = [table for table in home.carried() if table not in SET_UP]
            used = [table for table in own if home.count(table) > fresh.count(table)]
        for table in sorted({*home.names()} - {*home.carried()}):
            columns = [name for name, to in home.references(table).items() if to != "account"]
            used += [table] if any(home.count(table, f'"{c}" NOTNULL') for c in columns) else []
        slugs = (row["slug"] for row in home.rows("project"))
        return [*used, *(f"project {slug}" for slug in slugs if slug.lower() not in self._projects)]

    def write(self) -> None:
        if self._repeated:
            return
        home, source = self._home, self._source
        home.run("PRAGMA defer_foreign_keys = ON")
        here = {table: home.rows(table) for table in SET_UP}
        for table in SET_UP:
            home.run(f'DELETE FROM "{table}"')
        for table in source.carried():
            home.put(table, source.rows(table))
        home.advance(source.sequences())
        self._keep(here)
        self._bring_to_rest()
        news = f"Imported a home with {source.count('task'):,} tasks; the board is paused"
        self._tx.record("home.imported", news, digest=self._digest)

    def _keep(self, here: dict[str, Rows]) -> None:
        """What was set up here wins: settings, and the folder of a project that has moved."""
        ids = {}
        for row in here.pop("project"):
            moved = self._projects[row["slug"].lower()]
            ids[row["id"]] = moved["id"]
            if row["cwd"]:
                base = row["base"] and (moved["base"] or row["base"])
                place = {name: row[name] for name in _PLACE}
                self._home.put("project", [moved | place | {"base": base}])
        for event in here["event"]:
            event["project_id"] = ids.get(event["project_id"])
        for table, rows in here.items():
            self._home.put(table, [row | {"id": None} for row in rows])

    def _bring_to_rest(self) -> None:
        """Processes and worktrees stayed behind. Branches are in the repository."""
        PauseRow.insert(project_id=None).on_conflict_ignore().execute()
        stop_everything(self._tx, "Its home has moved.")
        SpendRow.update(settled=True).execute()
        EntryRow.update(hold=None).execute()
        built = EntryRow.state.in_(("proving", "queued"))
        EntryRow.update(state="arriving", **UNBUILT).where(built).execute()
        WorktreeRow.update(state="detached").where(WorktreeRow.state != "removed").execute()

    def result(self, *, dry_run: bool) -> Imported:
        tasks = self._source.count("task")
        note = "It is a whole home, without its tokens and secrets. Its board starts paused."
        return Imported(
            format="timon",
            into="tasks",
            dry_run=dry_run,
            project=None,
            series=None,
            added=0 if self._repeated else tasks,
            known=tasks if self._repeated else 0,
            items=(),
            notes=() if self._repeated else (note,),
        )
