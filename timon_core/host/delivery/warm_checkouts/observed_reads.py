"""Which tracked files a set-up has read, going by their times of access."""

import contextlib
import os
import stat
import tempfile
from collections.abc import Iterator
from pathlib import Path

from timon_core.host.delivery.git.commands import Git


def forget_reads(git: Git) -> None:
    """Until `files_read`, run no `git status`: it takes each file for changed, and reads it.

    So does uv, which therefore builds a local package anew and not from its cache.
    """
    if records_reads(git.folder):
        for path, status in _files(git):
            os.utime(git.folder / path, ns=(0, status.st_mtime_ns), follow_symlinks=False)


def files_read(git: Git) -> list[str]:
    """All of them, where the file system keeps no such times."""
    read = [path for path, status in _files(git) if status.st_atime_ns]
    git.attempt("update-index", "-q", "--refresh")
    return read


def records_reads(folder: Path) -> bool:
    with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
        probe.write(b".")
        os.utime(probe.fileno(), (0, 1))
        os.pread(probe.fileno(), 1, 0)
        return os.fstat(probe.fileno()).st_atime_ns > 0


def _files(git: Git) -> Iterator[tuple[str, os.stat_result]]:
    for path in git.paths("ls-files"):
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            if not stat.S_ISDIR((status := (git.folder / path).lstat()).st_mode):
                yield path, status
