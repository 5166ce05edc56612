"""A job is one command under a keeper. Its folder tells any engine how it stands."""

import contextlib
import json
import os
import re
import signal
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from timon_core.foundation.locks import is_locked, locked
from timon_core.rules.confinement.denials import Denied
from timon_core.rules.lazy import frozen

LONGEST_LINE = 32 << 20


@frozen(kw_only=True)
class Bridge:
    """A process of Timon's that has the command's input and output, and writes the spool."""

    argv: Sequence[str]  # The numbers of its descriptors are added.
    env: Mapping[str, str]
    order: Mapping[str, Any]  # For its own input, as JSON.
    start_lock: Path | None = None  # Taken before the command starts. The bridge lets go of it.


@frozen(kw_only=True)
class Command:
    argv: Sequence[str]
    cwd: Path
    env: Mapping[str, str]
    timeout: float  # Seconds.
    stdin: str = ""
    one_stream: bool = True
    silence: float | None = None  # The seconds for which it may print nothing.
    last_words: str | None = None  # After a line that matches this, it gets only a few more.
    wall: Mapping[str, Any] | None = None  # If the first program is bubblewrap: see `wall.py`.
    leash: Path | None = None  # It is stopped once nobody holds this lock.
    bridge: Bridge | None = None
    preview: Mapping[str, Any] | None = None  # If it serves an app on $PORT: see `relay.py`.


@frozen
class Exit:
    code: int
    cause: Literal["exited", "stopped", "timeout", "flood", "silent", "lost", "handed_back"] = (
        "exited"
    )

    @property
    def ok(self) -> bool:
        return self.code == 0 and self.cause == "exited"

    def __str__(self) -> str:
        """The end of a sentence about the command."""
        return {
            "exited": f"exited with code {self.code}",
            "stopped": "was stopped",
            "timeout": "ran past its time limit",
            "flood": "printed more than 1 GiB",
            "silent": "printed nothing for too long, and was stopped",
            "lost": "was cut off, as by a restart of the machine",
            "handed_back": "was handed back by its pool",
        }[self.cause]


