"""Walking the untracked files of a checkout.

Paths are strings: for the 50,000 of a `node_modules`, `pathlib` would cost more than the disk.
"""

import contextlib
import os
from pathlib import Path

from timon_core.host.folders import remove_folder
from timon_core.host.git import Git
from timon_core.host.nested import submodules


def checked_out_submodules(git: Git) -> list[Git]:
    """`.gitmodules` is the tree's own word, so a path that leads elsewhere is left out."""
    inner = (git.folder / path for path in submodules(git))
    return [
        git.at(folder)
        for folder in inner
        if git.folder in folder.parents and folder.resolve() == folder
        if (folder / ".git").exists()
    ]


def untracked(git: Git) -> list[str]:
    """Ignored or not, in submodules too. A folder without a tracked file is one path."""
    found = [str(git.folder / path) for path in git.paths("ls-files", "--others", "--directory")]
    return found + [path for inner in checked_out_submodules(git) for path in untracked(inner)]


def entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return []


def delete(path: str) -> None:
    """A file, a folder, or a link but not what it leads to."""
    if Path(path).is_dir() and not Path(path).is_symlink():
        remove_folder(Path(path))
    else:
        with contextlib.suppress(FileNotFoundError):
            Path(path).unlink()
