import pytest

from timon_core.rules.board.budgets import Cap, allowance
from timon_core.rules.board.prices import Call, spend_of_call
from timon_core.rules.missions.turns import Spend


def cap(measure, used, limit):
    return Cap(measure=measure, limit=limit, source="own", used=used, partial=False, reached=False)


@pytest.mark.parametrize(
    ("caps", "has_room"),
    [
        ([cap("tokens", 999, 1000), cap("cost_usd", 4.99, 5)], True),
        ([cap("tokens", 1000, 1000), cap("tokens", 1000, 9000)], False),
        ([cap("cost_usd", 0.3, 0.3)], False),
        ([cap("cost_usd", None, 5), cap("tokens", 10**9, None)], True),
        ([cap("turns", 100, 100)], True),
    ],
)
def test_turn_has_room_until_a_cap_on_cost_or_tokens_is_reached(caps, has_room):
    own = Spend(100, 20, 0.1 + 0.2)

    assert allowance(caps, own).has_room(own) is has_room


def test_allowance_holds_later_calls_with_no_word_from_the_ledger():
    given = allowance([cap("tokens", 700, 1000)], Spend(100, 20))

    assert [given.has_room(Spend(read, 20)) for read in (399, 400)] == [True, False]


@pytest.mark.parametrize(
    ("call", "cost", "estimated", "unpriced"),
    [
        ({"model": "claude-sonnet-4.5"}, 0.3 + 0.015, True, None),
        ({"model": "openrouter/anthropic/claude-sonnet-4-5"}, 0.3 + 0.015, True, None),
        ({"model": "claude-sonnet-4-5", "cache_read": 90_000}, 0.03 + 0.027 + 0.015, True, None),
        ({"model": "claude-sonnet-4-5", "cost_usd": 0.25}, 0.25, False, None),
        ({"model": "home-made"}, None, False, "home-made"),
        ({"model": None}, None, False, "unnamed"),
    ],
)
def test_call_has_its_own_cost_or_a_list_price_or_says_that_it_has_none(
    call, cost, estimated, unpriced
):
    spend = spend_of_call(Call(read=100_000, written=1000, **call))

    assert spend == Spend(100_000, 1000, pytest.approx(cost), estimated, unpriced)
