"""Pointing Timon's worktrees at their repository again, after it has moved.

`git worktree repair` would touch the user's own worktrees too, and it leaves submodules broken.
"""

import os
from pathlib import Path

from timon_core.host.delivery.git.commands import Git


def relink(folder: Path, old_git_dir: Path, git_dir: Path) -> None:
    """May be repeated. The repository's own record says which worktree `folder` is."""
    for record in git_dir.glob("worktrees/*/gitdir"):
        if record.read_bytes().rstrip(b"\n") == bytes(folder / ".git") and folder.is_dir():
            _point(folder, record.parent)
            for config in record.parent.glob("modules/**/config"):
                was = old_git_dir / config.parent.relative_to(git_dir)
                _relink_submodule(folder, was, config)


def _relink_submodule(folder: Path, was: Path, config: Path) -> None:
    git, setting = Git(folder), ("config", "--file", config, "core.worktree")
    if config.is_symlink() or not (recorded := git.attempt(*setting).out):
        return
    checkout = Path(os.path.normpath(was / recorded)).resolve()
    # An agent may have written that setting.
    if folder in checkout.parents and (checkout / ".git").is_file():
        _point(checkout, config.parent)
        git(*setting, checkout)


def _point(checkout: Path, admin: Path) -> None:
    (checkout / ".git").unlink(missing_ok=True)
    (checkout / ".git").write_bytes(b"gitdir: " + bytes(admin) + b"\n")
