"""Passing a command to the engine's command server, which has Timon loaded already.

Imports are what a command costs, so this file has only those that Python has built in.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TextIO

SOCKET = "commands.sock"  # In the home.
_PATIENCE = 3  # Seconds for the server to start.


def installation() -> tuple[str, ...]:
    """What decides which code a command runs, and how its words are read."""
    search = sys.path if sys.flags.safe_path else sys.path[1:]
    return (__file__, sys.version, sys.getfilesystemencoding(), *search)


def _streams() -> tuple["TextIO", ...]:
    return sys.stdin, sys.stdout, sys.stderr


def peer_of(connection: _socket.socket) -> tuple[int, int]:
    """The process and the user at its other end."""
    found = connection.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12)
    pid, user, _group = memoryview(found).cast("I")
    return pid, user


def hand_over(words: list[str], *passed: int) -> int | None:
    """The command's exit code, or None if it has not been started and is to be run here."""
    if sys.platform != "linux" or sys.flags.dev_mode or None in _streams():
        return None
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        try:
            if not (runner := _offer(connection, words)):
                return None
            _start(connection, passed)
        except OSError:
            return None
        return _wait(connection, runner)
    finally:
        connection.close()


def _offer(connection: _socket.socket, words: list[str]) -> int | None:
    """Gives the process that would run it. Nothing happens until `_start`."""
    home = os.open(os.path.expanduser(os.environ.get("TIMON_HOME") or "~/.timon"), os.O_PATH)  # noqa: PTH111
    connection.settimeout(_PATIENCE)
    try:  # A home's own path may be too long for a socket.
        connection.connect(f"/proc/self/fd/{home}/{SOCKET}")
    finally:
        os.close(home)
    engine, user = peer_of(connection)
    if user != os.geteuid() or _is_suspended(engine):
        return None
    os.umask(mask := os.umask(0o077))
    streams = [(each.encoding, each.errors) for each in _streams()]
    connection.sendall(marshal.dumps((installation(), words, dict(os.environ), mask, streams)))
    return int(connection.recv(16) or 0)


def _is_suspended(pid: int) -> bool:
    with open(f"/proc/{pid}/stat", "rb") as about:  # noqa: PTH123
        return about.read().rpartition(b") ")[2].startswith(b"T")


def _start(connection: _socket.socket, passed: tuple[int, ...]) -> None:
    folder = os.open(".", os.O_PATH)
    try:
        descriptors = b"".join(
            each.to_bytes(4, sys.byteorder) for each in (0, 1, 2, folder, *passed)
        )
        connection.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, descriptors)])
    finally:
        os.close(folder)


def _wait(connection: _socket.socket, runner: int) -> int:
    """Any other signal ends this process, and the runner when it finds the connection closed."""
    if _signal.getsignal(_signal.SIGINT) != _signal.SIG_IGN:
        _signal.signal(_signal.SIGINT, lambda number, _: os.kill(runner, number))
    connection.settimeout(None)
    if code := connection.recv(1):
        return code[0]
    print("error: The process that ran this command was killed.", file=sys.stderr)
    print("hint: See whether it took effect before you run it again.", file=sys.stderr)
    return 1
