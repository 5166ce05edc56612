"""Fetching now and then, and noticing that a published branch has been merged or deleted."""

import contextlib
from datetime import datetime, timedelta

from timon_core.engine.delivery.held_merges import reword
from timon_core.engine.delivery.manual_landing import arrival_of, find_merge
from timon_core.foundation.session import Session
from timon_core.host.delivery.git.repository import Repository
from timon_core.host.delivery.remote_base import SharedRepository, refresh
from timon_core.operations.board.landing import record_landing, suspect_merge
from timon_core.operations.team.repositories import repository_of
from timon_core.rules.delivery import remotes
from timon_core.rules.errors import Conflict, Unavailable
from timon_core.store.board.tasks import TaskRow
from timon_core.store.delivery.queue_entries import entry_of, published_merges
from timon_core.store.forges.pulls import published_branch, pull_of
from timon_core.store.team.projects import ProjectRow


class PublishedBranches:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._fetched: dict[int, datetime] = {}
        self._complaints: dict[int, str | None] = {}
        self._seen: dict[int, set[tuple[object, ...]]] = {}

    def look(self, project: ProjectRow) -> None:
        with self._session.reading() as tx:
            merges = [merge for merge in published_merges() if merge.project_id == project.id]
            branches = {merge.id: published_branch(merge.head_id) for merge in merges}
            # A forge says for itself what has become of a request.
            unwatched = [merge for merge in merges if not pull_of(merge.head_id)]
            interval = timedelta(milliseconds=tx.settings.fetch_interval_ms)
        seen: set[tuple[object, ...]] = set()
        # A repository that cannot be read is reported by the task that next needs it.
        with contextlib.suppress(Conflict, Unavailable, OSError):
            repository = repository_of(self._session.home, project)
            last = self._fetched.get(project.id)
            if last is None or abs(tx.now - last) >= interval:  # The clock may be set back.
                # Asked first, so that the fetch brings any merge that has deleted a branch.
                deleted = _deleted(repository, [branches[merge.id] for merge in unwatched])
                if self._fetch(project, repository) and deleted is not None:
                    for merge in unwatched:
                        self._tell_of_branch(project, merge, repository, deleted)
            tips = repository.base_tips() if merges else ()
            for merge in merges:
                state = merge.id, merge.attempt, *tips
                if state not in self._seen.get(project.id, ()):
                    self._examine(merge, repository)
                seen.add(state)
        self._seen[project.id] = seen

    def _fetch(self, project: ProjectRow, repository: Repository) -> bool:
        complaint = refresh(repository)
        self._fetched[project.id] = self._session.clock()
        if complaint and not self._complaints.get(project.id):
            with self._session.writing() as tx:
                news = f"{project.remote} of {project.slug} cannot be fetched: {complaint}"
                tx.record("fetch.failed", news, project_id=project.id)
        self._complaints[project.id] = complaint
        return complaint is None

    def _tell_of_branch(
        self, project: ProjectRow, merge: TaskRow, repository: Repository, deleted: set[str]
    ) -> None:
        """Keep the reason for waiting true, as the branch is deleted or restored."""
        with self._session.reading():
            row, branch = entry_of(merge.id), published_branch(merge.head_id)
        held = row.held_by
        if not (row.state == "published" and held and held.kind == "pull_request"):
            return
        if branch in deleted:
            cause = remotes.branch_deleted(merge.head_id, branch, str(project.remote), row.link)
        else:
            cause = remotes.awaits_merge(merge.head_id, branch, repository.base, row.link)
        if cause.reason == held.reason or find_merge(repository, branch, str(merge.commit)):
            return
        with self._session.writing() as tx:
            if entry_of(merge.id).hold == row.hold:
                reword(tx, merge, cause)

    def _examine(self, merge: TaskRow, repository: Repository) -> None:
        with self._session.reading():
            row, branch = entry_of(merge.id), published_branch(merge.head_id)
        if row.state != "published" or not (
            merged := find_merge(repository, branch, str(merge.commit))
        ):
            return
        (sha, certain), tip = merged
        arrival = arrival_of(repository, row, sha, tip)
        with self._session.writing() as tx:
            task = TaskRow.first(TaskRow.id == merge.id, TaskRow.attempt == merge.attempt)
            if task is None or task.merged_sha:
                return
            if certain:
                record_landing(tx, task, arrival, docs=True)
            else:
                suspect_merge(tx, task, repository.base, sha)


def _deleted(repository: Repository, branches: list[str]) -> set[str] | None:
    """The branches that the remote has had and now lacks; None if it cannot tell."""
    if not isinstance(repository, SharedRepository):
        return None
    pushed = [branch for branch in branches if repository.pushed_tip(branch)]
    return repository.missing(pushed) if pushed else None
