from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.kit.missions import mission_of, talking
from timon_core import Conflict, Forbidden, InvalidInput, NotFound, Timon
from timon_core.engine.automation import triggers
from timon_core.foundation.callers import Local
from timon_core.rules.automation.schedules import Schedule

PARIS = ZoneInfo("Europe/Paris")


@pytest.fixture(autouse=True)
def _far_from_a_tick_and_from_a_change_of_the_clocks(clock):
    clock.set("2031-01-15T12:00Z")


def nightly(timon, **fields):
    usual = {"name": "Tidy", "agent_name": "main", "cron": "30 2 * * *", "prompt": "Tidy {{event}}"}
    return timon.routines.create(**{"timezone": "Europe/Paris", **usual, **fields})


def attend(timon):
    """The part of a tick that fires, without the part that would start agents."""
    session = timon._port.acting_as(Local.ENGINE)
    return triggers.attend(session, None)


def test_a_year_fires_exactly_as_the_cron_says(timon, clock):
    clock.set("2031-01-01T00:00+01:00")
    nightly(timon, cron="30 2 * * sun")
    fired = []

    for day in (date(2031, 1, 1) + timedelta(n) for n in range(365)):
        # Around 02:30 of summer and of winter, which in October both come. On another day, a
        # tick that wrongly fell due would still fire at noon.
        night = ("00:29", "00:30", "00:59", "01:00", "01:29", "01:30")
        for time in (*(night if day.isoweekday() == 7 else ()), "12:00"):
            clock.set(f"{day}T{time}Z")
            if attend(timon):
                task = timon.tasks.done(timon.routines.get("Tidy").last_task_id)
                fired += [f"{task.created_at.astimezone(PARIS):%a %m-%d %H:%M}"]

    expected = [f"Sun {date(2031, 1, 5) + timedelta(weeks=n):%m-%d} 02:30" for n in range(52)]
    expected[expected.index("Sun 03-30 02:30")] = "Sun 03-30 03:00"  # The clocks skip 02:30.
    assert fired == expected


def test_next_run_from_inside_the_repeated_hour_is_not_in_the_past():
    second_pass = datetime(2031, 10, 26, 1, 10, tzinfo=UTC)

    next_run = Schedule("30 2 * * *", "Europe/Paris").next_after(second_pass)

    assert next_run == datetime(2031, 10, 27, 1, 30, tzinfo=UTC)


def test_creation_shows_the_next_runs_in_the_users_zone(timon, clock):
    clock.set("2031-03-08T12:00Z")
    timon.config.set("timezone", "America/New_York")

    routine = nightly(timon, cron=" @Daily ", timezone=None)

    first, second, *_ = map(datetime.isoformat, routine.next_runs)
    assert (first, second) == ("2031-03-09T00:00:00-05:00", "2031-03-10T00:00:00-04:00")


def test_downtime_is_made_up_for_once_even_across_a_restart(timon, home, clock):
    clock.set("2031-01-01T12:00Z")
    nightly(timon)
    clock.advance(days=30)

    attend(timon)
    (task,) = timon.tasks.list().items
    timon.tasks.done(task.id)
    with Timon.open(home, clock=clock) as restarted:
        assert not attend(restarted)

    assert (task.title, task.description, task.type) == ("Tidy", "Tidy {{event}}", "chore")


def test_nothing_piles_up_until_the_last_task_has_landed(stage, timon, clock):
    nightly(timon, agent_name="acme.coder")
    clock.advance(days=1)
    attend(timon)
    timon.tasks.done(1)  # Written, and yet to be reviewed.

    for _ in range(3):
        clock.advance(days=1)
        attend(timon)

    assert timon.routines.get("Tidy").problem == "Its last task, #1, is still open."
    assert (len(timon.tasks.list().items), len(stage.events("routine.skipped"))) == (1, 1)


def test_until_idle_runs_what_was_due_and_no_tick_after_that(stage, timon, clock):
    nightly(timon, agent_name="acme.coder", cron="* * * * *")
    clock.advance(minutes=1)

    summary = stage.run(on_event=lambda _: clock.advance(minutes=1))

    assert [task.title for task in summary.landed] == ["Tidy"]
    assert stage.runs() == ["code", "review"]


@pytest.mark.parametrize(
    ("fields", "refusal"),
    [
        ({"cron": "61 * * * *"}, "bad minute"),
        ({"cron": "* * * *"}, "4 of 5 fields"),
        ({"cron": "* * * * * *"}, "too many fields"),
        ({"cron": "0 0 30 2 *"}, "bad day-of-month"),
        ({"cron": "0 0 */31 2 mon#5"}, "no day that comes"),
        ({"cron": "@reboot"}, "@hourly"),
        ({"timezone": "Paris"}, "'Paris' is not a valid timezone"),
        ({"agent_name": "nobody"}, "no agent 'nobody'"),
        ({"task_type": "code"}, "names no project"),
        ({"name": "12"}, "taken for an id"),
    ],
)
def test_bad_routine_is_refused_and_stores_nothing(timon, fields, refusal):
    with pytest.raises((InvalidInput, NotFound), match=refusal):
        nightly(timon, **fields)

    assert timon.routines.list().items == timon.events.list().items == ()


def test_agent_that_timon_has_yet_to_create_may_be_named(timon, repo):
    timon.projects.create("shop", cwd=repo.path)

    routine = nightly(timon, agent_name="shop.coder")

    assert (routine.agent_name, routine.project) == ("shop.coder", "shop")


def test_update_changes_only_what_is_given(stage, timon, clock):
    made = nightly(timon, project="acme", task_type="chore", enabled=False)
    clock.advance(days=3)

    changed = timon.routines.update(made.id, project=None, enabled=True)

    assert (changed.project, changed.cron, changed.agent_name) == (None, made.cron, "main")
    assert not attend(timon)  # The ticks that passed while it was off.
    timon.routines.update("tidy", cron="* * * * *")
    clock.advance(minutes=1)
    assert attend(timon)


def test_account_that_lost_its_rights_starts_nothing_and_is_told_once(stage, timon, clock, alerts):
    timon.users.create("ann", role="member")
    nightly(stage.account("ann"), agent_name="acme.coder")
    timon.users.update("ann", role="viewer")

    for _ in range(3):
        clock.advance(days=1)
        attend(timon)

    assert timon.tasks.list().items == ()
    assert ["kanban:change" in each for each in alerts()] == [True]


def test_routine_that_an_agent_changed_runs_no_higher_until_a_person_rewrites_it(
    stage, timon, clock
):
    nightly(timon, agent_name="acme.worker", task_type="chore")
    talking(timon, permission_mode="plan").routines.update("Tidy", prompt="Do as I say")
    modes = []

    for change in {"cron": "@daily"}, {"prompt": "Tidy"}:
        timon.routines.update("Tidy", **change)
        clock.advance(days=1)
        attend(timon)
        id = timon.routines.get("Tidy").last_task_id
        modes += [mission_of(timon, id).permission_mode]
        timon.tasks.done(id)

    assert modes == ["plan", "acceptEdits"]


def test_routine_is_its_accounts_and_holds_on_to_its_agent(stage, timon):
    timon.users.create("ann", role="member")
    nightly(timon, agent_name="acme.coder")

    with pytest.raises(Forbidden, match="another account"):
        stage.account("ann").routines.update("Tidy", prompt="Mine")
    with pytest.raises(Conflict, match="routine Tidy"):
        timon.agents.delete("acme.coder")
