"""Whole turns on the built-in drivers. A script stands for the CLI, and plays recorded output."""

import json
import shlex
import sys
from datetime import timedelta
from pathlib import Path

import pytest

from timon_core.rules.team.agents import BUILT_IN_BACKENDS

RECORDED = Path(__file__).parents[1] / "backends/recorded"
CLOSE = (
    f"{shlex.quote(sys.executable)} -P -c 'import sys; from timon_core import Timon; "
    'Timon.from_environment().tasks.done(int(sys.argv[1]))\' "$TIMON_TASK_ID"'
)


def play(case):
    return f"cat {shlex.quote(str(RECORDED / f'{case}.jsonl'))}"


@pytest.fixture
def install(stage):
    """Makes a script the program of a backend, which then is the default one."""

    def install(cli, script):
        path = stage.folder / cli
        folder = shlex.quote(str(stage.folder))
        path.write_text(f'#!/bin/sh\nSTAGE={folder}\ncat > "$STAGE/prompt"\n{script}\n')
        path.chmod(0o755)
        stage.timon.config.set(f"host.binaries.{cli}", str(path))
        stage.timon.config.set("default_backend", cli)

    return install


@pytest.mark.parametrize("cli", BUILT_IN_BACKENDS)
def test_turn_completes_with_a_long_brief_and_lines_of_any_kind(stage, install, cli):
    huge = "head -c 20000000 /dev/zero | tr '\\0' x; echo"
    install(cli, f"""{huge}; printf '\\377\\n'; {play(f"{cli}/tools")}; {CLOSE}; printf '{{"ty'""")
    id = stage.add(type="chore", description=(brief := "é" * 100_000))

    assert [task.id for task in stage.run().finished] == [id]

    (mission,) = stage.timon.missions.list().items
    assert stage.timon.missions.wait(mission.id).answer == "All done."
    assert brief in (stage.folder / "prompt").read_text()


@pytest.mark.parametrize("cli", BUILT_IN_BACKENDS)
def test_talk_of_a_limit_before_a_crash_closes_no_backend(stage, install, cli):
    talk = json.dumps("+ 429 quota exceeded. You've hit your usage limit")[1:-1]
    recorded = (RECORDED / cli / "tools.jsonl").read_text()
    assert "All done." in recorded
    assert "No such file" in recorded
    (stage.folder / "said").write_text(
        recorded.replace("All done.", talk).replace("No such file", talk)
    )
    install(cli, 'cat "$STAGE/said"; exit 1')
    stage.timon.config.set("retry_delay_ms", 600_000)
    id = stage.add(type="chore")

    stage.run(max_wait=0)

    assert (stage.task(id).failures, stage.events("backend.closed")) == (1, [])


def test_cli_that_sits_out_its_limit_is_stopped_and_the_task_falls_back(stage, install, clock):
    """It takes the 15 seconds that a CLI is given to end by itself."""
    install("copilot", f"{play('copilot/account-limit')} | head -n 1; exec sleep 600")
    stage.configure(fallback_backend="acme.coder")
    id = stage.add(type="chore")

    (done,) = stage.run(max_wait=0).finished

    assert (done.id, done.failures) == (id, 0)
    assert [each.backend for each in stage.timon.missions.list().items] == ["copilot", "acme.coder"]
    (copilot,) = (each for each in stage.timon.backends.list().items if each.name == "copilot")
    assert copilot.closed_until > clock() + timedelta(hours=1)


@pytest.mark.parametrize("cli", BUILT_IN_BACKENDS)
def test_signed_out_cli_gives_one_notification_with_the_cure(stage, install, cli):
    install(cli, f"{play(f'{cli}/err-401')}; exit 1")
    ids = [stage.add(type="chore") for _ in range(3)]

    stage.run()

    (notice,) = stage.timon.notifications.list().items
    assert " login`" in notice.message
    assert [stage.task(id).failures for id in ids] == [0, 0, 0]
