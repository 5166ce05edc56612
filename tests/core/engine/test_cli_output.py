"""Whole turns through a bridge. A script stands for Claude Code, and plays recorded output."""

import json
import os
import shlex
import signal
import sys
from pathlib import Path

import pytest

from tests.kit.dialogues import RECORDED

CLOSE = (
    f"{shlex.quote(sys.executable)} -P -c 'import sys; from timon_core import Timon; "
    'Timon.from_environment().tasks.done(int(sys.argv[1]))\' "$TIMON_TASK_ID"'
)


def play(case):
    return f"cat {shlex.quote(str(RECORDED / f'claude/{case}.jsonl'))}"


@pytest.fixture
def install(stage):
    """Makes a script the program of the default backend. It has read its prompt when it starts."""

    def install(script):
        path, folder = stage.folder / "claude", shlex.quote(str(stage.folder))
        path.write_text(f'#!/bin/sh\nSTAGE={folder}\nhead -n 2 > "$STAGE/prompt"\n{script}\n')
        path.chmod(0o755)
        stage.timon.config.set("host.binaries.claude", str(path))
        stage.timon.config.set("default_backend", "claude")

    return install


def test_turn_completes_with_a_long_brief_and_lines_of_any_kind(stage, install):
    huge = "head -c 20000000 /dev/zero | tr '\\0' x; echo"
    install(f"""{huge}; printf '\\377\\n'; {play("tools")}; {CLOSE}; printf '{{"ty'""")
    id = stage.add(type="chore", description=(brief := "é" * 100_000))

    assert [task.id for task in stage.run().finished] == [id]

    (mission,) = stage.timon.missions.list().items
    assert stage.timon.missions.wait(mission.id).answer == "All done."
    assert json.dumps(brief)[1:-1] in (stage.folder / "prompt").read_text()


def test_talk_of_a_limit_before_a_crash_closes_no_backend(stage, install):
    talk = json.dumps("You have reached your specified API usage limits")[1:-1]
    *lines, _ = (RECORDED / "claude/tools.jsonl").read_text().splitlines(keepends=True)
    recorded = "".join(lines)
    assert "All done." in recorded
    (stage.folder / "said").write_text(recorded.replace("All done.", talk))
    install('cat "$STAGE/said"; exit 3')
    stage.timon.config.set("retry_delay_ms", 600_000)
    id = stage.add(type="chore")

    stage.run(max_wait=0)

    assert (stage.task(id).failures, stage.events("backend.closed")) == (1, [])
    assert "exit code 3" in stage.timon.missions.list().items[0].error
    assert stage.timon.budgets.usage().total.output_tokens == 80


def test_cli_that_sits_out_its_limit_is_stopped_and_the_task_falls_back(stage, install):
    install(f"{play('err-limit')}; exec sleep 600")
    stage.configure(fallback_backend="acme.coder")
    id = stage.add(type="chore")

    (done,) = stage.run(max_wait=0).finished

    assert (done.id, done.failures) == (id, 0)
    assert [each.backend for each in stage.timon.missions.list().items] == ["claude", "acme.coder"]


def test_signed_out_cli_gives_one_notification_with_the_cure(stage, install):
    install(f"{play('err-401')}; exit 1")
    ids = [stage.add(type="chore") for _ in range(3)]

    stage.run()

    (notice,) = stage.timon.notifications.list().items
    assert " login`" in notice.message
    assert [stage.task(id).failures for id in ids] == [0, 0, 0]


def test_agent_does_not_outlive_its_bridge(stage, install):
    """Nothing would hold its cap."""
    install('echo $$ > "$STAGE/agent"; echo $PPID > "$STAGE/keeper"; exec sleep 600')
    stage.timon.config.set("retry_delay_ms", 600_000)
    id = stage.add(type="chore")
    keeper = stage.folder / "keeper"
    stage.tick_until(lambda: keeper.exists() and keeper.read_text())
    pid, agent = int(keeper.read_text()), (stage.folder / "agent").read_text().strip()
    (bridge,) = set(Path(f"/proc/{pid}/task/{pid}/children").read_text().split()) - {agent}

    os.kill(int(bridge), signal.SIGKILL)
    stage.run(max_wait=0)

    assert (stage.task(id).failures, Path("/proc", agent).exists()) == (1, False)
