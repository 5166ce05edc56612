"""A git command that talks to a remote, with the user's sign-in and a time limit."""

import os
import signal
import threading
import time
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple

from timon_core.host.delivery.git.commands import printable
from timon_core.rules.delivery.remotes import SIGN_IN
from timon_core.rules.team import inherited_environment

TIMEOUT = 120  # Seconds.
_GLANCE = 0.25

# On an engine's thread: set once that engine is leaving.
leaving: ContextVar[threading.Event | None] = ContextVar("leaving", default=None)


class Abandoned(BaseException):
    """The engine left before the remote had answered. It is no fault of the task's, or git's."""


class Answer(NamedTuple):
    out: str
    complaint: str | None


def ask(argv: list[str], cwd: Path) -> Answer:
    """Raises `TimeoutError` if the remote does not answer."""
    import subprocess

    quiet: Any = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
    env = inherited_environment.allowed(os.environ, SIGN_IN) | {"GIT_TERMINAL_PROMPT": "0"}
    # With no terminal, ssh cannot ask a question that nobody would see.
    with subprocess.Popen(
        argv, cwd=cwd, env=env, stderr=subprocess.PIPE, start_new_session=True, **quiet
    ) as git:
        deadline, left = time.monotonic() + TIMEOUT, leaving.get() or threading.Event()
        while True:
            with suppress(subprocess.TimeoutExpired):
                out, said = git.communicate(timeout=_GLANCE)
                break
            if left.is_set() or time.monotonic() > deadline:
                with suppress(ProcessLookupError):
                    os.killpg(git.pid, signal.SIGTERM)
                raise Abandoned if left.is_set() else TimeoutError
    complaint = (printable(said).strip() or "git failed.") if git.returncode else None
    return Answer(printable(out), complaint)
