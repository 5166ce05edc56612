import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.kit.clock import wait_for
from tests.kit.processes import is_gone
from timon_core import Unauthenticated

WORK = 'echo work > "task-$TIMON_TASK_ID.txt"'
SLOW = 'echo "$TIMON_TOKEN" > "$STAGE/token"; echo $$ $PPID > "$STAGE/pids"; signal up; await go'


def agent_and_keeper(stage):
    return map(int, (stage.folder / "pids").read_text().split())


@pytest.fixture
def engine(stage):
    script = "from timon_core import Timon; Timon.open().engine.run()"
    process = subprocess.Popen([sys.executable, "-c", script])
    yield process
    process.kill()
    process.wait()


@pytest.mark.parametrize("finishes", ["with no engine", "under the next engine"])
def test_agent_outlives_a_killed_engine_and_runs_once(stage, repo, engine, finishes):
    stage.cast("coder", f"{SLOW}; {WORK}; close", closes_on_exit=False)
    id = stage.add()
    wait_for(lambda: stage.signalled("up"))
    engine.kill()
    engine.wait()

    if finishes == "under the next engine":
        stage.timon.engine.tick()
    stage.signal("go")
    wait_for(lambda: stage.task(id).status == "DONE")
    stage.run()

    assert repo.holds(stage.task(id).merged_sha)
    assert stage.runs() == ["code", "review"]
    assert stage.task(id).failures == 0


def test_check_outlives_a_killed_engine_and_runs_once(stage, repo, engine):
    pause = "echo >> checks; touch checking; until [ -e go ]; do sleep 0.02; done"
    stage.configure(check=f"cd '{stage.folder}'; {pause}")
    id = stage.add()
    wait_for(lambda: stage.signalled("checking"))
    engine.kill()
    engine.wait()
    stage.timon.engine.tick()
    stage.signal("go")

    stage.run()

    assert stage.task(id).checked
    assert (stage.folder / "checks").read_text() == "\n"


def test_second_engine_follows_the_first(stage, engine):
    wait_for(lambda: stage.timon.queue.status().engine_running)
    stage.cast("coder", f"await go; {WORK}")
    id = stage.add()
    seen = []

    with ThreadPoolExecutor() as pool:
        second = pool.submit(stage.run, on_event=seen.append)
        wait_for(lambda: stage.timon.notifications.send("Is it following yet?") and seen)
        stage.signal("go")

    assert [task.id for task in second.result().landed] == [id]
    assert "task.landed" in [event.kind for event in seen]
    assert stage.runs() == ["code", "review"]


@pytest.mark.skipif(sys.platform != "linux", reason="Survivors are found through /proc.")
def test_agent_of_a_killed_keeper_is_ended_before_the_retry_and_cannot_close(stage, timon):
    alone = 'for pid in $(cut -d" " -f1 "$STAGE/pids"); do ! grep -q . /proc/$pid/environ; done'
    stage.cast("coder", f"if first try; then {SLOW}; fi; {alone} && {WORK}")
    id = stage.add()
    stage.tick_until(lambda: stage.signalled("up"))
    agent, keeper = agent_and_keeper(stage)
    replaced = timon.acting_as((stage.folder / "token").read_text().strip())
    os.kill(keeper, signal.SIGKILL)

    stage.run()

    assert is_gone(agent)
    assert (stage.task(id).failures, stage.task(id).delivery) == (1, "landed")
    with pytest.raises(Unauthenticated, match="turn has ended"):
        replaced.tasks.done(id)


@pytest.mark.skipif(sys.platform != "linux", reason="Needs a subreaper.")
def test_detached_server_is_gone_before_the_next_step(stage):
    server = (
        """(setsid env -i sh -c 'echo $$ > "$0/pid"; touch "$0/up"; exec sleep 600' "$STAGE" &)"""
    )
    stage.cast("coder", f"{server}; await up; {WORK}")
    stage.cast("reviewer", 'test ! -e "/proc/$(cat "$STAGE/pid")"; close verdict=approved')
    id = stage.add()

    stage.run()

    assert stage.task(id).delivery == "landed"


HOST = """
import os, subprocess
from timon_core import Timon
own = subprocess.Popen(["sh", "-c", "exit 42"])
print(len(Timon.open().engine.run(until_idle=True).landed), own.wait())
try:
    os.waitpid(-1, os.WNOHANG)
except ChildProcessError:
    print("No zombie")
"""


