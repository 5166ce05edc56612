import time
from datetime import datetime

import pytest

from timon_core import InvalidInput
from timon_core.rules.access.settings import Settings
from timon_core.rules.board.budget_amounts import read_cap
from timon_core.rules.board.budgets import Budget, caps_of, day_around, notice_key, wait_of
from timon_core.rules.board.usage import Used

MIDNIGHT = datetime.fromisoformat("2030-02-01T00:00+01:00")


def chain(own=None, **used):
    return Budget(chain_id=7, caps=caps_of("chain", own or {}, Settings(), Used(**used)))


def day(own=None, project="acme", resets_at=MIDNIGHT, **used):
    caps = caps_of("day", own or {}, Settings(), Used(**used))
    return Budget(project=project, resets_at=resets_at, caps=caps)


@pytest.mark.parametrize(
    ("used", "spent"),
    [
        ({"turns": 9, "input_tokens": 900, "output_tokens": 99, "cost_usd": 4.99}, False),
        ({"turns": 10}, True),
        ({"input_tokens": 900, "output_tokens": 100}, True),
        ({"cost_usd": 5.0}, True),
        ({"cost_usd": None, "input_tokens": None, "output_tokens": None}, False),
    ],
)
def test_any_one_cap_uses_up_the_budget(used, spent):
    assert chain({"turns": 10, "tokens": 1000, "cost_usd": 5}, **used).is_spent == spent


def test_own_cap_of_none_lifts_the_setting():
    assert chain(turns=100).is_spent
    assert not chain({"turns": "none"}, turns=10**6).is_spent


def test_defaults_leave_room_for_a_hard_chain_and_a_busy_day():
    turns = 3 * 2 * 4 * 2  # Rounds, of code and review, each tried four times with a reminder.

    assert not chain(turns=turns, input_tokens=turns * 8_000_000, cost_usd=turns * 4).is_spent
    assert not day(turns=500 * 6, input_tokens=None, output_tokens=None, cost_usd=None).is_spent


def test_chain_needs_a_person_and_the_hint_clears_an_overshoot():
    wait = wait_of([chain({"cost_usd": 5}, cost_usd=31.2, cost_partial=True), day()])

    assert (wait.needs_person, wait.until) == (True, None)
    assert "chain #7 is used up, with at least $31.20 of $5" in wait.reason
    assert "`timon budget chain set 7 --cost-usd 37`" in wait.hint


def test_day_waits_for_midnight():
    wait = wait_of([chain(), day({"turns": 3}, project=None, turns=3)])

    assert (wait.needs_person, wait.until) == (False, MIDNIGHT)
    assert "`timon budget day set --no-project --turns 6`" in wait.hint


def test_only_a_new_day_or_a_new_cap_is_news():
    first = notice_key(day({"turns": 3}, turns=3))

    assert notice_key(day({"turns": 3}, turns=4)) == first
    assert notice_key(day({"turns": 4}, turns=4)) != first
    assert notice_key(day({"turns": 3}, turns=3, resets_at=MIDNIGHT.replace(day=2))) != first


@pytest.fixture(params=["by the setting", "by the machine"])
def zoned(request, monkeypatch):
    def settings(zone):
        if request.param == "by the setting":
            return Settings(timezone=zone)
        monkeypatch.setenv("TZ", zone)
        time.tzset()
        return Settings()

    yield settings
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize(
    ("zone", "now", "start", "end"),
    [
        ("Asia/Tokyo", "2024-01-31T15:00Z", "2024-01-31T15:00Z", "2024-02-01T15:00Z"),
        ("Europe/Paris", "2024-10-27T12:00Z", "2024-10-26T22:00Z", "2024-10-27T23:00Z"),
        # The clocks went from 23:59 to 01:00.
        ("America/Santiago", "2024-09-08T03:30Z", "2024-09-07T04:00Z", "2024-09-08T04:00Z"),
    ],
)
def test_day_is_the_users(zoned, zone, now, start, end):
    around = day_around(datetime.fromisoformat(now), zoned(zone))

    assert [t.timestamp() for t in around] == [
        datetime.fromisoformat(t).timestamp() for t in (start, end)
    ]


@pytest.mark.parametrize(("typed", "cap"), [(5, 5), (" 5 ", 5), ("None", "none")])
def test_cap_as_typed(typed, cap):
    assert read_cap(typed, called="turns") == cap


@pytest.mark.parametrize("typed", [0, -1, "0.00", "2.505", "2,50", "$5", "", "9" * 5000])
def test_bad_cap_names_the_cure(typed):
    with pytest.raises(InvalidInput, match="not a valid turns") as refusal:
        read_cap(typed, called="turns")

    assert "'none' for no cap" in refusal.value.hint


def test_cost_cap_may_have_cents_and_no_other_cap_may():
    own = {"cost_usd": read_cap(".5", called="cost_usd")}

    assert not chain(own, cost_usd=0.49).is_spent
    wait = wait_of([chain(own, cost_usd=0.613)])
    assert "$0.61 of $0.50" in wait.reason
    assert "--cost-usd 1.11`" in wait.hint
    with pytest.raises(InvalidInput, match="not a valid turns"):
        read_cap("2.5", called="turns")
