"""Walking the untracked files of a checkout.

Paths are strings: for the 50,000 of a `node_modules`, `pathlib` would cost more than the disk.
"""

import contextlib
import os
from pathlib import Path

from timon_core.host.delivery.git.commands import Git
from timon_core.host.folder_removal import remove_folder


def checked_out_submodules(git: Git) -> list[Git]:
    return [git.at(folder) for folder in _submodule_folders(git) if (folder / ".git").exists()]


def _submodule_folders(git: Git) -> list[Path]:
    """Going by the index, since `.gitmodules` may name any path."""
    if not (git.folder / ".gitmodules").exists():
        return []
    staged = (each for each in git.paths("ls-files", "--stage") if each.startswith("160000"))
    folders = (git.folder / entry.partition("\t")[2] for entry in staged)
    return [folder for folder in folders if folder.resolve() == folder]


def untracked(git: Git) -> list[str]:
    """Ignored or not, in submodules too. A folder without a tracked file is one path."""
    found = [str(git.folder / path) for path in git.paths("ls-files", "--others", "--directory")]
    for folder in _submodule_folders(git):
        if (folder / ".git").exists():
            found += untracked(git.at(folder))
        else:  # Git does not look into one that is not checked out.
            found += [entry.path for entry in entries(str(folder))]
    return found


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
