"""Telling whether this process descends from one that a home's engine started."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from timon_core.foundation.home import Home


def is_inside_a_run(home: Home) -> bool:
    """A variable is easily dropped. The keeper stays an ancestor, since it adopts orphans."""
    runs = home.path / "runs"
    if Path(os.environ.get("TIMON_RUN", "")).is_relative_to(runs):
        return True
    for pid in _ancestors():
        with contextlib.suppress(OSError):
            folder = Path(f"/proc/{pid}/cwd").readlink()
            if folder.is_relative_to(runs) and (folder / "started").read_text() == str(pid):
                return True
    return False


def _ancestors() -> Iterator[int]:
    pid = os.getppid()
    with contextlib.suppress(OSError):  # Only Linux has /proc.
        while pid > 1:
            yield pid
            pid = int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[1])
