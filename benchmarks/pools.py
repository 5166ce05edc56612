"""Where the coordinator of a pool becomes the limit. Run `python -m benchmarks.pools TEMPORAL`.

TEMPORAL is the path of that program. The server, Temporal and one worker are real and run here.
The agents are shell scripts that take no time, so all that is measured is Timon's own.
Processor time is given, since it depends little on what else the machine does. Linux only.
"""

import contextlib
import os
import sqlite3
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from tests.kit.clock import wait_for
from tests.kit.repository import Repo
from tests.kit.server import timon_serve
from tests.kit.stage import Stage
from tests.kit.temporal import Farm, temporal_server
from timon_core import Timon
from timon_core.pools.coordinator_client import Coordinator
from timon_core.pools.messages import Report
from timon_core.rules.team.agents import BUILT_IN_BACKENDS

TASKS = 6
REPORTS = 300


@contextlib.contextmanager
def pool(address: str) -> Iterator[tuple[Stage, Farm, int]]:
    with tempfile.TemporaryDirectory() as name, Timon.open(home := Path(name, "home")) as timon:
        stage = Stage(timon, Repo.create(Path(name, "repo")), home, Path(name, "stage"))
        os.environ["TIMON_WRITABLE_PATHS"] = str(stage.folder)  # For the worker.
        # The servers' output is printed when they end.
        with contextlib.redirect_stdout(None), timon_serve(home) as server:
            farm = Farm(timon, address, server.url, Path(name, "workers"))
            try:
                farm.hire("one", slots=TASKS)
                yield stage, farm, server.process.pid
            finally:
                stage.close()
                farm.close()


def landings(stage: Stage, server: int) -> str:
    """Tasks land as fast as they can, while the database's write lock is sampled."""
    for role in ("coder", "reviewer"):
        stage.timon.agents.update(f"acme.{role}", pool="farm")
    began, used, taken = time.monotonic(), processor_seconds(server), []
    ids = [stage.add() for _ in range(TASKS)]
    landed = "SELECT count(*) FROM task WHERE chain_id IS NULL AND merged_sha IS NOT NULL"
    with contextlib.closing(sqlite3.connect(stage.home / "timon.db", timeout=0)) as database:
        while database.execute(landed).fetchone()[0] < len(ids):
            assert time.monotonic() - began < 900, "The tasks do not land."
            try:
                database.executescript("BEGIN IMMEDIATE; ROLLBACK")
                taken += [False]
            except sqlite3.OperationalError:
                taken += [True]
            time.sleep(0.02)
    seconds, used = time.monotonic() - began, processor_seconds(server) - used
    held = seconds * sum(taken) / len(taken)
    return (
        f"{TASKS} tasks landed in {seconds:.0f} s. Each took {used / TASKS:.1f} s of the server's "
        f"processor time, and held the write lock for {held / TASKS:.2f} s."
    )


def reports(stage: Stage, farm: Farm, server: int) -> str:
    """A running turn sends one report a second."""
    stage.cast("coder", "signal working; exec sleep 600")
    id = stage.add(pool="farm")
    wait_for(lambda: stage.signalled("working"))
    (ticket,) = stage.home.glob(f"runs/{id}/*/ticket")
    coordinator, turn = (
        Coordinator(farm.url, farm.token),
        (int(ticket.parent.name), ticket.read_text()),
    )
    before = processor_seconds(server)
    for _ in range(REPORTS):
        coordinator.report(*turn, Report())
    each = (processor_seconds(server) - before) / REPORTS
    keeper = int((ticket.parent / "started").read_text())
    memory = sum(map(own_megabytes, (keeper, *children(keeper))))
    return (
        f"A report took {each * 1000:.1f} ms of processor time. A relay and its keeper took "
        f"{processor_seconds(keeper):.1f} s to start, and hold {memory:.0f} MB."
    )


def children(pid: int) -> list[int]:
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for each in lists for child in each.read_text().split()]


def processor_seconds(pid: int) -> float:
    """Of a process and its descendants, living or not."""
    try:
        ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]
        own = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
        return own + sum(map(processor_seconds, children(pid)))
    except OSError:  # It has just ended.
        return 0


def own_megabytes(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("RssAnon:")[2].split()[0]) / 1024


def keep_to(folder: Path) -> None:
    """The server and the worker look for agent CLIs, and must find none that is signed in."""
    for name in BUILT_IN_BACKENDS:
        (folder / name).symlink_to("/bin/false")
    os.environ.clear()
    os.environ.update(HOME=str(folder), PATH=f"{folder}:{os.defpath}", LANG="C.UTF-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        keep_to(Path(scratch))
        with temporal_server(sys.argv[1], Path(scratch)) as address, pool(address) as started:
            stage, farm, server = started
            results = [landings(stage, server), reports(stage, farm, server)]
        print(*results, f"Load {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores.", sep="\n")
