"""The confinement that is in force for a home, and what it has denied."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from attrs import evolve

from timon_core.foundation.session import Session
from timon_core.foundation.transaction import Transaction
from timon_core.host.confinement import bubblewrap
from timon_core.rules.confinement.denials import Denial, Denied, Granted, explained
from timon_core.rules.confinement.policy import Lack, check_attended, check_registration
from timon_core.rules.team.projects import top_of
from timon_core.store.missions.missions import calling_mission
from timon_core.store.team.projects import ProjectRow, project_holding

if TYPE_CHECKING:  # Each `task why` loads this file, and needs none of these.
    from timon_core.host.confinement.project_checkout import Checkout
    from timon_core.host.confinement.wall import Confinement


def decide(session: Session, setting: str) -> None:
    """For the engine. Its decision binds every process that runs git in an agent's folder."""
    from timon_core.host.team.chromium import stop_unconfined

    if setting == "off":
        session.home.confined.unlink(missing_ok=True)
    else:
        session.home.confined.touch()
        stop_unconfined(session.home)


def is_wanted(tx: Transaction) -> bool:
    """A running engine's variables may differ from ours."""
    home = tx.home
    return home.confined.exists() if home.engine_is_running() else tx.settings.confinement != "off"


def what_is_lacking(tx: Transaction) -> Lack | None:
    return bubblewrap.lack() if is_wanted(tx) else None


def in_force(
    session: Session, project: ProjectRow | None, cwd: Path | None = None
) -> Confinement | None:
    """An agent's own `cwd` may lie in another project, whose secrets are then the ones to hide."""
    if not session.home.confined.exists():
        return None
    confinement = as_configured(session, project)
    if cwd and not cwd.is_relative_to(session.home.path):
        with session.reading():
            holder = project_holding(str(cwd))
        if holder and holder != project:
            return evolve(confinement, checkout=checkout_of(holder))
    return confinement


def as_configured(session: Session, project: ProjectRow | None) -> Confinement:
    from timon_core.host.confinement.wall import Confinement

    with session.reading() as tx:
        settings, projects = tx.settings, [each for each in ProjectRow.having() if each.cwd]
    backups = session.home.path / Path(settings.backup__folder).expanduser()
    return Confinement(
        home=session.home,
        writable=[Path(each).expanduser() for each in settings.writable()],
        readable=[Path(each).expanduser() for each in settings.readable()],
        guarded=[path for each in projects for path in _git_files(each)],
        hidden=[backups, *(top_of(str(each.cwd), each.prefix) for each in projects)],
        project=project.slug if project else None,
        checkout=checkout_of(project) if project else None,
        hosts=project.allow_host if project else (),
        pass_env=project.pass_env if project else (),
    )


def checkout_of(project: ProjectRow) -> Checkout | None:
    from timon_core.host.confinement.project_checkout import Checkout

    if not (project.cwd and project.git_dir and project.base):
        return None
    top, globs = top_of(project.cwd, project.prefix), tuple(project.copy_globs)
    return Checkout(
        top=top,
        git_dir=Path(project.git_dir),
        prefix=project.prefix,
        base=project.base,
        copy_globs=globs,
    )


def denials(
    tx: Transaction, project: ProjectRow | None, denied: Iterable[Denied]
) -> tuple[Denial, ...]:
    """With their cures, and without those that have been granted since."""
    if not (denied := list(denied)):
        return ()
    own = (str(path) for each in ProjectRow.having() for path in _git_files(each))
    granted = Granted(
        project=project.slug if project else None,
        cwd=project.cwd if project else None,
        hosts=project.allow_host if project else (),
        copy=project.copy_globs if project else (),
        readable=tx.settings.readable(),
        writable=tx.settings.writable(),
        user_home=str(Path.home()),
        never=[str(tx.home.path), *own],
    )
    return explained(denied, granted)


def check_new_folder(session: Session, cwd: str, git_dir: str | None) -> None:
    """Keeps a confined mission from getting out by way of a new project."""
    with session.reading() as tx:
        confinement = in_force(session, None) if tx.caller.is_mission else None
        projects, mission = ProjectRow.where(), calling_mission(tx.caller)
    if confinement is None:
        return
    places = [each.resolve() for each in confinement.writable]
    places += [Path(each.cwd) for each in projects if each.cwd]
    known = any(each.git_dir == git_dir for each in projects)
    check_registration(Path(cwd), Path(git_dir) if git_dir else None, [] if known else places)
    check_attended(cwd, attended=known or bool(mission and mission.driven))


def _git_files(project: ProjectRow) -> Iterable[Path]:
    """In a linked worktree, `.git` is a file that says where the repository is."""
    if project.cwd is None or project.git_dir is None:
        return ()
    return Path(project.git_dir), top_of(project.cwd, project.prefix) / ".git"
