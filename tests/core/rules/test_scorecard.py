import pytest

from timon_core.records import Figure
from timon_core.rules.board.scorecard import Coder, Result, duration, ending_of, percent, scorecard

OPUS = Coder("claude", "opus", "acme.coder")
CLEAN = Result(OPUS, "landed", 1, 1, False, seconds=60, cost_usd=1.0, cost_estimated=False)


def total(*changes):
    return scorecard([CLEAN._replace(**each) for each in changes], None).total


@pytest.mark.parametrize(
    "setback", [{"rounds": 2}, {"tries": 2}, {"handed_over": True}, {"ending": "not_landed"}]
)
def test_first_try_is_a_landing_with_no_repair_retry_or_other_coder(setback):
    assert total({}, setback).first_try == Figure(0.5, 2)


def test_other_figures_are_for_landed_tasks_and_a_reverted_one_has_landed():
    failed = {"ending": "not_landed", "rounds": 3, "seconds": 9, "cost_usd": 50}

    score = total({}, {"seconds": 9000}, {"ending": "reverted", "rounds": 4, "cost_usd": 4}, failed)

    assert (score.tasks, score.landed) == (4, 3)
    assert (score.rounds, score.cost_usd) == (Figure(2, 3), Figure(2, 3))
    assert (score.reverted, score.seconds) == (Figure(0.333333, 3), Figure(60, 3))


def test_unknown_cost_is_left_out_and_is_never_zero():
    assert total({}, {"cost_usd": None}).cost_usd == Figure(1, 1)
    assert total({"cost_usd": None}).cost_usd == Figure(None, 0)


@pytest.mark.parametrize(("verified", "dropped"), [(False, False), (True, True)])
def test_unverified_and_dropped_landings_are_in_no_figure(verified, dropped):
    ending = ending_of(verified=verified, dropped=dropped, reverted=False)

    card = scorecard([CLEAN._replace(ending=ending)], None)

    assert (card.left_out, card.total.tasks, card.backends) == (1, 0, ())


def test_groups_have_the_most_tasks_first():
    own_choice = CLEAN._replace(coder=Coder("codex", None, "acme.coder"))

    card = scorecard([CLEAN, own_choice, own_choice], None)

    assert [
        [(s.name, s.tasks) for s in by] for by in (card.backends, card.models, card.agents)
    ] == [
        [("codex", 2), ("claude", 1)],
        [("codex", 2), ("claude:opus", 1)],
        [("acme.coder", 3)],
    ]


def test_rounding_never_makes_some_look_like_none_or_all():
    assert [*map(percent, (0, 0.001, 0.5, 0.999, 1))] == ["0%", "<1%", "50%", ">99%", "100%"]
    assert [*map(duration, (5, 90, 5400, 129600))] == ["5 s", "1.5 min", "1.5 h", "1.5 d"]
