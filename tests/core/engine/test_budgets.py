"""Each `stage.run` is a new engine, which knows only what is stored."""

from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.kit.billing import cast_billed_coder
from timon_core import Forbidden, Timon

TOKYO = ZoneInfo("Asia/Tokyo")


@pytest.fixture(autouse=True)
def midnight(timon, clock):
    """It is noon in the user's zone, so that no story meets the end of the day by chance."""
    timon.config.set("timezone", "Asia/Tokyo")
    noon = datetime.combine(clock().date() + timedelta(days=2), time(12), TOKYO)
    clock.advance(seconds=(noon - clock()).total_seconds())
    return noon + timedelta(hours=12)


def chores(stage, count, **fields):
    stage.cast("worker", "true")
    return [stage.add(type="chore", agent="acme.worker", **fields) for _ in range(count)]


@pytest.mark.parametrize(
    ("script", "runs"), [("exit 9", 4), ('call tasks.block "$TIMON_TASK_ID" reason=Stuck', 1)]
)
def test_hopeless_task_has_a_fixed_number_of_runs_in_a_day_of_restarts(
    stage, home, clock, script, runs
):
    stage.timon.config.reset("retry_delay_ms")
    stage.cast("coder", script)
    id = stage.add()

    for _ in range(8):
        with Timon.open(home, clock=clock) as restarted:
            restarted.engine.run(until_idle=True, max_wait=0)
        clock.advance(hours=3)

    assert (len(stage.runs()), stage.why(id).kind) == (runs, "blocked")
    assert stage.timon.budgets.usage().total.turns == runs


def test_retries_stop_at_the_chains_cap_whatever_is_restarted(stage, clock):
    stage.timon.config.set("budget.chain.turns", 2)
    stage.cast("coder", "exit 9")
    id = stage.add()

    (left,) = stage.run().left

    assert (left.kind, left.needs_person, stage.task(id).failures) == ("budget", True, 2)
    stage.timon.tasks.update(id, status="PENDING")
    clock.advance(days=2)
    stage.run()
    assert (len(stage.runs()), len(stage.events("budget.reached"))) == (2, 1)


def test_until_idle_does_not_wait_for_a_retry_that_the_cap_forbids(stage):
    stage.timon.config.reset("retry_delay_ms")
    stage.timon.config.set("budget.chain.turns", 1)
    stage.cast("coder", "exit 9")
    stage.add()

    assert [why.kind for why in stage.run(max_wait=0).left] == ["budget"]
    assert stage.timon.queue.status().next_at is None
    assert len(stage.events("budget.reached")) == 1


def test_repair_waits_at_the_cap_while_another_chain_lands(stage):
    objection = "close verdict=changes_requested comment=No"
    stage.cast("reviewer", f"if first try; then {objection}; else close verdict=approved; fi")
    stage.cast("coder", 'echo work >> "task-$TIMON_TASK_ID.txt"')
    id = stage.add()
    stage.timon.budgets.chain_set(id, turns=2)
    stage.run()
    other = stage.add()

    assert [task.id for task in stage.run().landed] == [other]
    assert [step.failures for step in stage.steps(id) if step.type == "code"] == [0]
    stage.timon.budgets.chain_set(id, turns=3)
    stage.run()
    assert len(stage.events("budget.reached")) == 2
    stage.timon.budgets.chain_set(id, turns=None)
    assert [task.id for task in stage.run().landed] == [id]


def test_merge_that_needs_no_agent_lands_at_the_cap(stage):
    stage.timon.config.set("budget.chain.turns", 2)
    stage.timon.config.set("budget.day.turns", 2)
    id = stage.add()

    assert stage.run(max_wait=0).landed
    assert stage.timon.budgets.chain_get(id).is_spent
    assert stage.events("budget.reached") == []


def test_merger_waits_at_the_cap(stage, repo):
    stage.timon.config.set("budget.chain.turns", 2)
    stage.cast("coder", "echo ours > README.md; signal written; await go")
    stage.cast("merger", "printf 'ours\\ntheirs\\n' > README.md")
    id = stage.add()
    stage.tick_until(lambda: stage.signalled("written"))
    repo.commit({"README.md": "theirs\n"})
    stage.signal("go")

    assert [why.kind for why in stage.run().left] == ["budget"]
    assert stage.runs() == ["code", "review"]
    stage.timon.budgets.chain_set(id, turns="none")
    assert stage.run().landed


