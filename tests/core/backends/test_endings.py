"""The drivers on output recorded from the real CLIs against a mock, without its idle fields."""

import json
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from timon_core.backends import driver_for
from timon_core.backends.driver import Output
from timon_core.rules.missions.turns import Spend
from timon_core.rules.team.agents import BUILT_IN_BACKENDS, Backend

RECORDED = Path(__file__).parent / "recorded"
NOW = datetime(2026, 12, 25, 16, 12, 7, tzinfo=UTC)


def recorded(case, suffix):
    path = RECORDED / f"{case}.{suffix}"
    return path.read_text() if path.exists() else ""


def ending(case, code=1, lines=None):
    output = Output(
        exit_code=code,
        lines=recorded(case, "jsonl").splitlines() if lines is None else lines,
        stderr_tail=recorded(case, "stderr"),
        folder=RECORDED,
        now=NOW,
    )
    return driver_for(Backend(name=case.partition("/")[0])).ending(output)


KINDS = {
    "signed_out": "claude/err-401 claude/err-noauth copilot/err-401 copilot/err-noauth "
    "copilot/account-403 codex/err-401 codex/err-noauth opencode/err-401",
    "no_credit": "claude/err-402 claude/err-credit copilot/err-402 codex/err-402 codex/err-credit "
    "opencode/err-402 opencode/err-credit",
    "usage_limit": "claude/err-429 claude/err-limit-oauth copilot/account-402 "
    "copilot/account-limit codex/err-429 codex/err-limit opencode/err-429",
    "unavailable": "claude/err-529 copilot/err-500 copilot/err-down codex/err-500 "
    "codex/err-down-bounded2 opencode/err-500 opencode/err-down",
    "session_lost": " ".join(f"{cli}/session-unknown" for cli in BUILT_IN_BACKENDS),
    "crashed": "copilot/account-badmodel",
}


@pytest.mark.parametrize(
    ("case", "kind"), [(case, kind) for kind, cases in KINDS.items() for case in cases.split()]
)
def test_failure_is_classified(case, kind):
    assert ending(case).kind == kind


@pytest.mark.parametrize(
    ("case", "seconds"),
    [("claude/err-limit-oauth", 7200), ("copilot/account-limit", 7200), ("codex/err-limit", 7193)],
)
def test_limit_says_when_it_resets(case, seconds, monkeypatch):
    with monkeypatch.context() as zone:
        zone.setenv("TZ", "UTC")
        time.tzset()
        found = ending(case).retry_after
    time.tzset()

    assert found == seconds


@pytest.mark.parametrize(
    ("cli", "spend"),
    [
        ("claude", Spend(700, 140, 0.0056)),
        ("copilot", Spend()),  # Its figures are in a file of their own.
        ("codex", Spend(700, 140)),
        ("opencode", Spend(700, 140, pytest.approx(0.0042))),
    ],
)
def test_finished_turn_gives_its_answer_its_use_and_a_log(cli, spend):
    done, driver = ending(f"{cli}/tools", 0), driver_for(Backend(name=cli))
    lines = recorded(f"{cli}/tools", "jsonl").splitlines()
    log = [entry for line in lines for entry in driver.entries(line)]

    assert (done.kind, done.answer, done.spend) == ("finished", "All done.", spend)
    assert done.session_id
    assert [entry.kind for entry in log[-3:]] == ["tool", "result", "text"]
    assert "ls nope" in log[-3].text
    assert "No such file" in log[-2].text


@pytest.mark.parametrize("cli", BUILT_IN_BACKENDS)
def test_turn_that_is_cut_off_stopped_without_answering_even_with_exit_0(cli):
    *lines, last = recorded(f"{cli}/tools", "jsonl").splitlines()

    cut = ending(f"{cli}/tools", 0, [*lines, last[:40]])

    assert cut.kind == "crashed"
    assert "stopped without answering (exit code 0)" in cut.error


def test_opencode_ending_on_a_rejected_request_is_no_answer():
    assert ending("opencode/perm-ask", 0).kind == "crashed"


def test_copilot_error_on_stderr_alone_is_reported():
    assert "to enable this model" in ending("copilot/account-badmodel").error


def test_claude_reports_its_quota():
    gauges = ending("claude/rate-limit-event", 0).quota

    assert [(g.name, g.used_percent) for g in gauges] == [("five_hour", 40), ("seven_day", 10)]


@pytest.mark.parametrize("case", ["claude/perm-default", "copilot/perm-none"])
def test_refused_commands_are_listed(case):
    assert any(command.startswith("touch ") for command in ending(case, 0).refused)


_VALUES = st.sampled_from([None, True, -1, 10**30, 0.5, "", "x", [], [None], [{}], {}, {"x": []}])


def _places(data):
    for key in data if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from _places(data[key])


@given(st.sampled_from(sorted(RECORDED.glob("*/*.jsonl"))), st.data())
def test_events_of_any_other_shape_break_nothing(path, data):
    events = [json.loads(line) for line in path.read_text().splitlines()]
    places = list(_places(events))
    for index in data.draw(st.lists(st.integers(0, len(places) - 1), min_size=1, max_size=30)):
        holder, key = places[index]
        holder[key] = data.draw(_VALUES)
    lines, driver = list(map(json.dumps, events)), driver_for(Backend(name=path.parent.name))

    assert ending(f"{path.parent.name}/{path.stem}", 1, lines).kind != "finished"
    assert all(isinstance(entry.text, str) for line in lines for entry in driver.entries(line))
