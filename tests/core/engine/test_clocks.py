"""The machine's clock jumps."""

import time

import pytest

from tests.kit.clock import wait_for
from timon_core.engine.clock_jumps import Chores
from timon_core.store.automation.triggers import TriggerRow


@pytest.mark.parametrize("days", [400, -400])
def test_jump_in_the_middle_of_a_turn_changes_nothing(stage, repo, clock, days):
    stage.cast("coder", "signal up; await go; touch work; close", closes_on_exit=False)
    id = stage.add()
    stage.tick_until(lambda: stage.signalled("up"))

    clock.advance(days=days)
    stage.timon.engine.tick()
    stage.signal("go")
    stage.run()

    assert repo.holds(stage.task(id).merged_sha)
    assert stage.runs() == ["code", "review"]


@pytest.mark.parametrize("code", [1, 75], ids=["retry", "usage limit"])
def test_wait_that_a_wrong_clock_set_ends_once_it_is_put_right(stage, clock, code):
    stage.timon.config.set("retry_delay_ms", 60_000)
    stage.cast("worker", f"if first try; then exit {code}; fi")
    id = stage.add(type="chore")
    clock.advance(days=400)
    stage.run(max_wait=0)
    clock.advance(days=-400)
    assert stage.why(id).kind == ("retry" if code == 1 else "quota")

    stage.run(max_wait=0)
    clock.advance(minutes=1)
    stage.run(max_wait=0)

    assert stage.task(id).status == "DONE"


@pytest.mark.parametrize(
    ("wrong", "next_run"),
    [("2032-06-01T09:00:01Z", "2031-01-01T09:00"), ("2031-01-01T09:00:01Z", "2031-01-02T09:00")],
    ids=["far back: it is not silent for a year", "a little back: it does not fire twice"],
)
def test_routine_after_the_clock_is_set_back(timon, clock, wrong, next_run):
    clock.set(wrong)
    timon.routines.create(
        name="Tidy", agent_name="main", cron="0 9 * * *", prompt="Tidy", timezone="UTC"
    )
    clock.set("2031-01-01T08:30Z")

    timon.engine.run(until_idle=True)

    with timon._port.reading():
        assert TriggerRow.get().next_at.isoformat().startswith(next_run)


@pytest.fixture
def set_zone(monkeypatch):
    def set_zone(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()

    yield set_zone
    monkeypatch.undo()
    time.tzset()


@pytest.mark.parametrize("zone", ["EAST-5", "WEST+5"])
def test_chores_neither_stall_nor_hurry_when_local_time_jumps(set_zone, zone):
    set_zone("UTC")
    chores, done = Chores(), []
    chores.every(0.1).seconds.do(done.append, "soon")
    chores.every().hour.do(done.append, "later")

    set_zone(zone)

    assert wait_for(lambda: chores.run_pending() or done) == ["soon"]
