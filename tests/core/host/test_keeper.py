import os
import random
import signal
import subprocess
import sys

import pytest

from tests.kit.clock import wait_for
from tests.kit.processes import is_gone, parent_of
from timon_core.foundation.home import Home
from timon_core.foundation.locks import is_locked
from timon_core.host.missions import jobs
from timon_core.host.missions.fork_server import FORK_SERVER
from timon_core.host.missions.jobs import Command, Exit, Job

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="Needs a subreaper and /proc.")


@pytest.fixture
def start(tmp_path):
    def start(script, timeout=60, name="job"):
        job = Job(tmp_path / name)
        env = {"PATH": os.environ["PATH"]}
        command = Command(argv=["sh", "-c", script], cwd=tmp_path, env=env, timeout=timeout)
        job.start(command, tmp_path / "bell")
        return job

    return start


def test_exit_code_and_output_are_there_for_any_reader(start, tmp_path):
    start("echo out; echo err >&2; exit 3").wait()

    later = Job(tmp_path / "job")

    assert (later.state(), later.exit(), later.output()) == ("ended", Exit(3), "out\nerr\n")


def test_job_is_started_once(start, tmp_path):
    for _ in range(2):
        start("echo >> runs").wait()

    assert (tmp_path / "runs").read_text() == "\n"


def test_job_stopped_before_its_start_never_runs(start, tmp_path):
    Job(tmp_path / "job").stop()

    job = start("touch ran")
    job.wait()

    assert job.exit().cause == "stopped"
    assert not (tmp_path / "ran").exists()


@linux_only
def test_command_keeps_its_grace_however_often_it_is_asked_to_stop(start, tmp_path):
    on_term = 'trap "" TERM; sleep 0.2; exit 7'
    job = start(f"trap '{on_term}' TERM; touch up; while :; do sleep 60 & wait; done")
    wait_for((tmp_path / "up").exists)

    while job.state() == "running":
        job.stop()

    assert job.exit() == Exit(7, "stopped"), job.tail("keeper.log")


def test_command_does_not_inherit_the_lock(start):
    job = start("ls -l /proc/$$/fd")
    job.wait()

    assert "stdout" in job.output()
    assert "job/lock" not in job.output()
    assert "socket:" not in job.output()


@linux_only
@pytest.mark.parametrize(
    "leave",
    [
        "sh child &",
        "setsid sh child &",
        "(setsid sh child &) &",
        "(setsid env -i /bin/sh child &) &",
        "(trap '' TERM; setsid env -i /bin/sh child &) &",
    ],
    ids=["background", "own session", "orphan", "no marker", "ignores SIGTERM"],
)
def test_no_kind_of_leftover_survives(start, tmp_path, leave):
    (tmp_path / "child").write_text("echo $$ > new; mv new pid; exec sleep 600")

    job = start(f"{leave} until [ -e pid ]; do sleep 0.01; done")
    job.wait()

    assert job.exit().ok
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


def forker_of(start, folder, name):
    job = start(f"echo $PPID; until [ -e {name}.seen ]; do sleep 0.01; done", name=name)
    forker = parent_of(int(wait_for(job.output)))
    (folder / f"{name}.seen").touch()
    job.wait()
    return forker


def test_fork_server_serves_many_jobs_and_ends_before_them(start, tmp_path):
    with FORK_SERVER.kept():
        forker = forker_of(start, tmp_path, "first")
        job = start("until [ -e go ]; do sleep 0.01; done")
        assert forker_of(start, tmp_path, "second") == forker

    wait_for(lambda: is_gone(forker))
    (tmp_path / "go").touch()
    job.wait()
    assert job.exit().ok


def test_killed_fork_server_is_replaced(start, tmp_path):
    with FORK_SERVER.kept():
        os.kill(killed := forker_of(start, tmp_path, "first"), signal.SIGKILL)

        assert forker_of(start, tmp_path, "second") != killed


STARTER = """
import sys
from pathlib import Path
from timon_core.host.missions.jobs import Command, Job
from timon_core.host.missions.fork_server import FORK_SERVER
folder = Path(sys.argv[1])
command = Command(argv=["/bin/sh", "-c", "echo >> runs"], cwd=folder, env={}, timeout=60)
print(flush=True)
with FORK_SERVER.kept():
    for number in range(1000):
        Job(folder / str(number)).start(command, folder / "bell")
"""


def test_kills_around_the_spawn_run_each_job_exactly_once(tmp_path):
    chance = random.Random(7)
    for lap in range(12):
        folder = tmp_path / str(lap)
        folder.mkdir()
        with subprocess.Popen([sys.executable, "-c", STARTER, folder], stdout=subprocess.PIPE) as p:
            p.stdout.readline()
            with pytest.raises(subprocess.TimeoutExpired):  # Picks the instant of the kill.
                p.wait(chance.uniform(0, 0.08))
            p.send_signal(signal.SIGKILL)

        jobs = [Job(path) for path in folder.iterdir() if path.is_dir()]
        for job in jobs:
            job.wait()
            if job.state() == "new":
                argv = ["/bin/sh", "-c", "echo >> runs"]
                job.start(Command(argv=argv, cwd=folder, env={}, timeout=60), folder / "bell")
            assert wait_for(lambda job=job: job.state() == "ended")
        (folder / "runs").touch()
        assert len((folder / "runs").read_text()) == len(jobs)


def test_wake_never_blocks_and_works_in_a_home_with_a_long_path(tmp_path):
    home = Home(tmp_path / ("long" * 50))
    home.create()
    os.mkfifo(home.bell)
    home.wake_engine()
    assert not home.engine_is_running()

    unread = os.open(home.bell, os.O_RDONLY | os.O_NONBLOCK)
    for _ in range(70_000):  # More than a pipe holds.
        home.wake_engine()

    assert home.engine_is_running()
    assert os.read(unread, 1) == b"."
    os.close(unread)


def test_job_that_starts_between_two_looks_is_not_taken_for_lost(start, tmp_path, monkeypatch):
    def starts_just_after(lock):
        held = is_locked(lock)
        start("sleep 600")
        wait_for((tmp_path / "job/started").exists)
        return held

    with monkeypatch.context() as patched:
        patched.setattr(jobs, "is_locked", starts_just_after)
        state = Job(tmp_path / "job").state()
    Job(tmp_path / "job").stop()

    assert state == "new"
