"""A git command that talks to a remote, with the user's sign-in and a time limit."""

import os
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple

from timon_core.foundation.locks import locked
from timon_core.host.delivery.git.commands import printable
from timon_core.rules.delivery.remotes import SIGN_IN
from timon_core.rules.team import inherited_environment

TIMEOUT = 120  # Seconds.
_GLANCE = 0.25
_RETRY_LOCK = 0.02

_signs: ContextVar[tuple[Callable[[], bool], ...]] = ContextVar("signs", default=())


class Abandoned(BaseException):
    """Nobody waits for the remote's answer any more. It is no fault of the task's, or git's."""


@contextmanager
def abandoned_once(sign: Callable[[], bool]) -> Iterator[None]:
    """On this thread, a wait for a remote raises `Abandoned` once `sign` is true."""
    before = _signs.set((*_signs.get(), sign))
    try:
        yield
    finally:
        _signs.reset(before)


def check_wanted() -> None:
    if any(sign() for sign in _signs.get()):
        raise Abandoned


@contextmanager
def in_turn(lock: Path) -> Iterator[None]:
    """Whoever holds the lock may be waiting for the remote, so this wait can be abandoned too."""
    with ExitStack() as stack:
        while True:
            with suppress(BlockingIOError):
                stack.enter_context(locked(lock, wait=False))
                break
            time.sleep(_RETRY_LOCK)
            check_wanted()
        yield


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
        deadline = time.monotonic() + TIMEOUT
        try:
            while True:
                with suppress(subprocess.TimeoutExpired):
                    out, said = git.communicate(timeout=_GLANCE)
                    break
                check_wanted()
                if time.monotonic() > deadline:
                    raise TimeoutError
        except BaseException:
            with suppress(ProcessLookupError):
                os.killpg(git.pid, signal.SIGTERM)
            raise
    complaint = (printable(said).strip() or "git failed.") if git.returncode else None
    return Answer(printable(out), complaint)
