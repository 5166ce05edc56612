"""Noticing that a base has moved, at the cost of a few `stat` calls while none has."""

import contextlib
from pathlib import Path

from timon_core.engine.delivery.gate import landing
from timon_core.foundation.session import Session
from timon_core.operations.board.base_rewrites import follow_base
from timon_core.operations.team.repositories import repository_of
from timon_core.rules.errors import Conflict, Unavailable
from timon_core.store.delivery.landings import last_landing_id
from timon_core.store.team.projects import ProjectRow


class BaseWatch:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._seen: dict[int, object] = {}

    def moved(self) -> list[tuple[ProjectRow, object]]:
        """The projects that are due for a look, each with what will then have been seen."""
        with self._session.reading():
            projects, latest = ProjectRow.where(), last_landing_id()
        states = ((each, (latest, _ref_files(each))) for each in projects if each.git_dir)
        return [(each, state) for each, state in states if state != self._seen.get(each.id)]

    def look(self) -> None:
        for project, state in self.moved():
            # A repository that cannot be read is reported by the task that next needs it.
            with contextlib.suppress(Conflict, Unavailable, OSError):
                self._record_stopped_merges(project)
                follow_base(self._session, project)
            self._seen[project.id] = state

    def _record_stopped_merges(self, project: ProjectRow) -> None:
        """A merge that was stopped while the base moved to it has landed all the same."""
        with self._session.reading():
            own = [pair for pair in landing.built_entries() if pair[0].project_id == project.id]
        repository = repository_of(self._session.home, project)
        stopped = [pair for pair in own if pair[0].status != "IN_PROGRESS"]
        if there := landing.arrived(repository, stopped):
            landing.record_arrived(self._session, repository, there)


def _ref_files(project: ProjectRow) -> list[object]:
    """Git replaces one of these files whenever it moves the base."""
    names = [f"refs/heads/{project.base}", f"refs/remotes/{project.remote}/{project.base}"]
    found: list[object] = [project.policy, project.push]
    for name in (*names, "packed-refs", "reftable/tables.list"):
        with contextlib.suppress(OSError):
            stat = Path(project.git_dir or "", name).stat()
            found += [name, stat.st_ino, stat.st_mtime_ns]
    return found
