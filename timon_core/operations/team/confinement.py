"""The confinement that is in force for a home."""

from collections.abc import Iterable
from pathlib import Path

from timon_core.foundation.session import Session
from timon_core.host.missions.confinement import Confinement, problem
from timon_core.host.team.chromium import stop_unconfined
from timon_core.rules.team.confinement import check_registration, confines
from timon_core.rules.team.projects import top_of
from timon_core.store.team.projects import ProjectRow


def decide(session: Session, setting: str, *, served: bool) -> None:
    """For the engine. Its decision binds every process that runs git in an agent's folder."""
    asks = setting == "required" or (served and setting == "auto")
    if confines(setting, served=served, problem=problem() if asks else None):
        session.home.confined.touch()
        stop_unconfined(session.home)
    else:
        session.home.confined.unlink(missing_ok=True)


def in_force(session: Session) -> Confinement | None:
    return as_configured(session) if session.home.confined.exists() else None


def as_configured(session: Session) -> Confinement:
    with session.reading() as tx:
        shared = [Path(each).expanduser() for each in tx.settings.writable()]
        guarded = [path for project in ProjectRow.where() for path in _git_files(project)]
        backups = session.home.path / Path(tx.settings.backup__folder).expanduser()
    return Confinement(home=session.home, shared=shared, guarded=guarded, backups=backups)


def check_new_folder(session: Session, cwd: str, git_dir: str | None) -> None:
    """Keeps a confined mission from getting out by way of a new project."""
    with session.reading() as tx:
        confinement = in_force(session) if tx.caller.is_mission else None
        projects = ProjectRow.where()
    if confinement is None:
        return
    places = [*confinement.common_places(), *(Path(each.cwd) for each in projects if each.cwd)]
    known = any(each.git_dir == git_dir for each in projects)
    check_registration(Path(cwd), Path(git_dir) if git_dir else None, [] if known else places)


def _git_files(project: ProjectRow) -> Iterable[Path]:
    """In a linked worktree, `.git` is a file that says where the repository is."""
    if project.cwd is None or project.git_dir is None:
        return ()
    return Path(project.git_dir), top_of(project.cwd, project.prefix) / ".git"
