"""A real file system with no block free. Mounting one takes a namespace, so pytest runs twice."""

import contextlib
import itertools
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.kit.clock import wait_for
from timon_core import StorageFailed

MOUNT = ("unshare", "-Urm", "sh", "-c", 'mount -t tmpfs -o size=64m small "$0" && exec "$@"')
INSIDE = "TESTS_ON_A_SMALL_DISK"


@contextlib.contextmanager
def full(folder):
    with (folder / "filler").open("wb", buffering=0) as filler:
        with pytest.raises(OSError, match="No space"):
            filler.writelines(itertools.repeat(bytes(1 << 20)))
        try:
            yield
        finally:
            filler.truncate(0)


@pytest.mark.needs("unshare", "mount")
@pytest.mark.timeout(400)
@pytest.mark.skipif(INSIDE in os.environ, reason="It is what started this run.")
def test_on_a_small_disk(tmp_path, request):
    if subprocess.run([*MOUNT, tmp_path, "true"]).returncode:
        pytest.skip("This machine lets no user mount a file system.")

    inner = subprocess.run(
        [*MOUNT, tmp_path, sys.executable, "-m", "pytest", __file__, f"--basetemp={tmp_path}/in"],
        cwd=request.config.rootpath,
        env={**os.environ, INSIDE: "yes"},
        capture_output=True,
        text=True,
    )

    assert " 3 passed" in inner.stdout, inner.stdout


@pytest.mark.skipif(INSIDE not in os.environ, reason="test_on_a_small_disk runs these.")
class TestInside:
    def test_nothing_starts_until_there_is_room(self, stage, tmp_path):
        id = stage.add()

        with full(tmp_path):
            with pytest.raises(StorageFailed, match="disk is full"):
                stage.add()
            told = subprocess.run(["timon", "run", "--until-idle"], capture_output=True, text=True)
            assert "No space left on device" in told.stderr
            assert stage.why(id).kind == "disk_full"

        assert [task.id for task in stage.run().landed] == [id]
        assert stage.runs() == ["code", "review"]

    @pytest.mark.parametrize("during", ["turn", "check"])
    def test_running_engine_goes_on_by_itself(self, stage, repo, tmp_path, during):
        pause = (
            f"cd '{stage.folder}'; echo $$ > pid; touch up; until [ -e go ]; do sleep 0.02; done"
        )
        stage.cast("coder", f"echo work > work; {pause if during == 'turn' else ''}")
        stage.configure(check=pause)
        id = stage.add()
        with ThreadPoolExecutor() as pool, contextlib.ExitStack() as stack:
            engine = pool.submit(stage.timon.engine.run)
            stack.callback(stage.timon.engine.shutdown)
            wait_for(lambda: stage.signalled("up"))
            process = Path("/proc", (stage.folder / "pid").read_text().strip())

            with full(tmp_path):
                stage.signal("go")
                wait_for(lambda: not process.exists())
                wait_for(lambda: list(stage.home.glob("runs/*/*/exit.new")))
                assert stage.why(id).kind == "disk_full"

            wait_for(lambda: stage.task(id).merged_sha)
        engine.result()

        assert repo.read("work") == "work\n"
        assert stage.runs() == ["code", "review"]
        assert not stage.events("check.flaky")
        assert stage.query("PRAGMA integrity_check") == [("ok",)]
