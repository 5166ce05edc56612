import time
from datetime import timedelta

import pytest

from tests.kit.model import Fail, Say, Shell

pytestmark = pytest.mark.usefixtures("over_http")

SIGNED_OUT = Fail(401, {"type": "authentication_error", "message": "Bad key"}, {})


def usage_limit():
    reset = int(time.time()) + 7200
    error = {"type": "usage_limit_reached", "message": "The usage limit has been reached"}
    return Fail(429, {**error, "resets_at": reset}, {"retry-after": "7200"})


def backend(board, name):
    return next(each for each in board.timon.backends.list().items if each.name == name)


def test_usage_limit_hands_the_work_to_another_cli(cli, board, model, repo, clock):
    fallback, its_path = (
        ("codex", "/v1/responses") if cli == "claude" else ("claude", "/v1/messages")
    )

    def script(ask):
        if ask.path != its_path:
            return [ask.write("first.txt", "first half\n"), usage_limit()]
        if ask.type == "review":
            return [ask.close(verdict="approved")]
        return [Shell("true"), Shell("cat first.txt > second.txt"), ask.close()]

    model.script = script
    board.configure(fallback_backend=fallback)
    id = board.add()

    (landed,) = board.run(max_wait=0).landed

    assert (landed.id, landed.failures) == (id, 0)
    assert repo.read("second.txt") == "first half\n"
    assert f"It was cut short on {cli}" in model.heard(id)
    assert [m.backend for m in board.timon.missions.list().items] == [cli, fallback, fallback]
    assert backend(board, cli).closed_for == "usage_limit"
    assert backend(board, cli).closed_until > clock() + timedelta(minutes=10)


def test_agent_that_talks_of_a_limit_closes_nothing(cli, board, model):
    talk = 'echo \'{"type":"session.error"} 429 quota exceeded\''
    model.script = lambda ask: [Shell(talk), ask.close(), Say("429: You've hit your usage limit")]
    id = board.add(type="chore")

    board.run()

    assert board.task(id).status == "DONE"
    assert backend(board, cli).closed_until is None


@pytest.mark.usefixtures("used_before")
def test_signed_out_cli_gives_one_notice_and_burns_no_retries(cli, board, model):
    model.script = lambda ask: [SIGNED_OUT]
    board.timon.config.set("max_running", 2)
    ids = [board.add(type="chore") for _ in range(3)]

    summary = board.run()

    (notice,) = board.events("backend.closed")
    assert " login`" in notice.message
    assert [(why.kind, why.needs_person) for why in summary.left] == [("backend", True)] * 3
    assert [board.task(id).failures for id in ids] == [0, 0, 0]


@pytest.mark.parametrize("cli", ["copilot"], indirect=True)
def test_cli_that_hangs_after_its_limit_is_stopped(cli, board, model, copilot_account, clock, home):
    error = {"code": "user_weekly_rate_limited", "message": "Weekly limit"}
    model.script = lambda ask: [Fail(429, error, {"retry-after": "7200"})]
    id = board.add(type="chore", model="claude-sonnet-5")

    (why,) = board.run(max_wait=0).left

    assert why.kind == "quota"
    assert timedelta(minutes=110) < why.until - clock() <= timedelta(hours=2)
    assert board.task(id).failures == 0
    token = copilot_account.token.encode()
    assert not [file for file in home.rglob("*") if file.is_file() and token in file.read_bytes()]
