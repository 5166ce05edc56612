"""Telling whether this process descends from one that a home's engine started."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from timon_core.foundation.home import Home


def is_inside_a_run(home: Home) -> bool:
    """A variable is easily dropped. The keeper stays an ancestor, since it adopts orphans."""
    is_marked = Path(os.environ.get("TIMON_RUN", "")).is_relative_to(home.path / "runs")
    return is_marked or run_around(home, os.getppid()) is not None


def run_around(home: Home, process: int) -> Path | None:
    """The folder of the run whose keeper is this process, or one of its ancestors."""
    runs = home.path / "runs"
    for pid in _lineage(process):
        with contextlib.suppress(OSError):
            folder = Path(f"/proc/{pid}/cwd").readlink()
            if folder.is_relative_to(runs) and (folder / "started").read_text() == str(pid):
                return folder
    return None


def _lineage(pid: int) -> Iterator[int]:
    with contextlib.suppress(OSError):  # Only Linux has /proc.
        while pid > 1:
            yield pid
            pid = int(Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[1])
