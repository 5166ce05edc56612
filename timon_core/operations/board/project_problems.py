"""What on this machine keeps all of a project's work from going on."""

import contextlib
import shutil
from pathlib import Path

from timon_core.foundation.home import Home
from timon_core.foundation.transaction import Transaction
from timon_core.operations.team.confinement import what_is_lacking
from timon_core.operations.team.repositories import is_in_place, repository_of
from timon_core.rules.board import wait_reasons
from timon_core.rules.board.slots import SLOW_FETCH
from timon_core.rules.board.wait_reasons import Wait
from timon_core.store.team.projects import ProjectRow


def problem_of(tx: Transaction, project: ProjectRow | None) -> Wait | None:
    """Agents and checks would fail for it, each at a cost, and through no fault of theirs."""
    if lack := what_is_lacking(tx):
        return wait_reasons.cannot_confine(lack)
    written = [tx.home.path]
    if project and project.cwd:
        if not is_in_place(project):
            return wait_reasons.folder_gone(project.slug, project.cwd)
        written += [Path(project.git_dir or project.cwd)]
    for folder in written:
        with contextlib.suppress(OSError):
            disk = shutil.disk_usage(folder)
            if (
                disk.total and disk.free < wait_reasons.LEAST_ROOM
            ):  # Some file systems give no sizes.
                return wait_reasons.disk_full(str(folder))
    return None


def has_slow_fetch(home: Home, project: ProjectRow) -> bool:
    if not project.remote:
        return False
    from timon_core.host.delivery.remote_base import SharedRepository

    repository = repository_of(home, project)
    return isinstance(repository, SharedRepository) and repository.fetching_for() > SLOW_FETCH
