"""A job that waits for another task's set-up, so that no thread of the engine has to."""

import os
import sys
import time
from pathlib import Path

from timon_core.foundation.locks import is_locked

# Seconds that a claim holds with no process behind it: before its start, and until its result is
# being copied. Its task may have been stopped, and then nobody withdraws it.
_GRACE = 10


def holder_of(claim: Path) -> Path | None:
    """The folder of the job whose result is worth waiting for."""
    try:
        job, last_sign = Path(os.fsdecode(claim.read_bytes())), claim.stat().st_mtime
    except FileNotFoundError:
        return None
    if (job / "stop").exists():
        return None
    if is_locked(job / "lock"):
        return job
    if (job / "exit").exists():
        last_sign = (job / "exit").stat().st_mtime
    return job if 0 <= time.time() - last_sign < _GRACE else None


def argv(claim: Path) -> list[str]:
    return [sys.executable, "-E", "-P", "-m", __name__, str(claim)]


if __name__ == "__main__":
    while holder_of(Path(sys.argv[1])):
        time.sleep(0.05)
