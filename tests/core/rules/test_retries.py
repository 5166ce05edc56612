import pytest

from timon_core import Forbidden
from timon_core.rules.board.retries import after_failure, after_turn, check_agent_restart
from timon_core.rules.missions.turns import Ending


def test_one_run_and_three_retries():
    assert [after_failure(count) for count in (1, 2, 3, 4)] == ["retry", "retry", "retry", "block"]


@pytest.mark.parametrize(
    ("kind", "facts", "follows"),
    [
        ("crashed", {"closed": True}, "complete"),
        ("finished", {}, "remind"),
        ("finished", {"reminders": 1}, "fail"),
        ("finished", {"closed": True, "more_to_hear": True}, "hear"),
        ("crashed", {}, "fail"),
        ("usage_limit", {}, "defer"),
        ("usage_limit", {"earlier": ["deferred"] * 50}, "fail"),
        ("crashed", {"backend_closed": True, "earlier": ["excused"] * 2}, "excuse"),
        ("crashed", {"backend_closed": True, "earlier": ["excused"] * 3}, "fail"),
    ],
)
def test_what_follows_a_turn(kind, facts, follows):
    usual = {"closed": False, "reminders": 0, "backend_closed": False, "earlier": []}

    assert after_turn(Ending(kind), **usual | facts) == follows


@pytest.mark.parametrize(
    ("facts", "refusal"),
    [
        ({"failures": 4, "changed": False}, "as it is"),
        ({"failures": 6}, "too often"),
        ({"restarts": 3}, "too often"),
        ({"blocked_by_person": True}, "by a person"),
    ],
)
def test_when_an_agent_may_not_restart(facts, refusal):
    allowed = {"failures": 5, "restarts": 2, "changed": True, "blocked_by_person": False}
    check_agent_restart(1, **allowed)

    with pytest.raises(Forbidden, match=refusal):
        check_agent_restart(1, **allowed | facts)
