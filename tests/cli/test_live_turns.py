"""What the terminal shows of a turn that is under way."""

import re

from tests.kit.billing import HEARING, call_of, cast_live


def start(stage, script):
    cast_live(stage, "acme.coder", f"{script}await never")
    id = stage.add()
    stage.tick_until(lambda: stage.signalled("live-began"))
    return id


def with_cost(id):
    return ["usage"], ["report"], ["budget", "chain", "get", id], ["mission", "summarize", 1]


def test_running_cost_shows_and_is_marked_as_an_estimate_everywhere(cli, stage):
    id = start(stage, call_of("gpt-4o", read=1_000_000, written=100_000))
    stage.tick_until(lambda: stage.timon.budgets.usage().total.cost_usd)

    assert "So far: $3.50 (estimated)" in cli.text("status")
    assert "$3.50 (estimated)" in cli.text("board", "column", "--status", "IN_PROGRESS")
    for words in with_cost(id):
        text = cli.text(*words)
        assert "$3.50 (estimated)" in text, words
        assert "at list prices" in text, words


def test_model_with_no_price_is_named_and_shown_in_tokens(cli, stage):
    id = start(stage, call_of("gpt-4o", read=5000, written=40))
    stage.tick_until(lambda: stage.timon.budgets.usage().total.cost_usd)
    # Claude Code prices every model itself in the end, so this is what another CLI would book.
    stage.query("UPDATE spend SET cost_usd = NULL, estimated = 0, unpriced = 'homegrown'")

    assert "So far: 5,040 tokens (unpriced)" in cli.text("status")
    for words in with_cost(id):
        text = cli.text(*words)
        assert re.search(r"  unpriced\b", text), words
        assert "No price is known for homegrown." in text, words


def test_steer_says_when_it_arrives_and_stays_with_the_task(cli, stage):
    id = start(stage, HEARING)
    assert cli.text("task", "steers", id) == "Nobody has steered this chain.\n"

    said = cli.text("task", "steer", id, "--message", "Keep the old name.")

    assert said == f"acme.coder, at work on #{id}, gets the message at its next model call.\n"
    stage.tick_until(lambda: re.search(r"\[said\] .*old name", cli.text("task", "log", id), re.S))
    assert re.search(r"Steers\n  \w+ .*\n    Keep the old name.\n", cli.text("task", "get", id))


def test_steer_of_a_waiting_task_is_for_the_next_turn_and_a_landed_one_takes_none(cli, stage):
    id = stage.add()

    assert "The next agent to take a turn" in cli.text("task", "steer", id, "--message", "Be brief")
    assert cli("task", "steers", id).err == ""
    stage.run()

    _, out, err = cli("task", "steers", id)
    assert "Be brief" in out
    assert "no further message" in err


def test_agent_reads_a_task_though_steers_are_for_people(cli, stage, monkeypatch):
    id, _ = stage.agent_at_work()
    monkeypatch.setenv("TIMON_TOKEN", (stage.folder / "token").read_text().strip())

    assert cli("task", "steers", id).code != 0
    assert "Orchestrate" in cli.text("task", "get", id)
