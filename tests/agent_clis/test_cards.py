import contextlib
import json
import os
import re
import time

import pytest

from tests.kit.clock import wait_for
from tests.kit.model import Form, Say, Shell, Tool
from tests.kit.server import timon_serve

ON_CLAUDE = pytest.mark.parametrize("cli", ["claude"], indirect=True)
# TESTS_FORM_WAIT=610 shows that each CLI stays for ten minutes.
WAIT = int(os.environ.get("TESTS_FORM_WAIT", 0))


def talk(board, **fields):
    board.timon.agents.create("acme.main", project="acme", role="orchestrator")
    return board.timon.missions.spawn("acme.main", prompt="Hello", **fields).id


def next_card(board):
    timon = board.timon
    return wait_for(lambda: timon.engine.tick() or timon.cards.list(waiting=True).items, 240)[0]


@contextlib.contextmanager
def served(board):
    """Once its engine runs: a tick from here would else start the agent, and over stdio."""
    with timon_serve(board.home) as server:
        wait_for(lambda: board.timon.queue.status().engine_running)
        yield server


@pytest.mark.timeout(WAIT + 400)
@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_agent_stays_in_its_call_until_the_user_answers(cli, board, model, transport):
    model.script = lambda ask: [Form("question", {"questions": [{"question": "Its name?"}]})]
    if WAIT:
        board.timon.config.set("silence_timeout_ms", WAIT * 500)
        board.timon.config.set("turn_timeout_ms", WAIT * 500)
    with served(board) if transport == "http" else contextlib.nullcontext():
        id = talk(board)
        card = next_card(board)
        time.sleep(WAIT)
        board.timon.cards.answer(card.id, "reply", data={"answers": [{"text": "Quetzal"}]})
        board.run()

    mission = board.timon.missions.get(id)
    assert (mission.outcome, mission.turns) == ("completed", 1)
    assert "Quetzal" in model.asks[-1].text
    assert "ask_series_plan" in model.asks[0].text
    assert not [tool for tool in model.asks[0].tools if "approve" in tool]


def test_answer_reaches_the_agent_after_a_restart_of_engine_and_server(cli, board, model, home):
    model.script = lambda ask: [Form("question", {"questions": [{"question": "Its name?"}]})]
    with served(board) as server:
        id = talk(board)
        card = next_card(board)
    with timon_serve(home, server.url.removeprefix("http://")):
        server.connect().cards.answer(card.id, "reply", data={"answers": [{"text": "Quetzal"}]})
        ended = server.connect().missions.wait(id)

    assert ended.mission.outcome == "completed"
    assert "Quetzal" in model.asks[-1].text


@ON_CLAUDE
def test_permission_prompt_is_a_card(cli, board, model, tmp_path):
    log = tmp_path / "ran"
    (tmp_path / "path/make").write_text(f'#!/bin/sh\necho "$*" >> {log}\n')
    (tmp_path / "path/make").chmod(0o755)
    propose = Tool("terminal_propose", {"command": "make third"})
    steps = [Shell("make first"), Shell("make second"), propose, Say("Over to you.")]
    model.script = lambda ask: (
        [*steps[:3], Shell("make third")] if "Run it now" in ask.text else steps
    )
    id = talk(board)

    for command, choice in ("make first", "allow"), ("make second", "deny"):
        card = next_card(board)
        assert (card.kind, card.body["command"]) == ("permission", command)
        board.timon.cards.answer(card.id, choice)
    board.run()
    board.timon.cards.answer(next_card(board).id, "allow")
    board.run()

    assert log.read_text() == "first\nthird\n"
    assert "does not allow it" in model.asks[-1].text
    assert board.timon.missions.get(id).outcome == "completed"


@ON_CLAUDE
def test_plan_with_two_groups_lands_and_returns_as_one_batch(cli, board, model):
    parts = [
        {"title": "Easy", "group": "simple", "description": "# Goal\n\nIt's `easy`.\n- $HOME"},
        {"title": "Hard", "group": "complex", "after": ["Easy"]},
    ]

    def script(ask):
        if ask.type == "code":
            return [ask.write(f"{ask.title}.txt", "Done\n"), ask.close()]
        if ask.type == "review":
            return [ask.close(verdict="approved")]
        given = re.search(r'"commands":(\[.*?"\])', ask.text)
        commands = json.loads(given[1]) if given else []
        return [Form("kanban_plan", {"title": "Version 2", "parts": parts}), *map(Shell, commands)]

    model.script = script
    id = talk(board)
    groups = [
        {"name": "simple", "models": ["coder=claude:haiku"]},
        {"name": "complex", "models": ["coder=claude:sonnet"]},
    ]
    board.timon.cards.answer(next_card(board).id, "full", data={"groups": groups})
    missions, cards = board.timon.missions, board.timon.cards
    tick = board.timon.engine.tick
    wait_for(lambda: tick() or missions.get(id).outcome or cards.list(waiting=True).items, 300)
    assert cards.list(waiting=True).items == ()
    board.run()

    easy, hard = board.task(1), board.task(2)
    assert easy.description == parts[0]["description"]
    assert board.repo.holds(easy.merged_sha)
    assert hard.merged_sha == board.repo.tip()
    coded_on = {(ask.title, ask.model.split("-")[1]) for ask in model.asks if ask.type == "code"}
    assert coded_on == {("Easy", "haiku"), ("Hard", "sonnet")}
    assert missions.get(id).turns == 2
    (woken_by,) = (r for r in missions.transcript(id).items if r.turn == 2 and r.speaker == "timon")
    assert all(task.merged_sha[:7] in woken_by.text for task in (easy, hard))
