"""Looking at the machine's processes."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path


def is_gone(pid):
    """A zombie counts as gone: in a container, nobody may be there to collect it."""
    return _status(pid)[0][:1] in ("", "Z")


def parent_of(pid):
    return int(_status(pid)[1])


def _status(pid):
    """Its state and its parent's id, both empty once it has gone. Linux may have no ps."""
    if sys.platform != "linux":
        command = ["ps", "-o", "stat=", "-o", "ppid=", "-p", str(pid)]
        return subprocess.run(command, capture_output=True, text=True).stdout.split() or ["", ""]
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[:2]
    except (FileNotFoundError, ProcessLookupError):
        return ["", ""]


def processes_in(folder):
    """The command lines of those that work in this folder or below."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (process / "cwd").readlink().is_relative_to(folder):
                found.append(os.fsdecode((process / "cmdline").read_bytes()))
    return found
