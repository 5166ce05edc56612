"""Seeing what people have done in a project's repository or on its remote."""

from timon_core.engine.delivery import held_merges
from timon_core.engine.delivery.base_watch import BaseWatch
from timon_core.engine.delivery.hand_merges import HandMerges, resting_chains
from timon_core.engine.delivery.published_branches import PublishedBranches
from timon_core.engine.forges.poll_schedule import ForgeWatch
from timon_core.foundation.session import Session
from timon_core.operations.board.project_problems import has_slow_fetch
from timon_core.store.board.tasks import TaskRow
from timon_core.store.delivery.queue_entries import held_entries, published_merges
from timon_core.store.team.projects import ProjectRow


class ProjectWatch:
    """Each project is looked at on a thread of its own, since its remote may hang."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._bases = BaseWatch(session)
        self._hand_merges = HandMerges(session)
        self._published = PublishedBranches(session)
        self._forges = ForgeWatch(session)

    def due(self, *, before_rest: bool) -> dict[int, bool]:
        """The projects to look at, and whether work waits in each."""
        with self._session.reading():
            others = self._bases.moved() | self._forges.due(before_rest=before_rest)
            return dict.fromkeys(others, False) | dict.fromkeys(_waiting(), True)

    def has_slow_remote(self) -> bool:
        with self._session.reading():
            shared = ProjectRow.where(ProjectRow.remote.is_null(False))
        return any(has_slow_fetch(self._session.home, project) for project in shared)

    def look(self, project_id: int, *, waits: bool, before_rest: bool) -> None:
        with self._session.reading():
            project = ProjectRow.find(id=project_id)
        if project and waits:  # A project in which nothing waits is not fetched.
            self._published.look(project)
            with self._session.reading():  # The fetch may have taken minutes.
                project = ProjectRow.find(id=project_id)
        if project:
            self._forges.look(project, before_rest=before_rest)
            self._bases.look(project)
            self._hand_merges.look(project)
            held_merges.look_again(self._session, project_id)


def _waiting() -> set[int]:
    held = [TaskRow.by_id(row.task_id) for row in held_entries()]
    tasks = (*published_merges(), *held, *resting_chains())
    return {task.project_id for task in tasks if task.project_id}
