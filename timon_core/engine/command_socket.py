"""The socket at which the command line hands over its work. Its server starts at the first call."""

import contextlib
import os
import select
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator

from timon_core.foundation.home import Home


@contextlib.contextmanager
def taking_commands(home: Home) -> Iterator[None]:
    """Only for the home's one engine. Without the socket, commands run in their own process."""
    home.commands.unlink(missing_ok=True)
    with contextlib.ExitStack() as stack:
        listener = stack.enter_context(socket.socket(socket.AF_UNIX))
        if sys.platform == "linux" and _listen(listener, home):
            ended, end = map(stack.enter_context, socket.socketpair())
            thread = threading.Thread(target=_keep_server, args=(listener, ended), daemon=True)
            thread.start()
            stack.callback(thread.join)
            stack.callback(end.shutdown, socket.SHUT_RDWR)
            stack.callback(home.commands.unlink, missing_ok=True)
        yield


def _listen(listener: socket.socket, home: Home) -> bool:
    folder = os.open(home.path, os.O_PATH)
    try:  # A home's own path may be too long for a socket.
        listener.bind(f"/proc/self/fd/{folder}/{home.commands.name}")
        home.commands.chmod(0o600)
        listener.listen(socket.SOMAXCONN)
    except OSError:
        return False
    finally:
        os.close(folder)
    return True


def _keep_server(listener: socket.socket, ended: socket.socket) -> None:
    """The server's input is `ended`, so it goes with a killed engine too."""
    calls = select.poll()
    for each in (listener, ended):
        calls.register(each, select.POLLIN)
    module = [sys.executable, "-E", "-P", "-m", "timon_cli.command_server"]
    while ended.fileno() not in dict(calls.poll()):
        failed = subprocess.call(
            [*module, str(listener.fileno()), str(time.time())],
            stdin=ended.fileno(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd="/",
            env={k: v for k, v in os.environ.items() if not k.startswith("TIMON_")},
            pass_fds=[listener.fileno()],
            start_new_session=True,
        )
        if failed > 0:  # It will not start, so callers are not to wait for it.
            listener.shutdown(socket.SHUT_RDWR)
            return