class Job:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # The command may write here. What tells how the job stands lies outside.
        self.own_folder = folder / "own"

    def state(self) -> Literal["new", "running", "ended", "lost"]:
        # The order matters: between any two looks a keeper may start, or write `exit` and let go.
        if (self.folder / "exit").exists():
            return "ended"
        started = (self.folder / "started").exists()
        if is_locked(self.folder / "lock"):
            return "running"
        if not started:
            return "new"
        return "ended" if (self.folder / "exit").exists() else "lost"

    def make_folder(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def start(self, command: Command, bell: Path) -> None:
        """Start the command, unless it has ever been started."""
        from timon_core.host.missions.fork_server import FORK_SERVER, not_started

        self.make_folder()
        with locked(self.folder / "lock") as lock:
            if (self.folder / "started").exists():
                return
            (self.folder / "stdin").write_text(command.stdin, "utf-8", errors="replace")
            if command.wall:
                (self.folder / "confined").write_text("yes")
            job: dict[str, object] = {
                "folder": str(self.folder),
                "argv": list(command.argv),
                "cwd": str(command.cwd),
                "env": dict(command.env),
                "timeout": command.timeout,
                "one_stream": command.one_stream,
                "silence": command.silence,
                "last_words": command.last_words,
                "wall": command.wall,
                "leash": command.leash and str(command.leash),
                "bridge": command.bridge and _as_json(command.bridge),
                "preview": command.preview,
                "bell": str(bell),
            }
            with (self.folder / "keeper.log").open("ab") as log:
                if not FORK_SERVER.start(job, lock, log.fileno()):
                    raise not_started(self.tail("keeper.log"))

    def stop(self) -> None:
        """Ask for the end of the command, which may not have started yet. Does not wait."""
        self.make_folder()
        (self.folder / "stop").touch()
        if self.state() == "running":
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                os.kill(int((self.folder / "started").read_text()), signal.SIGTERM)

    def call_off(self) -> bool:
        """Make sure that it never starts. False if it has."""
        self.make_folder()
        with contextlib.suppress(BlockingIOError), locked(self.folder / "lock", wait=False):
            if not (self.folder / "started").exists():
                (self.folder / "stop").touch()
                return True
        return False

    def interrupt(self) -> None:
        """Have the engine or a worker end this turn, so that the next one hears a message."""
        self.make_folder()
        (self.folder / "interrupted").touch()

    def is_interrupted(self) -> bool:
        return (self.folder / "interrupted").exists()

    def ring(self) -> None:
        """Have its bridge look for messages."""
        with contextlib.suppress(FileNotFoundError):
            (self.folder / "rung").touch()

    def take_ring(self) -> bool:
        with contextlib.suppress(FileNotFoundError):
            (self.folder / "rung").unlink()
            return True
        return False

    def show(self, partial: str) -> None:
        """It stays out of the spool, where a secret that came in pieces could not be wiped."""
        (self.folder / "partial.new").write_text(partial, "utf-8")
        (self.folder / "partial.new").replace(self.folder / "partial")

    def partial(self) -> str:
        with contextlib.suppress(FileNotFoundError):
            return (self.folder / "partial").read_text("utf-8")
        return ""

    def excuse(self) -> None:
        """Stop its time limit and its watchdog for a moment. Repeat it while it waits."""
        with contextlib.suppress(FileNotFoundError):
            (self.folder / "excused").touch()

    def is_on_pool(self) -> bool:
        return (self.folder / "checkout").exists()

    def is_confined(self) -> bool:
        return (self.folder / "confined").exists()

    def denied(self) -> list[Denied]:
        """What its keeper has noted so far. A full disk may have cut a note short."""
        with contextlib.suppress(FileNotFoundError):
            notes = (self.folder / "denied").read_text("utf-8", errors="replace")
            return re.findall(r"(?m)^(host|read|write|secret) (.+)\n", notes)
        return []

    def is_told_to_stop(self) -> bool:
        return (self.folder / "stop").exists()

    def is_excused(self) -> bool:
        from timon_core.host.missions.keeper import EXCUSE_LASTS

        excused = self.folder / "excused"
        return excused.exists() and time.time() - excused.stat().st_mtime < EXCUSE_LASTS

    def relay(self, exit: Exit) -> bool:
        """Record how the process ended that this job stands in for. Only the first word counts."""
        with locked(self.folder / "relayed.lock"):
            if first := self.relayed() is None:
                draft = self.folder / "relayed.new"
                draft.write_text(json.dumps({"code": exit.code, "cause": exit.cause}))
                draft.replace(self.folder / "relayed")
        return first

    def relayed(self) -> Exit | None:
        with contextlib.suppress(FileNotFoundError):
            return Exit(**json.loads((self.folder / "relayed").read_text()))
        return None

    def wait(self) -> None:
        while self.state() == "running":
            time.sleep(0.02)

    def exit(self) -> Exit:
        """How a job that is not running ended. A lost one has its survivors ended first."""
        with contextlib.suppress(FileNotFoundError):
            own = Exit(**json.loads((self.folder / "exit").read_text()))
            return (own.cause == "exited" and self.relayed()) or own
        self.end_survivors()
        return Exit(-signal.SIGKILL, "lost")

    def seconds(self) -> float:
        """How long an ended job ran. That of a lost one is not known."""
        with contextlib.suppress(FileNotFoundError):
            start, end = ((self.folder / name).stat().st_mtime for name in ("started", "exit"))
            return max(end - start, 0)
        return 0

    def end_survivors(self) -> None:
        """Kill every process that carries this job's marker."""
        while survivors := list(self._marked_processes()):
            for pid in survivors:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)

    def end_commands(self, variable: str) -> None:
        """In each session whose leader has this variable, kill all processes but the leader."""
        marked = sorted(self._marked_processes(f"\0{variable}=".encode()))
        for pid in marked:
            with contextlib.suppress(ProcessLookupError):
                if (leader := os.getsid(pid)) != pid and leader in marked:
                    os.kill(pid, signal.SIGKILL)

    def _marked_processes(self, also: bytes = b"") -> Iterator[int]:
        marker = b"\0TIMON_RUN=" + os.fsencode(self.folder) + b"\0"
        for environ in Path("/proc").glob("[0-9]*/environ"):
            with contextlib.suppress(OSError):
                if marker in (found := b"\0" + environ.read_bytes()) and also in found:
                    yield int(environ.parent.name)

    def lines(self, offset: int = 0, *, whole: bool = False) -> Iterator[tuple[str, int]]:
        """Each line of standard output, with the offset after it.

        `whole` leaves out a last line that is still being written. A huge line comes in pieces.
        """
        with contextlib.suppress(FileNotFoundError), (self.folder / "stdout").open("rb") as spool:
            spool.seek(offset)
            while line := spool.readline(LONGEST_LINE):
                if whole and not line.endswith(b"\n") and len(line) < LONGEST_LINE:
                    return
                yield line.decode(errors="replace").rstrip("\r\n"), spool.tell()

    def timed_lines(self) -> Iterator[tuple[str, datetime]]:
        """Each line of standard output with when it was printed, to within a second."""
        marks: deque[tuple[int, float]] = deque()
        with contextlib.suppress(FileNotFoundError):
            # A full disk may have cut a note short.
            noted = re.findall(rb"(?m)^(\d+) (\d{10}\.\d+)\n", (self.folder / "times").read_bytes())
            marks += ((int(printed), float(at)) for printed, at in noted)
        with contextlib.suppress(FileNotFoundError):
            last = (self.folder / "stdout").stat().st_mtime
            for line, offset in self.lines():
                while marks and marks[0][0] < offset:
                    marks.popleft()
                yield line, datetime.fromtimestamp(marks[0][1] if marks else last, UTC)

    def tail(self, stream: str = "stderr", most: int = 2000) -> str:
        with contextlib.suppress(FileNotFoundError), (self.folder / stream).open("rb") as spool:
            spool.seek(max(0, spool.seek(0, os.SEEK_END) - most))
            return spool.read().decode(errors="replace")
        return ""

    def output(self, most: int = 1 << 20) -> str:
        """Standard output; past `most` bytes, its start and its end."""
        with contextlib.suppress(FileNotFoundError), (self.folder / "stdout").open("rb") as spool:
            start = spool.read(most).decode(errors="replace")
            return f"{start}\n[…]\n{self.tail('stdout', most)}" if spool.read(1) else start
        return ""


def _as_json(bridge: Bridge) -> dict[str, object]:
    lock = bridge.start_lock and str(bridge.start_lock)
    return {"argv": bridge.argv, "env": bridge.env, "order": bridge.order, "start_lock": lock}
