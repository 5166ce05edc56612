"""Runs one command to its end, whatever becomes of the engine that asked for it.

This file is a script for `python -I -S`: it uses the standard library alone. Its standard input is
a socket, and a fork of it takes each message there. The keeper holds the job's lock until it
exits. For a confined command it is also the way out to the network. For a live agent it runs
the bridge too, and the job lasts only as long as both. For a preview it serves the link.
"""

from __future__ import annotations

import contextlib
import ctypes
import errno
import json
import os
import re
import select
import signal
import socket
import sys
import time

TYPE_CHECKING = False  # Importing typing would slow the start of every process.
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from timon_core.host.confinement.sign_in import SignIn
    from timon_core.host.delivery.previews.relay import Relay

GRACE = 5.0  # Seconds from SIGTERM to SIGKILL.
BRIDGE_GRACE = 6.0  # Seconds for a bridge to hear what its agent has used.
CATCHING_UP = 60.0  # Seconds for it to read the rest, once the agent has gone.
MAX_OUTPUT = 1 << 30
LAST_BREATH = 15.0  # Seconds of silence that are allowed after a command's last words.
EXCUSE_LASTS = 2.0  # Seconds.
MAX_EXCUSED = 24 * 3600.0  # So that an agent that asks without end is still stopped.
PR_SET_CHILD_SUBREAPER = 36
DOOR_CLOSED = b"x"


def main() -> None:
    if os.fork():  # The parent exits, so that no zombie is left to the program that hosts Timon.
        os._exit(0)
    door, nothing = socket.socket(fileno=os.dup(0)), os.open(os.devnull, os.O_RDWR)
    for standard in range(3):
        os.dup2(nothing, standard)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    # Lets a few of Timon's modules be imported without the package's own, which needs libraries.
    sys.modules["timon_core"] = package = type(sys)("timon_core")
    package.__path__ = [os.path.abspath(f"{__file__}/../../..")]
    while True:
        told, tell = os.pipe()
        if os.fork() == 0:
            os.close(told)
            await_job(door, tell)
            break
        os.close(tell)
        kind = os.read(told, 1)
        os.close(told)
        if kind == DOOR_CLOSED:
            break
        if kind == b"c":  # Confined. What its keeper needs is imported once, for all that follow.
            from timon_core.host.confinement import denied, inner_network  # noqa: F401
    os._exit(0)  # Python's own clean-up would hold the lock for longer.


def await_job(door: socket.socket, tell: int) -> None:
    """One keeper is always forked ahead, and has done what it can without knowing its job."""
    kind, descriptors = DOOR_CLOSED, list[int]()
    try:
        os.setsid()
        if sys.platform == "linux":
            # Orphans come to us, not to init: this finds daemons that groups and markers miss.
            ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        kind, descriptors, *_ = socket.recv_fds(door, 1, 3)
    finally:
        door.close()
        with contextlib.suppress(BrokenPipeError):
            os.write(tell, kind or DOOR_CLOSED)
        os.close(tell)
    if descriptors:
        take_job(*descriptors)


def take_job(channel: int, lock: int, log: int) -> None:
    os.set_inheritable(lock, False)
    os.dup2(log, 2)
    os.close(log)
    with open(channel, "rb") as asker:
        job = json.loads(asker.readline())
        with contextlib.suppress(ConnectionError):  # The job is whole, even if its engine has died.
            os.write(channel, b".")
    os.chdir(folder := job["folder"])
    signals = listen()
    write("started", str(os.getpid()))
    code, cause = keep(job, folder, signals)
    write("exit", json.dumps({"code": code, "cause": cause}))
    with contextlib.suppress(OSError):
        os.write(os.open(job["bell"], os.O_WRONLY | os.O_NONBLOCK), b".")


def listen() -> int:
    """A descriptor that becomes readable when a child ends or a stop is asked for."""
    readable, writable = os.pipe()
    os.set_blocking(writable, False)
    signal.set_wakeup_fd(writable)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    # One system call, since the next request to stop may interrupt this handler.
    signal.signal(signal.SIGTERM, lambda *_: os.close(os.open("stop", os.O_CREAT, 0o600)))
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    return readable


