"""Records what two ACP agents say, for `tests/core/backends`. Name it to pytest to run it."""

import json

import pytest

from tests.agent_clis.record import CASES, _talk
from tests.kit.dialogues import ACP_AGENTS, RECORDED
from tests.kit.model import Say, Shell


@pytest.mark.usefixtures("known_context")
@pytest.mark.parametrize("agent", ACP_AGENTS)
def test_record(agent, model, tmp_path):
    def record(name, steps, resume=None):
        model.script = lambda ask: steps if ask.tools else []
        lines = _talk(ACP_AGENTS[agent], tmp_path / "work", resume, confined=False)
        text = "\n".join([*(each for each in lines if "available_commands" not in each), ""])
        (RECORDED / "acp").mkdir(exist_ok=True)
        (RECORDED / f"acp/{agent}-{name}.jsonl").write_text(text.replace(str(tmp_path), "/tmp"))
        return next(
            (each for each in map(json.loads, lines) if "result" in each and each["id"] == 2), None
        )

    session = record("tools", CASES["tools"])["result"]["sessionId"]
    assert record("resumed", [*CASES["tools"][:3], Shell("echo again"), Say("Again.")], session)
    assert record("err-401", CASES["err-401"])
    assert not record("session-unknown", [], session[:-6] + "000000")
