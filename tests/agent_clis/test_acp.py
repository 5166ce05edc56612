"""Copilot and opencode as ACP agents, confined as they are by default."""

import os
import subprocess
import sys

import pytest

from tests.kit.clock import wait_for
from tests.kit.model import TOKENS_IN, TOKENS_OUT, Shell

pytestmark = [pytest.mark.needs("bwrap"), pytest.mark.usefixtures("confined", "known_context")]


def use(board, command):
    board.timon.backends.add("mine", acp=command)
    board.timon.config.set("default_backend", "mine")


@pytest.mark.parametrize("command", ["copilot --acp", "opencode acp"])
def test_task_lands_through_a_refusal_a_killed_engine_and_a_steer(command, board, model, repo):
    wait = f"touch {board.folder}/works; until [ -e {board.folder}/go ]; do sleep 0.05; done"
    hang = f"touch {board.folder}/hangs; sleep 300"

    def script(ask):
        if ask.type == "review":
            return [ask.close(verdict="approved")]
        work = [ask.write("new.txt", "new\n"), Shell("sudo ls"), Shell(wait), Shell(hang)]
        return [*work, ask.close()] if ask.id else []

    model.script = script
    use(board, command)
    id = board.add()
    run = [sys.executable, "-P", "-m", "timon_cli", "run"]
    with subprocess.Popen(run, env={**os.environ, "TIMON_HOME": str(board.home)}) as engine:
        try:
            wait_for(lambda: board.signalled("works") or engine.poll() is not None, 200)
        finally:
            engine.kill()
    board.signal("go")
    wait_for(lambda: board.signalled("hangs"))

    steered = board.timon.tasks.steer(id, message="Use tabs, not spaces.")
    (landed,) = board.run().landed

    assert (engine.returncode, steered.reaches) == (-9, "after_interrupt")
    assert (landed.failures, repo.read("new.txt")) == (0, "new\n")
    assert "Use tabs, not spaces." in model.heard(id)
    missions = board.timon.missions.list().items
    assert sorted((each.turns, each.refused) for each in missions) == [(1, ()), (1, ("sudo ls",))]
    total = board.timon.budgets.usage().total
    if command.startswith("copilot"):
        assert total.input_tokens == model.served * TOKENS_IN
        assert total.output_tokens == model.served * TOKENS_OUT
    else:  # It leaves out the calls for a session's title, and the one that was cancelled.
        calls = sum(bool(ask.tools) for ask in model.asks) - 1
        assert total.cost_estimated
        assert total.cost_usd == pytest.approx(calls * (3 * TOKENS_IN + 15 * TOKENS_OUT) / 1e6)
