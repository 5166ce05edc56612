"""Keeping a confined CLI's copy of a sign-in file in step with the user's. The keeper runs this.

A mount would not do: a CLI renews its sign-in by a rename, which fails onto a mount, and after
one by the user's own CLI the mount would show the old file.
"""

import contextlib
import fcntl
import json
import os
import time

from timon_core.rules.confinement.sign_in import is_due, renewed, shown

_LARGEST = 1 << 20
_HEAD_START = 10.0  # Seconds.


class SignIn:
    def __init__(self, users: str, copy: str) -> None:
        self._users, self._copy = users, copy
        self._given: dict[str, object] | None = None
        self._lock: int | None = None
        self._until = time.monotonic() + _HEAD_START

    @property
    def is_due(self) -> bool:
        return is_due(self._given or {}, time.time())

    def give(self) -> None:
        """A token renews only once, so of the CLIs that start with an old one, one goes ahead."""
        self.exchange()
        if not self.is_due:
            return
        with contextlib.suppress(OSError):
            lock = os.open(os.path.dirname(self._users), os.O_RDONLY)
            if _takes(lock, fcntl.LOCK_EX):
                self._lock = lock
            else:
                while not _takes(lock, fcntl.LOCK_SH) and time.monotonic() < self._until:
                    time.sleep(0.05)
                os.close(lock)
        self.exchange()

    def exchange(self) -> None:
        """A file that is half written or cannot be written is tried again at the next call."""
        with contextlib.suppress(OSError, ValueError, RecursionError):
            users = _read(self._users)
            copy = None if self._given is None else _read(self._copy)
            if (merged := renewed(users, self._given, copy)) != users:
                _write(self._users, merged)
            if merged != self._given and shown(merged) != copy:
                _write(self._copy, shown(merged))
            self._given = merged
        if self._lock is not None and (not self.is_due or time.monotonic() > self._until):
            os.close(self._lock)
            self._lock = None

    def close(self) -> None:
        self.exchange()
        with contextlib.suppress(OSError):
            os.unlink(self._copy)


def _takes(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _read(path: str) -> dict[str, object]:
    """An agent may have put a link or a pipe in the copy's place."""
    plain = os.O_NOFOLLOW | os.O_NONBLOCK
    with open(path, "rb", opener=lambda name, flags: os.open(name, flags | plain)) as file:
        content = json.loads(file.read(_LARGEST) or b"")
    if not isinstance(content, dict):
        raise ValueError(f"{path} holds no JSON object")
    return content


def _write(path: str, content: dict[str, object]) -> None:
    draft = f"{path}.{os.urandom(8).hex()}"
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
            json.dump(content, file, indent=2)
        os.replace(draft, path)
    except OSError:
        os.unlink(draft)
        raise