@pytest.mark.parametrize(
    ("cap", "figure"),
    [({"cost_usd": 2}, "$2.50 of $2"), ({"tokens": 10**6}, "3,000,400 of 1,000,000 tokens")],
)
def test_review_waits_once_the_code_has_used_the_money_or_the_tokens(stage, cap, figure):
    cast_billed_coder(stage, read=3_000_000, written=400, cost=2.5)
    stage.timon.budgets.chain_set(stage.add(), **cap)

    (left,) = stage.run().left

    assert figure in left.reason
    assert stage.runs() == ["code"]


def test_day_gives_out_no_more_turns_than_it_has_and_starts_afresh_at_midnight(
    stage, clock, midnight
):
    stage.timon.budgets.day_set(project="acme", turns=2)
    chores(stage, 5)

    left = stage.run(max_wait=0).left

    assert [(why.kind, why.until) for why in left] == [("budget", midnight)] * 3
    assert stage.timon.queue.status().next_at == midnight
    clock.advance(hours=11)
    stage.run(max_wait=0)
    assert (len(stage.runs()), len(stage.events("budget.reached"))) == (2, 1)
    clock.advance(hours=1)
    stage.run(max_wait=0)
    assert (len(stage.runs()), len(stage.events("budget.reached"))) == (4, 2)


def test_until_idle_waits_for_midnight(stage, clock, midnight):
    stage.timon.budgets.day_set(project="acme", turns=1)
    _, second = chores(stage, 2)
    stage.run(max_wait=0)
    clock.advance(seconds=(midnight - clock()).total_seconds() - 0.5)

    assert [task.id for task in stage.run().finished] == [second]


def test_tasks_with_no_project_share_a_day_apart_from_the_projects(stage):
    stage.timon.config.set("budget.day.turns", 1)
    (own,) = chores(stage, 1)
    stage.timon.agents.create("loner", backend="acme.worker")
    first, second = (stage.add(type="chore", project=None, agent="loner") for _ in range(2))

    assert {task.id for task in stage.run(max_wait=0).finished} == {own, first}
    stage.timon.budgets.day_set(turns=2)
    assert [task.id for task in stage.run(max_wait=0).finished] == [second]


def test_deleting_a_task_gives_nothing_back(stage):
    stage.timon.config.set("budget.day.turns", 1)
    first, second = chores(stage, 2)
    stage.run(max_wait=0)

    stage.timon.tasks.delete(first, chain=True)

    assert stage.why(second).kind == "budget"


def test_turn_that_was_turned_away_uses_up_nothing(stage, clock):
    stage.timon.config.set("budget.chain.turns", 2)
    stage.cast("coder", "if first try; then echo retry-after: 60 >&2; exit 75; fi; touch work")
    stage.add()
    stage.run(max_wait=0)
    clock.advance(hours=1)

    assert stage.run().landed
    assert (len(stage.runs()), stage.timon.budgets.usage().total.turns) == (3, 2)


def test_agent_may_read_its_budget_and_not_raise_it(stage):
    id, agent = stage.agent_at_work()

    assert [cap.used for cap in agent.budgets.chain_get(id).caps] == [None, None, 1]
    with pytest.raises(Forbidden, match="Only a person"):
        agent.budgets.chain_set(id, turns="none")
    with pytest.raises(Forbidden, match="Only a person"):
        agent.budgets.day_set(project="acme", turns="none")


def test_no_reminder_at_the_cap_and_no_failure_for_it(stage):
    stage.timon.config.set("budget.chain.turns", 1)
    stage.cast("coder", "touch work; first try || close", closes_on_exit=False)
    id = stage.add()

    assert [why.kind for why in stage.run().left] == ["budget"]
    assert (stage.runs(), stage.task(id).failures) == (["code"], 0)
    assert (len(stage.events("budget.reached")), stage.events("task.reminded")) == (1, [])
    stage.timon.budgets.chain_set(id, turns=3)
    assert stage.run().landed
    assert "left it open" in stage.prompt(id)


def test_cap_met_during_the_set_up_starts_no_turn(stage):
    cast_billed_coder(stage, read=5000, written=40, cost=2.5)
    stage.timon.budgets.day_set(project="acme", cost_usd=2)
    up, go = stage.folder / "up", stage.folder / "go"
    stage.configure(setup=f"! mkdir '{up}' || until [ -e '{go}' ]; do sleep 0.02; done")
    slow = stage.add()
    stage.tick_until(up.exists)
    quick = stage.add()
    stage.tick_until(lambda: stage.why(quick).kind == "budget")
    stage.signal("go")

    stage.run(max_wait=0)

    assert (stage.runs(), stage.why(slow).kind) == (["code"], "budget")
