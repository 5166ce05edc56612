"""Doctor and the probes, on scripts that fail as a CLI can. tests/agent_clis has the real ones."""

import contextlib
import os
import sqlite3
import threading
from datetime import timedelta
from pathlib import Path

import pytest

from tests.kit.clock import wait_for
from timon_core import InvalidInput, Timon
from timon_core.foundation.session import Session
from timon_core.operations.team import probes
from timon_core.rules.team.agents import BUILT_IN_BACKENDS, Gauge
from timon_core.rules.team.probes import Answer
from timon_core.store.team.backends import ClosureRow, note_probe, note_quota

CLAUDE = """case $1 in
--version) echo '9.0.1 (Claude Code)';;
auth) echo '{"loggedIn": %s}';;
*) read request
   echo '{"type":"control_response","response":{"response":{"models":[{"value":"big"}]}}}';;
esac"""
# The second sleep leaves the process group.
HANGS = "sleep 600 & a=$!; setsid sleep 600 & echo $$ $a $! > ~/new; mv ~/new ~/pids; wait"


@pytest.fixture(autouse=True)
def install(timon, tmp_path):
    """No CLI is installed, until a test gives Claude a script."""
    for name in BUILT_IN_BACKENDS:
        timon.config.set(f"host.binaries.{name}", str(tmp_path / name))

    def install(script):
        (tmp_path / "claude").write_text(f"#!/bin/sh\necho >> ~/starts\n{script}\n")
        (tmp_path / "claude").chmod(0o755)

    return install


@pytest.fixture
def writing(home, clock):
    with contextlib.closing(Session.open(home, clock)) as session:
        yield session.writing


@contextlib.contextmanager
def engine_at_work(timon):
    thread = threading.Thread(target=timon.engine.run, kwargs={"url": "http://127.0.0.1:9"})
    thread.start()
    try:
        yield
    finally:
        timon.engine.shutdown()
        thread.join()


def claude(timon):
    return timon.backends.list().items[0]


def finding(checkup, name):
    return next(each for each in checkup.findings if each.name == name)


def survivors():
    alive = []
    for pid in (Path.home() / "pids").read_text().split():
        with contextlib.suppress(OSError):
            alive += [pid] * bool(Path(f"/proc/{pid}/cmdline").read_bytes())
    return alive


def test_a_missing_cli_fails_only_once_something_uses_it(timon, install):
    install(CLAUDE % "true")
    unused = timon.machine.doctor()
    timon.agents.create("ada", backend="codex")
    used = timon.machine.health()

    assert (unused.ok, finding(unused, "codex").status) == (True, "note")
    assert (used.ok, finding(used, "codex").status) == (False, "failed")
    assert "chosen by an agent" in finding(used, "codex").switches_off
    assert "npm install -g @openai/codex" in finding(used, "codex").hint
    assert "Version 9.0.1; Timon was tested with" in finding(used, "claude").detail
    assert [finding(used, name).status for name in ("git", "database")] == ["ok", "ok"]


def test_a_cli_that_does_not_run_fails(timon, install):
    install("exit 127")

    found = finding(timon.machine.doctor(), "claude")

    assert (found.status, "does not run" in found.detail) == ("failed", True)


def test_doctor_misses_git(stage, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))

    assert finding(stage.timon.machine.doctor(), "git").status == "failed"


def test_doctor_finds_a_damaged_database(timon, home):
    timon.close()
    with contextlib.closing(sqlite3.connect(home / "timon.db")) as database:
        query = "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = ?"
        page, size = database.execute(query, ["preset"]).fetchone()
    with (home / "timon.db").open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)

    with Timon.open(home) as damaged:
        assert finding(damaged.machine.doctor(), "database").status == "failed"


def test_listing_health_a_short_run_and_an_agents_doctor_start_no_cli(stage, install):
    install(CLAUDE % "true")
    stage.add()
    stage.run()
    _, agent = stage.agent_at_work()

    assert agent.machine.doctor() == stage.timon.machine.health()
    assert (claude(stage.timon).installed, claude(stage.timon).models[0]) == (None, "default")
    assert not (Path.home() / "starts").exists()


def test_a_probe_sees_its_clis_variables_and_no_other_secret(timon, install, monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "DEPLOY_KEY"):
        monkeypatch.setenv(name, "dummy")
    install("env | grep =dummy > ~/seen")

    timon.backends.refresh("Claude")

    assert (Path.home() / "seen").read_text() == "ANTHROPIC_API_KEY=dummy\n"


