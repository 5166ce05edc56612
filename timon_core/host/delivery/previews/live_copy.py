"""Runs a command in a copy of a worktree, and passes the worktree's later edits on to the copy.

This file is a script for `python -I -S`. It runs behind the same wall as the command, which could
put a link in the way of any of these writes.
"""

import contextlib
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

Stamps = dict[str, tuple[int, int, int]]


def main(source: Path, copy: Path, cwd: Path, copied_note: Path, script: str) -> int:
    known = stamps(source) or {}  # Before the copy, so that no edit falls between the two.
    try:
        shutil.copytree(source, copy, symlinks=True, dirs_exist_ok=True)
    except shutil.Error as error:  # An agent may be deleting files, and a socket cannot be copied.
        for path, _, why in error.args[0][:10]:
            sys.stderr.write(f"Timon did not copy {os.path.relpath(path, source)}: {why}\n")
    copied_note.touch()
    # Some dev servers end with their input, so it stays open.
    app = subprocess.Popen(["/bin/sh", "-c", script], cwd=cwd, stdin=subprocess.PIPE)
    pause = 1.0
    while True:
        with contextlib.suppress(subprocess.TimeoutExpired):
            code = app.wait(pause)
            return code if code >= 0 else 128 - code
        begun = time.monotonic()
        if (found := stamps(source)) is not None:
            pause = max(1.0, 10 * (time.monotonic() - begun))
            pass_on(source, copy, known, found)
            known = found


def stamps(source: Path) -> Stamps | None:
    """Of the files that git would track. Ignored ones, such as builds, are the app's own."""
    listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    listed = subprocess.run(["git", "-C", source, *listing], capture_output=True)
    if listed.returncode:
        return None
    found = {}
    for path in map(os.fsdecode, listed.stdout.split(b"\0")[:-1]):
        with contextlib.suppress(OSError):
            about = (source / path).lstat()
            found[path] = about.st_ctime_ns, about.st_size, about.st_ino
    return found


def pass_on(source: Path, copy: Path, known: Stamps, found: Stamps) -> None:
    for path in known.keys() - found.keys():
        with contextlib.suppress(OSError):
            (copy / path).unlink()
            os.removedirs((copy / path).parent)
    for path in (path for path, stamp in found.items() if known.get(path) != stamp):
        original, target = source / path, copy / path
        with contextlib.suppress(OSError):
            target.parent.mkdir(parents=True, exist_ok=True)
            if original.is_symlink() or target.is_symlink():
                target.unlink(missing_ok=True)
            shutil.copy(original, target, follow_symlinks=False)


if __name__ == "__main__":
    source, copy, cwd, copied_note = map(Path, sys.argv[1:5])
    sys.exit(main(source, copy, cwd, copied_note, sys.argv[5]))
