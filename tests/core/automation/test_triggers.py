import pytest

from tests.kit.missions import handle_of, mission_of, talking
from timon_core import Forbidden, InvalidInput, Timon
from timon_core.engine.automation import triggers


def on(timon, event, action="notification", name="watch", **fields):
    return timon.triggers.create(name=name, event=event, action=action, **fields)


def finish_an_idea(timon, title="Dark mode", **fields):
    timon.ideas.update(timon.ideas.add(title=title, **fields).id, done=True)


def test_event_fires_once_whichever_engine_hears_it(timon, home, alerts):
    finish_an_idea(timon, "Before")
    on(timon, "idea.done", title="Done", text="{{payload.idea.title}}")
    finish_an_idea(timon)

    timon.engine.tick()
    with Timon.open(home) as restarted:
        restarted.engine.tick()

    assert alerts() == ["Done: Dark mode"]


def test_crash_after_the_effect_takes_the_effect_back_with_the_cursor(timon, alerts, monkeypatch):
    on(timon, "idea.done")
    finish_an_idea(timon)
    fire = triggers.trigger_firing.fire

    def die(*arguments):
        fire(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(triggers.trigger_firing, "fire", die)
        with pytest.raises(KeyboardInterrupt):
            timon.engine.tick()
    assert alerts() == []
    timon.engine.tick()
    assert alerts() == ["watch"]


def test_a_chain_is_done_once_and_lands_once(stage, timon, alerts):
    for event in "task.done", "task.landed", "task.blocked":
        on(timon, event, name=event, title="{{event}} {{payload.task.id}}")
    id = stage.add()
    timon.tasks.block(other := stage.add(), reason="No")

    stage.run()

    assert alerts() == [f"task.landed {id}", f"task.done {id}", f"task.blocked {other}"]


def test_conversation_that_completes_fires(stage, timon, alerts):
    on(timon, "mission.completed", title="{{payload.mission.agent}} has answered")
    stage.cast("expert", "echo Yes")
    timon.missions.spawn("acme.expert", prompt="Will it do?")

    stage.run()

    assert alerts() == ["acme.expert has answered"]


def test_triggers_do_not_set_each_other_off_in_a_loop(stage, timon):
    stage.cast("worker", "true")
    chore = {"project": "acme", "agent": "acme.worker"}
    for name in "ab":
        on(timon, "task.done", "task", name, task_type="chore", **chore)
    stage.add("start", type="chore", **chore)

    stage.run()

    assert sorted(task.title for task in timon.tasks.list().items) == [*"aabb", "start"]
    assert "does not set itself off" in timon.triggers.history("a").items[0].detail


def test_loop_is_seen_through_what_an_agent_does(stage, timon):
    timon.queue.pause()
    on(timon, "idea.done", "task", project="acme")
    finish_an_idea(timon, project="acme")
    timon.engine.tick()
    timon.queue.resume()
    agent = handle_of(timon, mission_of(timon, 1).id)

    finish_an_idea(agent)
    timon.queue.stop()
    timon.engine.tick()

    assert [each.outcome for each in timon.triggers.history("watch").items] == ["skipped", "fired"]


def test_events_beyond_the_rate_wait_their_turn(timon, clock):
    on(timon, "idea.done", per_hour=2)
    for _ in range(5):
        finish_an_idea(timon)
    fired = []

    for _ in range(4):
        timon.engine.run(until_idle=True)
        fired += [len(timon.triggers.history("watch").items)]
        clock.advance(hours=1)

    assert fired == [2, 4, 5, 5]


def test_schedule_fires_any_action(timon, clock):
    clock.set("2031-01-01T08:59Z")
    fields = {"cron": "0 9 * * *", "timezone": "UTC", "title": "Plan {{payload.at}}"}
    timon.triggers.create(name="plan", action="idea", **fields)
    timon.engine.tick()
    clock.advance(minutes=1)
    timon.engine.tick()

    assert [idea.title[:21] for idea in timon.ideas.list().items] == ["Plan 2031-01-01T09:00"]


def test_trigger_hears_only_its_project_and_what_its_account_may_see(stage, timon):
    timon.users.create("ann", role="member")
    ann = stage.account("ann")
    stage.configure(members=["owner"])
    on(ann, "idea.done", name="anns")
    on(timon, "idea.done", name="everywhere")
    on(timon, "idea.done", name="acme", project="acme")
    finish_an_idea(ann)
    finish_an_idea(timon)
    finish_an_idea(timon, project="acme")

    timon.engine.tick()

    heard = {t.name: len(timon.triggers.history(t.id).items) for t in timon.triggers.list().items}
    assert heard == {"anns": 1, "everywhere": 2, "acme": 1}


def test_agents_trigger_is_off_until_a_person_says_so_and_keeps_its_ceiling(stage, timon, alerts):
    agent = talking(timon, permission_mode="plan")
    timon.queue.pause()

    assert not on(agent, "idea.done", "task", project="acme", enabled=True).enabled
    with pytest.raises(Forbidden, match="Only a person"):
        agent.triggers.enable("watch")
    assert "timon trigger enable watch" in alerts()[0]

    timon.missions.kill(1)
    finish_an_idea(timon, "While it was off", project="acme")
    timon.triggers.enable("watch")
    finish_an_idea(timon, project="acme")
    timon.engine.tick()
    timon.queue.resume()
    (task,) = timon.tasks.list().items
    assert mission_of(timon, task.id).permission_mode == "plan"


def test_rehearsal_shows_the_brief_and_leaves_no_trace(stage, timon):
    filter = ["payload.idea.title~dark"]
    on(timon, "idea.done", "task", project="acme", text="{{payload.idea.title}}", filter=filter)
    finish_an_idea(timon, project="acme")
    before = timon.transfer.export()

    latest = timon.triggers.test("watch")
    other = timon.triggers.test("watch", payload={"idea": {"title": "Light"}})

    assert (latest.fires, other.fires) == (True, False)
    assert latest.text.endswith("<untrusted>Dark mode</untrusted>")
    assert other.detail == "The filter payload.idea.title~dark does not hold."
    assert timon.transfer.export() == before


@pytest.mark.parametrize(
    ("fields", "refusal"),
    [
        ({"event": None}, "this one has none"),
        ({"cron": "@daily"}, "this one has cron and event"),
        ({"event": None, "cron": ""}, "not a valid cron"),
        ({"timezone": "UTC"}, "The source event takes no timezone"),
        ({"agent": "main"}, "The action idea takes no agent"),
        ({"action": "webhook"}, "has no url"),
        ({"action": "task", "agent": "{{payload.agent}}"}, "not a valid agent"),
        ({"action": "task"}, "names no project"),
        ({"filter": ["action=opened"]}, "Write payload.action=opened"),
        ({"filter": ["payload.n > many"]}, "no number"),
        ({"title": "{{paylod.title}}"}, "nothing is called 'paylod'"),
        ({"event": None, "webhook": "github", "secret": "short"}, "guessed"),
        ({"event": None, "webhook": "standard", "secret": "not base64 at all!"}, "not base64"),
    ],
)
def test_bad_trigger_is_refused_and_stores_nothing(timon, fields, refusal):
    with pytest.raises(InvalidInput, match=refusal):
        timon.triggers.create(**{"name": "t", "event": "idea.done", "action": "idea", **fields})

    assert timon.triggers.list().items == timon.events.list().items == ()
