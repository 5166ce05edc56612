"""Makes the calls of scripted agents in one waiting process, since Python is slow to start.

An agent writes its home, its token and its words to a file, and that file's name to a FIFO.
"""

import contextlib
import os
import subprocess
import sys
import traceback
from pathlib import Path

from timon_core import Timon, TimonError


@contextlib.contextmanager
def waiting_process(folder):
    """Gives the FIFO. The process ends with its last writer, so it cannot outlive the tests."""
    os.mkfifo(fifo := folder / "calls")
    writer = os.open(fifo, os.O_RDWR)
    with fifo.open() as reader:
        process = subprocess.Popen([sys.executable, "-P", __file__], stdin=reader)
    try:
        yield fifo
    finally:
        os.close(writer)
        process.wait()


def call(home, token, operation, id, *words):
    arguments = dict(word.split("=", 1) for word in words) | {"id": int(id)}
    for name in arguments.keys() & {"line", "reply_to", "attempt"}:
        arguments[name] = int(arguments[name])
    if "meant" in arguments:
        arguments["meant"] = arguments["meant"].split(",")
    with Timon.open(home) as timon:
        timon.acting_as(token).call(operation, arguments)


def answer(request):
    try:
        call(*request.read_text().split("\0")[:-1])
        request.write_text("")
    except TimonError as error:
        request.write_text(f"{error.code}: {error}\n")
    except Exception:  # noqa: BLE001  The agent prints it, as its own Python would.
        request.write_text(traceback.format_exc())
    done = os.open(f"{request}.done", os.O_RDWR)  # Does not wait for an agent that was stopped.
    os.write(done, b"\n")
    os.close(done)


if __name__ == "__main__":
    for line in sys.stdin:
        answer(Path(line.rstrip("\n")))
