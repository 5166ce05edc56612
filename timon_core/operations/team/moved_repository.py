"""Following a project's folder to where the user has moved it."""

from pathlib import Path
from typing import Any

from timon_core.foundation.session import Session
from timon_core.host.delivery.git.commands import Git
from timon_core.host.team.moved_repository import relink
from timon_core.operations.team.repositories import is_in_place
from timon_core.rules.access import permissions
from timon_core.rules.errors import Conflict, some
from timon_core.store.board.tasks import TaskRow
from timon_core.store.delivery.worktrees import WorktreeRow
from timon_core.store.missions.missions import MissionRow
from timon_core.store.team.projects import ProjectRow

_OTHERWISE = "If that is lost, register this folder as another project."


def follow(session: Session, project: ProjectRow, place: dict[str, Any]) -> None:
    """Once work has begun, only the place that it went to will do. Its worktrees are mended."""
    cwd, git_dir = place["cwd"], place.get("git_dir")
    with session.reading() as tx:
        permissions.require_person(tx.caller, "say where a project has moved")
        own = TaskRow.select(TaskRow.id).where(TaskRow.project_id == project.id)
        worktrees = WorktreeRow.where(WorktreeRow.task_id.in_(own))
        begun = TaskRow.first(TaskRow.project_id == project.id, TaskRow.status != "PENDING")
        talking = MissionRow.find(project_id=project.id, ended_at=None)
    # A folder that was given by mistake holds nothing of Timon's yet.
    if not (worktrees or begun or talking) and (git_dir or not project.git_dir):
        return
    worktrees = [row for row in worktrees if row.state != "removed"]
    if is_in_place(project):
        why = (
            ", and work has begun in it"
            if git_dir or not project.git_dir
            else f", and {cwd} is no repository"
        )
        raise Conflict(
            f"{project.slug} lies in {project.cwd}, which is still there{why}.",
            f"Move that folder first, or register {cwd} as another project.",
        )
    if project.git_dir is None:
        return
    if git_dir is None or place["prefix"] != project.prefix:
        raise Conflict(
            f"{cwd} is not {project.prefix or 'the top'} of a repository, as {project.cwd} was.",
            f"Give the folder that it was moved to. {_OTHERWISE}",
        )
    git = Git(Path(cwd))
    unlanded = (row.branch for row in worktrees if row.state in ("made", "ready", "detached"))
    if missing := [branch for branch in unlanded if not git.find_tip(branch)]:
        raise Conflict(
            f"The repository at {cwd} lacks the work on {some(missing)}.",
            f"Give the folder that {project.cwd} was moved to, not a clone. {_OTHERWISE}",
        )
    for row in worktrees:
        folder = session.home.worktree(project.slug, row.task_id)
        relink(folder, Path(project.git_dir), Path(git_dir))
