"""The dialogues on what the real CLIs said against a mock. `agent_clis/record.py` records it."""

import json
import time
from datetime import datetime
from pathlib import Path

import pytest

from tests.kit.dialogues import NOW, Desk, recording, replay
from timon_core.backends import driver_for
from timon_core.rules.missions.live_turns import Allowance
from timon_core.rules.missions.turns import Spend
from timon_core.rules.team.agents import BUILT_IN_BACKENDS, Backend


def ending(case):
    recorded_at = json.loads(recording(case)[0]).get("recorded_at")
    return replay(case, now=datetime.fromisoformat(recorded_at) if recorded_at else NOW).ending()


def on_all(name):
    return " ".join(f"{cli}/{name}" for cli in BUILT_IN_BACKENDS)


KINDS = {
    "signed_out": f"{on_all('err-401')} claude/err-noauth copilot/err-noauth codex/err-noauth",
    "no_credit": f"{on_all('err-402')} claude/err-credit codex/err-credit",
    "usage_limit": f"{on_all('err-limit')} claude/err-429 claude/err-limit-oauth claude/err-spend",
    "unavailable": f"{on_all('err-500')} claude/err-529",
    "session_lost": f"{on_all('session-unknown')} {on_all('err-overflow')}",
    "finished": "opencode/recovered",
}


@pytest.mark.parametrize(
    ("case", "kind"), [(case, kind) for kind, cases in KINDS.items() for case in cases.split()]
)
def test_ending_is_classified(case, kind):
    assert ending(case).kind == kind


@pytest.mark.parametrize(
    ("error", "kind"),
    [
        ({"message": "You hit your spend cap set in your workspace."}, "usage_limit"),
        ({"message": "rate limit exceeded: slow down"}, "usage_limit"),
        ({"message": "Your token could not be refreshed. Please sign in again."}, "signed_out"),
        ({"message": "No.", "codexErrorInfo": "projectSpendLimitExceeded"}, "usage_limit"),
        ({"message": "No.", "codexErrorInfo": "contextWindowExceeded"}, "session_lost"),
        ({"message": "No.", "codexErrorInfo": "badRequest"}, "crashed"),
    ],
)
def test_codex_failure_is_told_by_its_sentence_or_its_code(error, kind):
    *lines, last = recording("codex/err-500")
    (completed := json.loads(last))["params"]["turn"]["error"] = error

    assert replay("codex/err-500", [*lines, json.dumps(completed)]).ending().kind == kind


@pytest.mark.parametrize(
    "case", ["claude/err-limit-oauth", "codex/err-limit", "opencode/err-limit"]
)
def test_limit_says_when_it_resets(case, monkeypatch):
    with monkeypatch.context() as zone:
        zone.setenv("TZ", "UTC")
        time.tzset()
        found = ending(case).retry_after
    time.tzset()

    assert found == pytest.approx(7200, abs=130)


@pytest.mark.parametrize(
    ("cli", "spend"),
    [
        ("claude", Spend(400, 80, 0.0032)),
        ("copilot", Spend(400, 80, unpriced="mock-model")),
        ("codex", Spend(400, 80, unpriced="mock-model")),
        ("opencode", Spend(400, 80, 0.0024)),
    ],
)
def test_finished_turn_gives_its_answer_its_use_and_a_log(cli, spend):
    desk = replay(f"{cli}/tools")
    done, log = desk.ending(), desk.log()

    assert (done.kind, done.answer, done.spend) == ("finished", "All done.", spend)
    assert done.session_id
    assert [entry.kind for entry in log[-3:]] == ["tool", "result", "text"]
    assert "ls nope" in log[-3].text
    assert "No such file" in log[-2].text
    assert desk.shown[-2:] == ["All done.", ""]
    assert {each.input_tokens for each in desk.booked} == {100, 200, 300, 400}
    assert any("mock-model" in each.text for each in log) == bool(spend.unpriced)


@pytest.mark.parametrize("cli", BUILT_IN_BACKENDS)
def test_calls_of_a_helper_are_booked_and_its_words_are_not_the_answer(cli):
    done = ending(f"{cli}/helper")

    assert (done.answer, done.spend.input_tokens, done.spend.output_tokens) == (
        "All done.",
        500,
        100,
    )


@pytest.mark.parametrize("cli", ["codex", "copilot"])
def test_tokens_of_a_known_model_get_an_estimated_price(cli):
    lines = [line.replace("mock-model", "gpt-4o") for line in recording(f"{cli}/tools")]

    spend = replay(f"{cli}/tools", lines).ending().spend

    assert spend == Spend(400, 80, 400 * 2.5e-6 + 80 * 10e-6, estimated=True)


@pytest.mark.parametrize("cli", BUILT_IN_BACKENDS)
def test_turn_is_interrupted_at_the_call_that_reaches_its_allowance(cli):
    desk = Desk(Backend(name=cli), allowance=Allowance(tokens=200))
    desk.dialogue.begin()
    for line in recording(f"{cli}/tools"):
        if not desk.dialogue.halted:
            desk.dialogue.hear(json.loads(line))
    desk.dialogue.close()

    assert (desk.ending().kind, desk.ending().spend.output_tokens) == ("capped", 40)
    assert any(word in json.dumps(desk.sent[-2:]) for word in ("interrupt", "abort"))


@pytest.mark.parametrize("cli", BUILT_IN_BACKENDS)
def test_turn_that_is_cut_off_keeps_its_session_and_its_use_even_with_exit_0(cli):
    lines = recording(f"{cli}/tools")
    third_call = next(number for number, line in enumerate(lines) if "ls nope" in line)

    cut = replay(f"{cli}/tools", [*lines[:third_call], lines[third_call][:40]]).ending(0, "Oops.")

    assert cut.error.endswith("stopped without answering (exit code 0): Oops.")
    assert (cut.kind, bool(cut.session_id)) == ("crashed", True)
    assert cut.spend.output_tokens >= 40


def test_claudes_spend_limit_says_when_it_ends():
    when = "usage limits. You will regain access on 2026-12-26 at 00:00 UTC."
    lines = [line.replace("usage limits.", when) for line in recording("claude/err-spend")]

    assert replay("claude/err-spend", lines).ending().retry_after == 7 * 3600 + 47 * 60 + 53


def test_claude_reports_its_quota():
    gauges = ending("claude/rate-limit-event").quota

    assert [(g.name, g.used_percent) for g in gauges] == [("five_hour", 40), ("seven_day", 10)]


@pytest.mark.parametrize("cli", ["claude", "copilot", "opencode"])
def test_refused_commands_are_listed(cli):
    assert ending(f"{cli}/tools").refused == ("sudo ls",)


@pytest.mark.parametrize("cli", BUILT_IN_BACKENDS)
def test_log_that_the_first_release_stored_is_read(cli):
    lines = (Path(__file__).parent / f"old_logs/{cli}.jsonl").read_text().splitlines()

    log = [entry for line in lines for entry in driver_for(Backend(name=cli)).entries(line)]

    assert [entry.kind for entry in log].count("tool") == 6
    assert ("ls nope" in log[-3].text, "No such file" in log[-2].text) == (True, True)
    assert log[-1].text == "All done."