def keep(job: dict[str, Any], folder: str, signals: int) -> tuple[int, str]:
    if os.path.exists("stop"):
        return -signal.SIGTERM, "stopped"
    sign_ins = give_sign_ins(job)
    bridge = start_bridge(job, folder) if job["bridge"] else None
    relay = open_relay(job) if job["preview"] else None
    child, on_end = start_confined(job, folder) if job["wall"] else (start(job, folder), None)
    if bridge:
        brief_bridge(job)
    if relay:
        relay.start()
    clock = Clock()
    codes: dict[int, int] = {}
    cause, watchdog = "exited", Watchdog(clock, job["silence"], job["last_words"])
    while reap(codes) and child not in codes and bridge not in codes:
        if os.path.exists("stop") or (job["leash"] and is_free(job["leash"])):
            cause = "stopped"
        elif clock.now() > job["timeout"]:
            cause = "timeout"
        elif sum(map(size, ("stdout", "stderr"))) > MAX_OUTPUT:
            cause = "flood"
        elif watchdog.barks():
            cause = "silent"
        else:
            pause = 0.1 if any(each.is_due for each in sign_ins) else 1.0
            if select.select([signals], [], [], min(pause, job["timeout"]))[0]:
                os.read(signals, 4096)
            for each in sign_ins:
                each.exchange()
            continue
        break
    if bridge:
        end_bridge(bridge, child, codes, signals)
    end_descendants(child, codes, on_end)
    if relay:
        relay.close()
    for each in sign_ins:
        each.close()
    if job["wall"]:
        from timon_core.host.confinement.denied import read_complaints

        with contextlib.suppress(OSError, ValueError):  # No note is worth the exit's record.
            read_complaints(job["wall"])
    # A bridge says 0 once its dialogue has ended. What the CLI then exits with means nothing.
    return 0 if bridge and cause == "exited" and codes[bridge] == 0 else codes[child], cause


def give_sign_ins(job: dict[str, Any]) -> list[SignIn]:
    if not (job["wall"] and job["wall"]["sign_in"]):
        return []
    from timon_core.host.confinement.sign_in import SignIn

    sign_ins = [SignIn(users, copy) for users, copy in job["wall"]["sign_in"].items()]
    for each in sign_ins:
        each.give()
    return sign_ins


def open_relay(job: dict[str, Any]) -> Relay:
    from timon_core.host.delivery.previews.relay import Relay

    relay = Relay(job["preview"], confined=bool(job["wall"]))
    job["env"]["PORT"] = str(relay.app_port)
    return relay


def start_bridge(job: dict[str, Any], folder: str) -> int:
    """Leaves in `job` the descriptors of the command, and the one for the bridge's order."""
    bridge = job["bridge"]
    (job["reads"], to_command), (from_command, job["writes"]) = os.pipe(), os.pipe()
    order, job["order"] = os.pipe()
    passed = [from_command, to_command]
    passed += [wait_for_lock(bridge["start_lock"])] if bridge["start_lock"] else []
    for each in passed:
        os.set_inheritable(each, True)
    argv = [*bridge["argv"], *map(str, passed)]
    pid = start({**bridge, "argv": argv, "cwd": "/", "one_stream": False, "reads": order}, folder)
    for each in (order, *passed):
        os.close(each)
    return pid


