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

    def moved(self) -> set[int]:
        """The projects that are due for a look."""
        with self._session.reading():
            projects, latest = ProjectRow.where(), last_landing_id()
        return {each.id for each in projects if self._news(each, latest)}

    def look(self, project: ProjectRow) -> None:
        with self._session.reading():
            latest = last_landing_id()
        if state := self._news(project, latest):
            # A repository that cannot be read is reported by the task that next needs it.
            with contextlib.suppress(Conflict, Unavailable, OSError):
                self._record_stopped_merges(project)
                follow_base(self._session, project)
            self._seen[project.id] = state

    def _news(self, project: ProjectRow, latest_landing: object) -> object:
        """What will have been seen after a look, or None if it has been."""
        state = (latest_landing, _ref_files(project)) if project.git_dir else None
        return None if state == self._seen.get(project.id) else state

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
