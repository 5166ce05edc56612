"""Looking at the machine's processes."""

import contextlib
import os
import subprocess
from pathlib import Path


def is_gone(pid):
    """A zombie counts as gone: in a container, nobody may be there to collect it."""
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] in ("", "Z")


def processes_in(folder):
    """The command lines of those that work in this folder or below."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (process / "cwd").readlink().is_relative_to(folder):
                found.append(os.fsdecode((process / "cmdline").read_bytes()))
    return found