def test_a_cli_that_hangs_is_ended_and_keeps_its_last_list(timon, install, monkeypatch):
    install(CLAUDE % "true")
    timon.backends.refresh()
    install(HANGS)
    monkeypatch.setattr(probes, "TIME_LIMIT", 2)

    timon.backends.refresh()

    assert claude(timon).problem == "it gave no answer within 2 seconds"
    assert (claude(timon).models, claude(timon).signed_in) == (("big",), None)
    wait_for(lambda: not survivors())


def test_a_command_backend_cannot_be_asked(timon):
    timon.backends.add("mine", command="cat")

    with pytest.raises(InvalidInput, match="mine is a command"):
        timon.backends.refresh("mine")


def test_signing_in_reopens_the_backend_but_a_refused_key_stays_closed(timon, install, writing):
    def close():
        with writing() as tx:
            ClosureRow.create(backend="claude", cause="signed_out", until=tx.now + timedelta(1))

    install(CLAUDE % "false")
    timon.backends.refresh()
    close()
    install(CLAUDE % "true")
    assert timon.machine.doctor().ok

    close()
    (failed,) = (each for each in timon.machine.doctor().findings if each.status == "failed")
    assert "timon backend reopen claude" in failed.hint


def test_the_engine_asks_again_when_the_answer_is_old(timon, install, clock):
    install(CLAUDE % "false")
    with engine_at_work(timon):
        wait_for(lambda: timon.backends.list().items[-1].installed is False)
        assert claude(timon).signed_in is False
        assert finding(timon.machine.health(), "engine").status == "ok"
        install(CLAUDE % "true")
        clock.advance(minutes=31)
        wait_for(lambda: claude(timon).signed_in)


def test_a_probe_that_hangs_holds_up_no_task_and_ends_with_the_engine(
    stage, install, clock, monkeypatch
):
    install(HANGS)
    monkeypatch.setattr(probes, "TIME_LIMIT", 600)  # So only the engine's end can end it.
    stage.cast("coder", 'until [ -e ~/pids ]; do sleep 0.02; done; echo work > "work.txt"')
    id = stage.add()

    stage.run(on_event=lambda event: clock.advance(minutes=2))

    assert stage.task(id).merged_sha
    assert claude(stage.timon).asked_at is None
    wait_for(lambda: not survivors())


def test_a_turns_quota_outlives_a_refresh_but_not_its_reset(timon, install, writing, clock):
    install(CLAUDE % "true")
    gauge = Gauge(name="five_hour", used_percent=42.5, resets_at=clock() + timedelta(hours=1))
    with writing() as tx:
        note_quota(tx, "claude", [gauge])
        note_quota(tx, "claude", [])
    assert (claude(timon).quota, claude(timon).installed) == ((gauge,), None)

    assert timon.backends.refresh("claude").items[0].quota == (gauge,)
    clock.advance(hours=1)
    assert claude(timon).quota == ()


def test_an_old_list_of_an_account_refuses_nothing(timon, writing, clock):
    with writing() as tx:
        answer = Answer(signed_in=True, models=("auto",), models_complete=True)
        note_probe(tx, "copilot", os.devnull, answer)

    with pytest.raises(InvalidInput, match="timon backend refresh"):
        timon.agents.create("ada", backend="copilot", model="gpt-5")
    clock.advance(hours=3)
    assert timon.agents.create("ada", backend="copilot", model="gpt-5").model == "gpt-5"


def test_a_preset_skips_what_is_missing_or_signed_out(timon, install):
    install(CLAUDE % "false")
    timon.backends.add("mine", command="cat")
    timon.presets.save("Mix", models=["coder=claude:opus", "reviewer=codex", "docs=mine"])
    timon.backends.refresh()

    result = timon.presets.apply("Mix", series="v2")

    assert [each.role for each in result.applied] == ["docs"]
    reasons = [each.reason.partition(".")[0] for each in result.skipped]
    assert reasons == ["claude is not signed in", "codex is not installed"]


def test_missing_chromium_is_a_note_with_its_cure(timon, tmp_path):
    timon.config.set("host.binaries.chromium", str(tmp_path / "gone"))

    (found,) = (each for each in timon.machine.health().findings if each.name == "browser")

    assert (found.status, found.switches_off) == ("note", "No project's browser starts.")
    assert "apt install chromium" in found.hint