def test_exit_codes_of_the_hosting_programs_own_children_stay_intact(stage):
    """A program of its own, since earlier tests may have left this one a child."""
    stage.add()

    said = subprocess.check_output([sys.executable, "-c", HOST], text=True)

    assert said == "1 42\nNo zombie\n"


def test_stop_ends_agents_without_an_engine_and_resume_goes_on_in_the_same_worktree(stage, repo):
    stage.cast("coder", f"if first try; then echo half > half.txt; {SLOW}; fi; {WORK}")
    id = stage.add()
    stage.tick_until(lambda: stage.signalled("up"))
    agent, _ = agent_and_keeper(stage)

    assert stage.timon.queue.stop().task_ids == (id,)

    assert is_gone(agent)
    assert [why.kind for why in stage.run().left] == ["paused"]
    stage.timon.queue.resume()
    stage.run()
    assert repo.read("half.txt") == "half\n"
    assert stage.task(id).failures == 0


def test_blocking_a_running_task_ends_its_agent(stage):
    stage.cast("coder", SLOW)
    id = stage.add()
    stage.tick_until(lambda: stage.signalled("up"))
    agent, _ = agent_and_keeper(stage)

    stage.timon.tasks.block(id, reason="Not now.")

    wait_for(lambda: is_gone(agent))
    stage.run()
    assert (stage.task(id).blocked_reason, stage.runs()) == ("Not now.", ["code"])


def test_max_running_limits_agents(stage):
    stage.timon.config.set("max_running", 2)
    stage.cast("coder", f"await go; {WORK}")
    ids = [stage.add() for _ in range(3)]

    stage.tick_until(lambda: len(stage.runs()) == 2)

    assert [stage.why(id).kind for id in ids] == ["running", "running", "capacity"]


def test_agent_sees_an_allow_list_of_the_environment(stage, monkeypatch):
    monkeypatch.setenv("SECRET_MARKER", "1")
    monkeypatch.setenv("WANTED", "1")
    stage.configure(pass_env=["WANTED"])
    stage.cast("worker", 'env; echo "CONFIG=$(cat "$TIMON_MCP_CONFIG")"')
    id = stage.add(type="chore", model="small")

    stage.run()

    env = dict(line.split("=", 1) for line in stage.task(id).comment.splitlines())
    assert "SECRET_MARKER" not in env
    assert (env["WANTED"], env["TIMON_MODEL"], env["TIMON_TASK_TYPE"]) == ("1", "small", "chore")
    assert (Path(env["PATH"].split(":")[0]) / "timon").exists()
    assert "mcpServers" in env["CONFIG"]


@pytest.mark.parametrize(
    "output",
    ["head -c 20000000 /dev/zero | tr '\\0' x", "printf 'half a li'", "printf 'a\\377\\0\\376\\n'"],
    ids=["20 MB line", "half a line", "invalid UTF-8"],
)
def test_turn_completes_whatever_the_agent_prints(stage, output):
    stage.cast("coder", f"{output}; {output} >&2; {WORK}")
    id = stage.add()

    stage.run()

    assert stage.task(id).delivery == "landed"
    log = stage.timon.tasks.log(id)
    assert [entry.kind for entry in log.items[:3]] == ["run", "text", "error"]
    assert max(len(entry.text) for entry in log.items) < 21_000


def test_brief_larger_than_an_argument_reaches_coder_and_reviewer(stage):
    brief = "é" * 300_000
    id = stage.add(description=brief)

    stage.run()

    assert brief in stage.prompt(id)
    assert brief in stage.prompt(stage.steps(id)[0].id)


def test_log_can_be_followed_without_gaps_or_repeats(stage):
    stage.cast("coder", f"seq 5; printf hal; signal up; await go; echo f; {WORK}")
    id = stage.add()
    stage.tick_until(lambda: stage.signalled("up"))

    first = stage.timon.tasks.log(id, limit=3)
    second = stage.timon.tasks.log(id, cursor=first.next_cursor)
    stage.signal("go")
    stage.run()
    third = stage.timon.tasks.log(id, cursor=second.follow_cursor)

    assert (second.next_cursor, third.follow_cursor) == (None, None)
    assert first.items + second.items + third.items == stage.timon.tasks.log(id).items
    assert third.items[0].text == "half"
