"""From a project's row to its repository on this machine."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from timon_core.foundation.home import Home
from timon_core.rules.errors import Conflict
from timon_core.rules.team.projects import top_of
from timon_core.store.team.projects import ProjectRow

if TYPE_CHECKING:  # Each `task why` loads this file, and needs none of these.
    from timon_core.host.confinement.wall import Confinement
    from timon_core.host.delivery.git.repository import Repository


def is_in_place(project: ProjectRow) -> bool:
    """A repository's subfolder may come and go with the branch that the user has checked out."""
    top = top_of(project.cwd or "", project.prefix)
    landmarks = [top / ".git", Path(project.git_dir)] if project.git_dir else [top]
    return all(map(os.path.exists, landmarks))  # Unlike Path.exists, it raises no error.


def repository_of(
    home: Home, project: ProjectRow | None, confinement: Confinement | None = None
) -> Repository:
    """Give it the confinement in force if it is to work in a checkout of Timon's."""
    from timon_core.host.delivery.git.repository import Repository
    from timon_core.host.delivery.remote_base import SharedRepository

    if project is None or not (project.cwd and project.git_dir and project.base):
        raise Conflict(
            f"{project.slug if project else 'This task'} was not registered as a git repository.",
            "Branches, worktrees and merges exist only in a project that is one.",
        )
    kind: Callable[..., Repository] = Repository
    if project.remote:
        remote_only = project.push or project.by_request
        kind = partial(SharedRepository, remote=project.remote, remote_only=remote_only)
    return kind(
        home,
        cwd=project.cwd,
        git_dir=project.git_dir,
        prefix=project.prefix,
        base=project.base,
        confinement=confinement,
    )