def wait_for_lock(lock: str) -> int:
    """Its descriptor, locked unless the job is told to stop first."""
    import fcntl

    descriptor = os.open(lock, os.O_CREAT | os.O_RDWR, 0o600)
    while not os.path.exists("stop"):
        with contextlib.suppress(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            break
        time.sleep(0.05)
    return descriptor


def brief_bridge(job: dict[str, Any]) -> None:
    """Through a pipe, since the order holds secrets."""
    for each in ("reads", "writes"):
        os.close(job[each])
    with contextlib.suppress(BrokenPipeError), open(job["order"], "w") as order:
        json.dump(job["bridge"]["order"], order)


def end_bridge(bridge: int, child: int, codes: dict[int, int], signals: int) -> None:
    def wait(seconds: float) -> None:
        patience = time.monotonic() + seconds
        while reap(codes) and bridge not in codes and time.monotonic() < patience:
            if select.select([signals], [], [], 0.1)[0]:
                os.read(signals, 4096)

    if child in codes:  # The bridge reads to the end of a pipe that survivors may hold open.
        for pid in (descendants() if sys.platform == "linux" else {-child}) - {bridge}:
            send(pid, signal.SIGTERM)
        wait(CATCHING_UP)
    for number in (signal.SIGTERM, signal.SIGKILL):
        if bridge not in codes:
            send(bridge, number)
            wait(BRIDGE_GRACE)


def start(job: dict[str, Any], folder: str) -> int:
    if (child := os.fork()) == 0:
        become(job, folder)
    return child


def start_confined(job: dict[str, Any], folder: str) -> tuple[int, Callable[[], None]]:
    """Also gives what to do once the command has ended."""
    told, tell = os.pipe()
    wait, go = os.pipe()
    for each in (tell, wait):
        os.set_inheritable(each, True)
    job["argv"][1:1] = ["--info-fd", str(tell), "--block-fd", str(wait)]
    child = start(job, folder)
    for each in (tell, wait):
        os.close(each)
    from timon_core.host.confinement.inner_network import InnerNetwork

    network = InnerNetwork(job["wall"], folder)
    with open(told, "rb") as info, open(go, "wb"):  # Bubblewrap waits for `go` to be closed.
        try:
            if said := info.read():  # Otherwise bubblewrap has failed, and has said why.
                network.open(json.loads(said)["child-pid"])
        except OSError as error:
            with open("stdout" if job["one_stream"] else "stderr", "a") as spool:
                spool.write(f"Timon could not give this process its network: {error}\n")
            for pid in descendants():
                send(pid, signal.SIGKILL)
    return child, network.close


class Clock:
    """The command's own time. It stands still while the machine sleeps or a person is awaited."""

    def __init__(self) -> None:
        self._start = self._last = time.monotonic()
        self._excused = 0.0

    def now(self) -> float:
        before, self._last = self._last, time.monotonic()
        with contextlib.suppress(OSError):
            if abs(time.time() - os.path.getmtime("excused")) < EXCUSE_LASTS:
                self._excused = min(self._excused + self._last - before, MAX_EXCUSED)
        return self._last - self._start - self._excused


class Watchdog:
    def __init__(self, clock: Clock, silence: float | None, last_words: str | None) -> None:
        self._clock = clock
        self._silence, self._last_words = silence or float("inf"), last_words
        self._sizes = {"stdout": 0, "stderr": 0}
        self._deadline = clock.now() + self._silence

    def barks(self) -> bool:
        sizes = {name: size(name) for name in self._sizes}
        if grown := [name for name in sizes if sizes[name] != self._sizes[name]]:
            if "stdout" in grown:
                note_time(sizes["stdout"])
            dying = any(map(self._has_last_words, grown))
            patience = min(LAST_BREATH, self._silence) if dying else self._silence
            self._sizes, self._deadline = sizes, self._clock.now() + patience
        return self._clock.now() > self._deadline

    def _has_last_words(self, name: str) -> bool:
        with open(name, "rb") as spool:
            spool.seek(max(0, size(name) - 65536))
            last_line = spool.read().rstrip().rpartition(b"\n")[2]
        return bool(self._last_words and re.search(self._last_words.encode(), last_line))


def note_time(printed: int) -> None:
    """Not every CLI says when it printed a line. A full disk costs only this note."""
    with contextlib.suppress(OSError), open("times", "a") as times:
        times.write(f"{printed} {os.path.getmtime('stdout')}\n")


def become(job: dict[str, Any], folder: str) -> None:
    try:
        os.setsid()
        spool = os.O_WRONLY | os.O_CREAT | os.O_APPEND
        os.dup2(job.get("writes") or os.open("stdout", spool, 0o600), 1)
        os.dup2(1 if job["one_stream"] else os.open("stderr", spool, 0o600), 2)
        os.dup2(job.get("reads") or os.open("stdin", os.O_RDONLY), 0)
        for ignored in (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT, signal.SIGHUP):
            signal.signal(ignored, signal.SIG_DFL)
        os.chdir(job["cwd"])
        os.execvpe(job["argv"][0], job["argv"], {**job["env"], "TIMON_RUN": folder})
    except (OSError, ValueError) as error:
        os.write(2, f"Cannot start {job['argv'][0]}: {error}\n".encode(errors="replace"))
    finally:
        os._exit(127)


def reap(codes: dict[int, int]) -> bool:
    """Collect ended children, and say whether any is left."""
    try:
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            codes.setdefault(ended[0], os.waitstatus_to_exitcode(ended[1]))
    except ChildProcessError:
        return False
    return True


def end_descendants(child: int, codes: dict[int, int], on_end: Callable[[], None] | None) -> None:
    """Only a confined command has an `on_end`."""
    patience = time.monotonic() + GRACE
    # Bubblewrap would die at once, and take the command along before it had saved anything.
    asked = {child} if on_end else set()
    if sys.platform != "linux":
        send(-child, signal.SIGTERM)
    while reap(codes):
        if on_end and child in codes:
            on_end()
        found = descendants() if sys.platform == "linux" else {-child}
        if time.monotonic() < patience:
            for pid in found - asked:
                send(pid, signal.SIGTERM)
            asked |= found
        elif not [pid for pid in found if send(pid, signal.SIGKILL)] and child in codes:
            return  # What is left belongs to another user.
        time.sleep(0.01)


def descendants() -> set[int]:
    children: dict[int, list[int]] = {}
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError, IndexError), open(f"/proc/{pid}/stat", "rb") as stat:
            parent = int(stat.read().rpartition(b")")[2].split()[1])
            children.setdefault(parent, []).append(int(pid))
    found = children.pop(os.getpid(), [])
    for each in found:
        found += children.pop(each, [])
    return set(found)


def send(pid: int, number: int) -> bool:
    try:
        os.kill(pid, number)
    except (ProcessLookupError, PermissionError):
        return False
    return True


def is_free(lock: str) -> bool:
    import fcntl

    with contextlib.suppress(FileNotFoundError), open(lock, "rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True


def size(name: str) -> int:
    return os.path.getsize(name) if os.path.exists(name) else 0


def write(name: str, text: str) -> None:
    """Waits for room on a full disk: without this record, finished work would count as lost."""
    while True:
        try:
            with open(f"{name}.new", "w") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            return os.replace(f"{name}.new", name)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            time.sleep(0.5)


if __name__ == "__main__":
    main()
