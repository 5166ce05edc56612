"""Removing a worktree. If not all of its work can be saved first, it stays."""

import contextlib

from timon_core.host.delivery.git.confinement import keep_file
from timon_core.host.delivery.landed_work import own_commits
from timon_core.host.delivery.worktrees import ignored_outputs, submodules
from timon_core.host.delivery.worktrees.worktree import WorkFolder
from timon_core.rules.errors import Conflict, some


def save_all(
    work: WorkFolder, task_id: int, *, with_branch: bool, landed: str | None = None
) -> str | None:
    """Rescue what `take_down` would lose. Gives the rescue's ref.

    The work of `landed` is in the base as a squash or a rebase, so it needs no rescue.
    """
    _check_removable(work)
    if work.exists():
        _keep_output(work, task_id)
    kept = work.repository.base if with_branch else work.branch
    return work.rescue(task_id, safe=landed or f"refs/heads/{kept}", history=True)


def take_down(work: WorkFolder, *, with_branch: bool) -> None:
    with work.repository.exclusive() as git:
        work.repository.drop_worktree(git, work.folder)
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            keep_file(work.repository.git_dir, work.branch).unlink()
        if with_branch and git.find_tip(work.branch):
            git("branch", "--quiet", "-D", work.branch)


def _keep_output(work: WorkFolder, task_id: int) -> None:
    copies = ignored_outputs.unedited_copies(work.repository.top, work.folder, work.copied)
    found = ignored_outputs.output_of(work.git, copies, work.set_up)
    # Beside commits, a large output is most likely a build of them. Alone, it is the work.
    is_all = bool(found) and not own_commits(work.repository, work.branch)
    ignored_outputs.keep(
        work.repository.home, task_id, work.folder, found, work.notes, whole=is_all
    )


def _check_removable(work: WorkFolder) -> None:
    work.check_intact()
    if not work.exists():
        return
    if inner := work.not_set_up(submodules.unsaved(work.git, work.repository.top)):
        raise Conflict(
            f"{work.folder} holds repositories with work of their own: {some(inner)}.",
            "Save that work elsewhere, then delete those folders.",
        )
