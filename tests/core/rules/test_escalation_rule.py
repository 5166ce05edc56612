import pytest

from timon_core.rules.access.escalation import Giver, Rights, refusals
from timon_core.rules.access.permissions import Caller

MAKE = "Bash(make:*)"
PRIVILEGED = [
    Rights(backend="codex"),
    Rights(mode="acceptEdits"),
    Rights(tools=[MAKE]),
    Rights(skills={"build": [MAKE]}),
    Rights(mcp_servers=["db"]),
]


def agent(role, mode="auto", tools=(MAKE,)):
    caller = Caller(kind="mission", name="scout", role=role, account_id=1)
    return Giver(caller, Rights(mode=mode, tools=tools))


@pytest.mark.parametrize("asked", PRIVILEGED)
def test_privileged_value_is_refused_to_a_member_unless_it_is_held(asked):
    (refusal,) = refusals(agent("member"), asked)

    assert "agents:privileged-config" in refusal.hint
    assert not any(refusals(agent("member"), asked, held=asked))
    assert not any(refusals(agent("admin"), asked))


def test_safe_values_need_no_permission():
    asked = Rights(backend="claude", mode="default", skills={"style": []})

    assert not any(refusals(agent("member"), asked))


@pytest.mark.parametrize("asked", [Rights(tools=[MAKE]), Rights(skills={"build": [MAKE]})])
def test_agent_gives_only_tools_that_it_may_run(asked):
    assert any(refusals(agent("admin", tools=()), asked))
    assert not any(refusals(agent("admin", "danger-full-access", tools=()), asked))


def test_targets_mode_needs_no_permission_but_is_still_not_above_ones_own():
    target = Rights(mode="acceptEdits")

    assert not any(refusals(agent("member"), target, target=target))
    assert any(refusals(agent("admin", "default"), target, target=target))
