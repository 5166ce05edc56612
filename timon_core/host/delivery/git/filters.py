"""Filters that keep their state in the git directory, as git-crypt does its keys.

They ask git for that directory, and in a worktree they are given the worktree's own.
"""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from timon_core.host.delivery.git.commands import Git
from timon_core.host.named_files import read_limited

# Git's own files, and those of LFS, which finds the shared directory by itself.
_NO_STATE = re.compile(
    r"[A-Z_]+|(AUTO_MERGE|MERGE|BISECT|NOTES)_?.*|.*\.lock|(shared)?index.*|config.*|timon-.*|gc\..*"
    r"|fsmonitor.*|rebase-.*|packed-refs.*|shallow.*|branches|common|commondir|description|gitdir"
    r"|hooks|info|lfs|locked|logs|lost-found|modules|objects|refs|reftable|remotes|rr-cache"
    r"|sequencer|svn|worktrees"
)
_LARGEST_COPY = 1 << 20
_SHARED = "timon-filters"


def state_of(git: Git, git_dir: Path) -> list[Path]:
    """What other programs keep in the git directory, if any of them may be a filter."""
    found = sorted(path for path in git_dir.iterdir() if not _NO_STATE.fullmatch(path.name))
    if not found:
        return []
    named = git.attempt("config", "--name-only", "--get-regexp", r"^filter\.").out.splitlines()
    return found if any(not name.startswith("filter.lfs.") for name in named) else []


def share(state: Sequence[Path], admin: Path) -> None:
    """Give it to a new checkout, whose git directory is `admin`.

    Keys are copied: through a link, `git-crypt lock` there would delete the user's.
    """
    for source in state:
        target = admin / source.name
        if source.is_symlink() or not _is_small(source):
            target.symlink_to(source)
        elif source.is_dir():
            shutil.copytree(source, target, symlinks=True)
        else:
            shutil.copy2(source, target)
    (admin / _SHARED).write_text(_fingerprint(state))


def is_shared(state: Sequence[Path], admin: Path) -> bool:
    """False once the user has unlocked, locked or changed keys: the files would be out of date."""
    return (read_limited(admin / _SHARED, 1 << 20) or b"[]") == _fingerprint(state).encode()


def _fingerprint(state: Sequence[Path]) -> str:
    copied = [path for path in state if not path.is_symlink() and _is_small(path)]
    times = [file.stat().st_mtime_ns for path in copied for file in sorted(_files(path))]
    return ascii([*(path.name for path in state), *times])


def _files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    for folder, _, names in os.walk(path):
        yield from (Path(folder, name) for name in names)


def _is_small(path: Path) -> bool:
    """A socket or a FIFO cannot be copied, so it counts as large."""
    room = _LARGEST_COPY
    for file in _files(path):
        if not file.is_file() or (room := room - file.stat().st_size) < 0:
            return False
    return True
