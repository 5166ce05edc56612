"""The repository's own git hooks."""

import os
import shutil
from pathlib import Path

from timon_core.host.delivery.git.repository import Repository


def _configured(repository: Repository) -> str | None:
    # The last value is Timon's own, which switches hooks off for this very command.
    *named, _ = repository.git.paths("config", "--type=path", "--get-all", "core.hooksPath")
    return named[-1] if named else None


def hooks_folder(repository: Repository) -> Path:
    """Where git looks for them in the user's checkout."""
    named = _configured(repository)
    return repository.git_dir / "hooks" if named is None else repository.top / named


def has_hook(repository: Repository, name: str) -> bool:
    return os.access(hooks_folder(repository) / name, os.X_OK)


def install_hooks(repository: Repository, folder: Path) -> None:
    """Make them run in a checkout of Timon's, where a relative `core.hooksPath` finds nothing."""
    copy_hooks(repository, folder, arrange_hooks(repository, folder))


def arrange_hooks(repository: Repository, folder: Path) -> list[str]:
    """Gives the files to copy. Where copies will not do, it points the checkout at the user's."""
    named = Path(os.path.normpath(_configured(repository) or "."))
    if named.is_absolute() or not named.parts or not (repository.top / named).is_dir():
        return []
    # A `node_modules` that came before the set-up would make that look done.
    if not {"..", ".git", "node_modules"}.isdisjoint(named.parts):
        _point_at(repository, folder, (repository.top / named).resolve())
        return []
    if named.name == "_" and len(named.parts) > 1:  # Husky's stubs call the scripts beside them.
        named = named.parent
    untracked = repository.git.paths("ls-files", "--others", "--", f":(literal){named}")
    return [path for path in untracked if not os.path.lexists(folder / path)]


def copy_hooks(repository: Repository, folder: Path, paths: list[str]) -> None:
    for path in paths:
        source, target = repository.top / path, folder / path
        if not target.parent.resolve().is_relative_to(folder):
            continue
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.is_file() and not source.is_symlink():
            shutil.copy(source, target)
        else:  # Left for the hook's own process to follow, since that may be confined.
            target.symlink_to(source)


def _point_at(repository: Repository, folder: Path, hooks: Path) -> None:
    git, shared = repository.git, ("config", "--file", repository.git_dir / "config")
    if git.attempt(*shared, "--type=bool", "extensions.worktreeConfig").out != "true":
        is_bare = git.attempt(*shared, "--type=bool", "core.bare").out == "true"
        if is_bare or git.attempt(*shared, "core.worktree").out:
            return  # With the extension, these two would hold for every worktree.
        with repository.exclusive():
            git(*shared, "extensions.worktreeConfig", "true")
    git(
        "config", "--file", repository.admin_of(folder) / "config.worktree", "core.hooksPath", hooks
    )
