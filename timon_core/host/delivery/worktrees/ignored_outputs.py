"""Keeping the ignored files that a task made, when its worktree goes."""

import contextlib
import filecmp
import os
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from timon_core.foundation.home import Home
from timon_core.foundation.locks import locked
from timon_core.host.delivery.git.commands import Git, printable
from timon_core.host.delivery.worktrees.notes import Notes
from timon_core.host.delivery.worktrees.set_up_files import SetUpFiles
from timon_core.host.folder_removal import remove_folder
from timon_core.rules.delivery import ignored_outputs
from timon_core.rules.errors import Conflict, some

# A virtual environment may have any name, and many tools tag their caches.
_MARKS = ("pyvenv.cfg", "CACHEDIR.TAG", "maven-status")


def unedited_copies(top: Path, worktree: Path, copied: Collection[str]) -> list[str]:
    """A copy has its source's time, so only an edit here makes it the newer of the two."""

    def is_edited(source: Path, copy: Path) -> bool:
        with contextlib.suppress(OSError):
            is_newer = copy.lstat().st_mtime_ns > source.stat().st_mtime_ns
            return is_newer and not filecmp.cmp(source, copy, shallow=False)
        return False

    return [path for path in copied if not is_edited(top / path, worktree / path)]


def output_of(git: Git, copied: Collection[str], set_up: SetUpFiles) -> dict[str, int]:
    """The size of each ignored file that is no cache, no copy and not the set-up's."""
    ignored = git.paths("ls-files", "--others", "--ignored", "--exclude-standard", "--directory")
    files = {
        file: path
        for entry in ignored
        if not any(map(ignored_outputs.is_cache, Path(entry).parts))
        for file in _files(git.folder / entry)
        if (path := str(file.relative_to(git.folder))) not in copied
    }
    return {files[file]: file.lstat().st_size for file in files.keys() - set_up.wrote(files)}


def _files(path: Path) -> Iterator[Path]:
    """Links are left out: an agent may have aimed one at the vault's key."""
    if path.is_symlink() or ignored_outputs.is_cache(path.name):
        return
    if path.is_file():
        yield path
    elif not any(os.path.lexists(path / mark) for mark in _MARKS):
        _, folders, files = next(os.walk(path), ("", [], []))
        for name in (*folders, *files):
            yield from _files(path / name)


def keep(
    home: Home, task_id: int, worktree: Path, sizes: Mapping[str, int], notes: Notes, *, whole: bool
) -> None:
    """Move what fits the limits out of the worktree. With `whole`, it is all or a refusal."""
    if not sizes:
        return
    kept, destination = ignored_outputs.within_limits(sizes), home.output(task_id)
    dropped = sorted(sizes.keys() - kept)
    if dropped and whole:
        raise Conflict(
            f"{worktree} holds ignored files that may be the task's only output, and too much to "
            f"keep elsewhere: {some(map(printable, dropped))}.",
            "Move or delete them.",
        )
    if notes.read("output") is None:  # Otherwise this is a replay, and some have been moved.
        notes.write("output", {"kept": kept, "dropped": dropped})
    for path in notes.read("output")["kept"]:
        if path in sizes:
            (destination / path).parent.mkdir(parents=True, exist_ok=True)
            (worktree / path).replace(destination / path)
    with locked(home.lock("outputs")):
        _make_room(list(destination.parents[1].glob(f"*/{destination.name}")))


def _make_room(folders: Collection[Path]) -> None:
    by_age = sorted(folders, key=lambda folder: folder.stat().st_mtime_ns)
    sizes = [sum(file.lstat().st_size for file in _files(folder)) for folder in by_age]
    for folder in by_age[: ignored_outputs.to_forget(sizes)]:
        remove_folder(folder)
