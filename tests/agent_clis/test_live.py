"""Caps and messages in the middle of a turn, with the agents confined as they are by default."""

import threading

import pytest

from tests.kit.clock import wait_for
from tests.kit.model import TOKENS_IN, TOKENS_OUT, Fail, Helper, Say, Shell

pytestmark = [pytest.mark.needs("bwrap"), pytest.mark.usefixtures("confined")]

CALL = TOKENS_IN + TOKENS_OUT


def booked(board):
    total = board.timon.budgets.usage().total
    return total.input_tokens, total.output_tokens


def served(model):
    return model.served * TOKENS_IN, model.served * TOKENS_OUT


def thirty_calls(ask):
    return [*(Shell(f"echo {n} >> calls.txt") for n in range(29)), ask.close()]


def test_cap_stops_a_turn_with_no_engine_and_the_session_goes_on(cli, board, model, repo):
    may_answer = threading.Event()

    def has_ended():
        return [*board.home.glob(f"runs/{id}/*/exit")]

    def script(ask):
        may_answer.wait(200)
        if model.served == 5 and not has_ended():  # A real model is slower than an interrupt.
            return wait_for(has_ended, 200) and [Fail(500, {}, {})] * 30
        return thirty_calls(ask)

    model.script = script
    board.timon.agents.update("acme.reviewer", backend="acme.reviewer")
    id = board.add()
    board.timon.budgets.chain_set(id, tokens=4 * CALL + 1)
    board.tick_until(lambda: model.asks)

    may_answer.set()
    wait_for(has_ended, 200)

    assert len(model.asks) in (5, 6)
    assert booked(board) == served(model) == (500, 100)
    (why,) = board.run().left
    assert (why.kind, board.task(id).failures) == ("budget", 0)

    board.timon.budgets.chain_set(id, tokens="none")
    (landed,) = board.run().landed

    assert (landed.failures, booked(board)) == (0, served(model))
    assert model.served <= 32  # It has begun nothing again.
    assert repo.read("calls.txt").startswith("0\n1\n2\n3\n")


def test_turn_that_times_out_is_booked_with_its_helper(cli, board, model):
    """Its keeper's clock is stopped until the last command runs."""
    steps = [Shell("true"), Helper("Look around."), Shell(f"touch {board.folder}/hangs; sleep 600")]
    model.script = lambda ask: steps if ask.id else [Shell("true")]
    board.timon.config.set("turn_timeout_ms", 3000)
    board.timon.config.set("retry_delay_ms", 600_000)
    id = board.add(type="chore")

    def hangs():
        for folder in board.home.glob(f"runs/{id}/[0-9]*"):
            (folder / "excused").touch()
        return board.signalled("hangs") and model.served == 5

    board.tick_until(hangs)
    board.run(max_wait=0)

    assert "ran past its time limit" in board.timon.missions.list().items[0].error
    assert booked(board) == served(model) == (500, 100)


def test_steer_reaches_the_running_turn_and_the_reviewer(cli, board, model):
    wait = f"touch {board.folder}/works; until [ -e {board.folder}/go ]; do sleep 0.05; done"

    def script(ask):
        if ask.type == "review":
            return [ask.close(verdict="approved")]
        if "Use tabs" not in ask.text:
            return [ask.write("new.txt", "new\n"), Shell(wait), *[Shell("true")] * 30]
        return [] if "Scripted." in ask.text else [ask.close()] * 30

    model.script = script
    id = board.add()
    board.tick_until(lambda: board.signalled("works"))

    steered = board.timon.tasks.steer(id, message="/clear is no command. Use tabs, not spaces.")
    board.signal("go")
    (landed,) = board.run().landed

    assert (steered.reaches, steered.agent) == ("next_call", "acme.coder")
    assert "Use tabs, not spaces." in model.heard(id)
    assert "Use tabs, not spaces." in model.heard(board.steps(id)[0].id)
    assert [each.turns for each in board.timon.missions.list().items] == [1, 1]
    said = [each.text for each in board.timon.tasks.log(landed.id).items if each.kind == "said"]
    assert said == ["/clear is no command. Use tabs, not spaces."]


@pytest.mark.parametrize("cli", ["claude", "codex"], indirect=True)
def test_steer_during_the_call_that_approves_is_weighed_first(cli, board, model):
    def script(ask):
        if "Hold it." in ask.text:
            return [ask.close(verdict="changes_requested", comment="Held.")] * 2
        board.timon.tasks.steer(id, message="Hold it.")
        wait_for(lambda: not [*board.home.glob("runs/*/*/rung")])
        return [ask.close(verdict="approved")]

    model.script = script
    board.timon.agents.update("acme.coder", backend="acme.coder")
    id = board.add()
    board.timon.budgets.chain_set(id, turns=2)

    assert not board.run().landed

    assert board.steps(id)[0].verdict == "changes_requested"
    assert booked(board) == served(model)


@pytest.mark.parametrize("cli", ["copilot"], indirect=True)
def test_turns_that_share_a_day_each_stop_within_a_call_of_its_estimated_cost(
    cli, used_before, board, model
):
    both = threading.Barrier(2, timeout=200)

    def script(ask):
        if f"call_{ask.id}_" not in ask.text:
            both.wait()
        return thirty_calls(ask)

    model.script = script
    board.timon.config.set("max_running", 2)
    board.timon.budgets.day_set(project="acme", cost_usd="1.2")
    model.tokens_in = 40_000  # Twelve cents a call, and a little for the answer.
    ids = [board.add(type="chore", model="claude-sonnet-4.5") for _ in range(2)]

    left = board.run(max_wait=0).left

    assert [(why.kind, board.task(id).failures) for why, id in zip(left, ids, strict=True)] == [
        ("budget", 0)
    ] * 2
    assert 10 <= model.served <= 12
    total = board.timon.budgets.usage().total
    assert (total.cost_usd, total.cost_estimated) == (pytest.approx(model.served * 0.1203), True)
    assert "(estimated)" in left[0].reason


@pytest.mark.parametrize("cli", ["claude"], indirect=True)
def test_claude_reads_agents_md_beside_claude_md(cli, board, model, repo):
    repo.commit({"AGENTS.md": "Rule of the agents.", "CLAUDE.md": "Rule of Claude."})
    model.script = lambda ask: [ask.close()]
    id = board.add()

    board.run()

    assert [model.heard(id).count(f"Rule of {whom}.") for whom in ("the agents", "Claude")] == [
        1,
        1,
    ]


@pytest.mark.parametrize("cli", ["claude"], indirect=True)
def test_conversation_goes_on_after_a_cap_and_after_an_overflow(cli, board, model):
    missions = board.timon.missions
    model.script = lambda ask: [*[Shell("true")] * 5, Say("The word is plum.")]
    board.timon.budgets.day_set(project="acme", tokens=2 * CALL)
    id = missions.spawn("acme.coder", prompt="Find the word.").id

    board.run(max_wait=0)

    assert model.served == 2
    assert "used up" in missions.get(id).waiting
    board.timon.budgets.day_set(project="acme", tokens="none")
    board.run()
    assert (missions.wait(id).answer, model.served) == ("The word is plum.", 6)

    too_long = Fail(400, {"type": "invalid_request_error", "message": "prompt is too long"}, {})
    model.script = lambda ask: [too_long] * 9 if "call_0_" in ask.text else [Say("Still plum.")]
    missions.send(id, message="Again?")
    board.run()

    assert missions.wait(id).answer == "Still plum."
    assert "The word is plum." in model.asks[-1].text
