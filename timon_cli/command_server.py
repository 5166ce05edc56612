"""The process that runs commands for `hand_over`, each in a fork that takes the caller's place.

The engine starts it with a listening socket at the first call. It ends with its input, after ten
idle minutes, or when Timon's files have changed.
"""

import contextlib
import gc
import io
import marshal
import os
import select
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

from timon_cli import hand_over, in_process, turn_server, views  # noqa: F401
from timon_cli.commands import COMMANDS, OWN_WORDS, PROGRAMS
from timon_cli.find_command import split_by
from timon_core import Timon
from timon_core.foundation import ancestry
from timon_core.foundation.home import Home
from timon_core.foundation.json_values import is_concealed

_MOST_IDLE = 600  # Seconds.
# Other staged operations start programs that may need the caller's terminal, or outlive it.
_QUICK = ("tasks.done", "tasks.block")
_RIGHTS = ("Uid", "Gid", "Groups", "Cap", "NoNewPrivs", "Seccomp")
_VIEWS = ("root", "ns/mnt", "ns/net", "ns/pid", "ns/user")
_REHEARSED = """
    project create p --cwd .; task create T; task list; task get 1; task why 1; task done 1; status
"""


def serve(listener: socket.socket, began: float) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    _rehearse()
    while select.select([0, listener.fileno()], [], [], _MOST_IDLE)[0] == [listener.fileno()]:
        if _has_changed(since=began):
            return
        connection, _ = listener.accept()
        with connection, contextlib.suppress(OSError, EOFError, ValueError):
            connection.settimeout(1)
            if run := _accepted(connection):
                gc.freeze()
                if os.fork() == 0:
                    try:
                        listener.close()
                        run()
                    finally:
                        os._exit(0)


def _rehearse() -> None:
    """What is built on first use would otherwise be built again in each fork."""
    import tempfile

    quiet = io.StringIO()
    with (
        tempfile.TemporaryDirectory() as os.environ["TIMON_HOME"],
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        contextlib.redirect_stdout(quiet),
        contextlib.redirect_stderr(quiet),
    ):
        for line in _REHEARSED.split(";"):
            in_process.run(line.split())
    gc.collect()


def _has_changed(since: float) -> bool:
    """Installing anything, such as a plugin, changes a folder of the search path."""
    files = [each.__file__ for name, each in sys.modules.items() if name.startswith("timon_")]
    folders = filter(os.path.isdir, sys.path)
    try:
        times = [os.stat(path).st_ctime for path in (*files, *folders) if path]  # noqa: PTH116
    except FileNotFoundError:
        return True
    return any(since < each <= time.time() for each in times)


def _accepted(connection: socket.socket) -> Callable[[], None] | None:
    caller, _ = hand_over.peer_of(connection)
    if _rights(caller) != _rights(os.getpid()):
        return None
    with connection.makefile("rb") as offer:
        installation, words, env, mask, streams = marshal.load(offer)
    if installation != hand_over.installation():
        return None
    if words == turn_server.WORDS:
        command = _turn_server(env["TIMON_HOME"])
    elif _runs_anywhere(words):
        command = partial(in_process.run, words)
    else:
        return None

    def run() -> None:
        os.setsid()
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        connection.settimeout(None)
        connection.sendall(str(os.getpid()).encode())
        if descriptors := socket.recv_fds(connection, 1, 5)[1]:
            threading.Thread(target=_end_with, args=[connection], daemon=True).start()
            _take_place_of(caller, descriptors, env, mask, streams)
            connection.sendall(bytes([command(*descriptors[4:])]))

    return run


@cache
def _turn_server(home: str) -> Callable[..., int]:
    from timon_http import children, create_app, embedded_gunicorn  # noqa: F401  Once for all forks.

    os.environ["TIMON_RUN"] = str(Home(home).runs(None))  # So it never acts as the owner.
    app = create_app(home)
    return partial(children.serve_turn, app)


def _rights(pid: int) -> list[object]:
    """A caller in a sandbox or a container would gain by having its command run out here."""
    process = Path(f"/proc/{pid}")
    status = (process / "status").read_text("latin-1").split("\n")
    rights: list[object] = [line for line in status if line.startswith(_RIGHTS)]
    if "NoNewPrivs:\t1" in rights:  # It may be under Landlock, which does not show.
        rights.append(pid)
    with contextlib.suppress(OSError):  # Only with AppArmor or SELinux.
        rights.append((process / "attr/current").read_bytes())
    rights += [
        each for each in (process / "limits").read_text().splitlines() if "file size" in each
    ]
    return rights + [(process / each).readlink() for each in _VIEWS]


def _runs_anywhere(words: list[str]) -> bool:
    """Whether it needs nothing of its process but the streams, the folder and the variables."""
    name, rest = split_by([word for word in words if word != "--json"] or ["status"], COMMANDS)
    if name not in COMMANDS or name in PROGRAMS or name in OWN_WORDS:
        return False
    operation = Timon.operation(COMMANDS[name])
    return (
        (operation.kind != "staged" or operation.name in _QUICK)
        and not any(is_concealed(each.hint) for each in operation.parameters.values())
        # A terminal's input is for its foreground job, and /dev/fd is each process's own.
        and not any(word.rpartition("=")[2] in ("-", "--follow") for word in rest)
        and not any(word.rpartition("=")[2].startswith(("/dev/", "/proc/")) for word in rest)
    )


def _end_with(connection: socket.socket) -> None:
    with contextlib.suppress(OSError):
        connection.recv(1)
    os.killpg(0, signal.SIGKILL)


def _take_place_of(
    caller: int,
    descriptors: Sequence[int],
    env: dict[str, str],
    mask: int,
    streams: Sequence[tuple[str, str]],
) -> None:
    for number, (encoding, errors) in enumerate(streams):
        os.dup2(descriptors[number], number)
        stream = os.fdopen(number, "w" if number else "r", 1, encoding, errors)
        setattr(sys, ("stdin", "stdout", "stderr")[number], stream)
    sys.__stdout__ = sys.stdout  # type: ignore[misc, assignment]
    os.fchdir(descriptors[3])
    for each in descriptors[:4]:
        os.close(each)
    os.umask(mask)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    if run := ancestry.run_around(Home(), caller):  # This process has other ancestors.
        os.environ["TIMON_RUN"] = str(run)


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])), float(sys.argv[2]))
