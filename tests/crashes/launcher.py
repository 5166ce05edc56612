"""Runs an engine that kills itself at a chosen point. Timon's own code knows nothing of it.

A point is a commit that changes a row, a change to a file, or a moment in the start of a process.
It is named by its effect, its caller and a count, since threads shuffle the order between runs.
"""

import multiprocessing
import multiprocessing.connection
import os
import signal
import socket
import subprocess
import sys
import threading
from collections import Counter
from itertools import takewhile
from pathlib import Path

import peewee

import timon_core

_SOURCE = str(Path(timon_core.__file__).parent)
_PLUMBING = (f"{_SOURCE}/foundation/", f"{_SOURCE}/host/delivery/git/commands.py")
_FILE_EVENTS = ("open", "os.chmod", "os.mkdir", "os.remove", "os.rename", "os.rmdir")
# Any git command that is not listed counts as an effect.
_GIT_QUESTIONS = {
    *("cat-file", "config", "diff", "for-each-ref", "log", "ls-files", "ls-tree", "merge-base"),
    *("reflog", "rev-list", "rev-parse", "status", "var", "version", "worktree list"),
}

# Each engine is a fork of a process that has only imported it, which saves a third of the time.
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["git", "pytest", "timon_core.engine.engine", __name__])
_ONE_AT_A_TIME = threading.Lock()


class Fuse:
    """Blows at the point named `at`, or `delay` seconds `after` so many points."""

    def __init__(self, folder, at=None, after=None, delay=0):
        self._folder, self._at, self._after, self._delay = folder, at, after, delay
        self._log = os.open(folder / "points", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self._seen, self._lock = Counter(), threading.Lock()

    def reach(self, effect):
        if not (caller := _caller()):
            return
        with self._lock:
            self._seen[site := f"{effect} in {caller}"] += 1
            point = f"{site} #{self._seen[site]}"
            os.write(self._log, f"{point}\n".encode())
            if point == self._at:
                self._blow()
            if self._seen.total() == self._after:
                threading.Timer(self._delay, self._blow).start()

    def _blow(self):
        os.mkfifo(self._folder / "down")  # Unlike `open`, this is no point of its own.
        os.kill(os.getpid(), signal.SIGKILL)


def _caller():
    frame = sys._getframe()
    while frame := frame.f_back:
        path = frame.f_code.co_filename
        if "importlib" in path:
            return None
        is_ours = path.startswith(_SOURCE) and not path.startswith(_PLUMBING)
        if is_ours and frame.f_code.co_name != "writing":
            return f"{Path(path).stem}.{frame.f_code.co_name}"
    return None


def watch_commits(fuse):
    begin, commit, own = (
        peewee.SqliteDatabase.begin,
        peewee.SqliteDatabase.commit,
        threading.local(),
    )

    def beginning(database, *arguments, **options):
        begin(database, *arguments, **options)
        own.changes = database.connection().total_changes

    def committing(database):
        if database.connection().total_changes != own.changes:
            fuse.reach("before commit")
        commit(database)

    peewee.SqliteDatabase.begin, peewee.SqliteDatabase.commit = beginning, committing


def watch_files(fuse):
    def audit(event, arguments):
        if event in _FILE_EVENTS and _changes_something(event, *arguments):
            fuse.reach(f"before {event.removeprefix('os.')}")

    sys.addaudithook(audit)


def _changes_something(event, path, *rest):
    if isinstance(path, int):
        return False
    exists = os.path.lexists(path)
    if event == "open":
        return rest[1] & (os.O_TRUNC if exists else os.O_CREAT) and path != os.devnull
    if event == "os.mkdir":
        return not exists and Path(path).parent.exists()
    return exists or not Path(path).is_absolute()  # `rmtree` names files from their folder.


def watch_processes(fuse):
    start = subprocess.Popen.__init__

    def starting(process, argv, **options):
        if effect := _effect_of(argv):
            fuse.reach(f"before {effect}")
        start(process, argv, **options)
        if effect:
            fuse.reach(f"during {effect}")

    subprocess.Popen.__init__ = starting


def watch_keepers(fuse):
    ask, send = socket.send_fds, socket.socket.sendall

    def asking(*arguments):
        fuse.reach("before spawn")
        ask(*arguments)
        fuse.reach("during spawn")

    def sending(*arguments):
        send(*arguments)
        fuse.reach("after spawn")  # The one effect that goes on by itself.

    socket.send_fds, socket.socket.sendall = asking, sending


def _effect_of(argv):
    words = list(map(str, argv))
    if "git" not in words:
        return "fork server"
    words = words[words.index("git") + 1 :]
    while words[0] in ("-c", "-C"):
        words = words[2:]
    verb = " ".join(takewhile(str.isalpha, words[:2])) if words[0] == "worktree" else words[0]
    asks = verb in _GIT_QUESTIONS or words == ["symbolic-ref", "-q", "HEAD"]
    return None if asks else f"git {verb}"


def launch(home, folder, **fuse):
    """Run an engine until it dies or the board is idle. Says whether it died.

    With `call`, an operation and its arguments, the process makes that call instead.
    """
    engine = _FORKS.Process(target=_run, args=(home, folder), kwargs=fuse)
    with _ONE_AT_A_TIME:  # Starting one also polls the others, and takes their exit codes.
        engine.start()
    ended = multiprocessing.connection.wait([engine.sentinel], timeout=900)
    with _ONE_AT_A_TIME:
        if not ended:
            engine.kill()
        engine.join()
    assert ended, "The engine hangs."
    assert not (complaints := (folder / "stderr").read_text()), complaints
    assert engine.exitcode in (0, -signal.SIGKILL)
    return engine.exitcode != 0


def _run(home, folder, call=None, kind=Fuse, **when):
    os.dup2(os.open(folder / "stderr", os.O_WRONLY | os.O_CREAT | os.O_APPEND), 2)
    with timon_core.Timon.open(home) as timon:
        if (folder / "down").exists():  # Agents linger until now, so that it meets them alive.
            timon.engine.tick()
            (folder / "down").unlink()
        fuse = kind(folder, **when)
        for watch in (watch_commits, watch_files, watch_processes, watch_keepers):
            watch(fuse)
        timon.call(*call) if call else timon.engine.run(until_idle=True)
