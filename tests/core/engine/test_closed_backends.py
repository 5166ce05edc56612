"""Backends that cannot work, with small programs standing where an agent CLI would."""

import json
from datetime import timedelta

import pytest

from timon_core.backends.binaries import find_binary
from timon_core.rules.team.agents import Gauge

_ANSWER = json.dumps({"type": "result", "is_error": False, "result": "Done."})
_SPENT = {"type": "assistant", "message": {"id": "1", "usage": {"input_tokens": 7}}}


@pytest.fixture
def claude(stage):
    """Makes a script the program of the claude backend, on which chores run."""

    def install(script):
        path = stage.folder / "claude"
        path.write_text(f"#!/bin/sh\nhead -n 2 >/dev/null\n{script}\n")
        path.chmod(0o755)

    stage.timon.config.set("host.binaries.claude", str(stage.folder / "claude"))
    return install


def test_missing_cli_is_told_once_and_the_next_engine_tries_again(stage, claude):
    ids = [stage.add(type="chore") for _ in range(6)]

    left = stage.run().left

    (notice,) = stage.events("backend.closed")
    assert "npm install -g @anthropic-ai/claude-code" in notice.message
    assert {(why.kind, why.needs_person) for why in left} == {("backend", True)}
    claude(f"timon task done $TIMON_TASK_ID >&2; echo '{_ANSWER}'")
    assert {(task.id, task.failures) for task in stage.run().finished} == {(id, 0) for id in ids}


def test_missing_cli_falls_back(stage, claude):
    stage.configure(fallback_backend="acme.coder")
    id = stage.add(type="chore")

    assert [task.id for task in stage.run().finished] == [id]


def test_cli_that_prints_nothing_is_stopped_and_counted(stage, claude):
    claude("exec sleep 600")
    stage.timon.config.set("silence_timeout_ms", 100)
    stage.timon.config.set("retry_delay_ms", 600_000)
    id = stage.add(type="chore")

    (why,) = stage.run(max_wait=0).left

    assert stage.task(id).failures == 1
    assert "printed nothing for too long" in why.reason


def test_turn_that_a_person_stops_is_booked_all_the_same(stage, claude):
    claude(f"echo '{json.dumps(_SPENT)}'; touch {stage.folder}/working; exec sleep 600")
    id = stage.add(type="chore")
    stage.tick_until(lambda: stage.signalled("working"))

    stage.timon.tasks.block(id, reason="Enough.")

    stage.tick_until(lambda: stage.query("SELECT 1 FROM spend WHERE settled"))
    assert stage.query("SELECT input_tokens, cost_usd FROM spend") == [(7, None)]


def test_quota_that_a_turn_reports_is_listed(stage, claude, clock):
    reset = (clock() + timedelta(hours=3)).replace(microsecond=0)
    windows = {"five_hour": {"utilization": 0.4, "resetsAt": int(reset.timestamp())}}
    told = {"type": "rate_limit_event", "rate_limit_info": {"unifiedWindows": windows}}
    claude(f"timon task done $TIMON_TASK_ID >&2; echo '{json.dumps(told)}'; echo '{_ANSWER}'")
    stage.add(type="chore")

    stage.run()

    quotas = {each.name: each.quota for each in stage.timon.backends.list().items}
    assert quotas["claude"] == (Gauge(name="five_hour", used_percent=40, resets_at=reset),)


def test_cli_is_found_in_the_folder_that_npm_names(tmp_path, monkeypatch):
    for path, text in {"path/npm": f"echo {tmp_path}/global", "global/bin/copilot": ""}.items():
        (tmp_path / path).parent.mkdir(parents=True)
        (tmp_path / path).write_text(f"#!/bin/sh\n{text}\n")
        (tmp_path / path).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "path"))

    assert find_binary("copilot") == f"{tmp_path}/global/bin/copilot"
    assert find_binary("codex") is None


@pytest.mark.parametrize(
    ("program", "cure"),
    [("no-such-agent", "Install the program"), ("sh", "Sign in to its program")],
)
def test_acp_agent_that_is_missing_or_signed_out_is_closed_with_a_cure(stage, program, cure):
    refusal = json.dumps({"id": 1, "error": {"code": -32000, "message": "Authentication required"}})
    (script := stage.folder / "agent.sh").write_text(f"read line; echo '{refusal}'")
    stage.timon.backends.add("other", acp=f"{program} {script}")
    id = stage.add(type="chore", backend="other")

    (why,) = stage.run().left

    assert (why.kind, stage.task(id).failures) == ("backend", 0)
    assert cure in why.hint
