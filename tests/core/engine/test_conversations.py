import pytest

from tests.kit.clock import zone_at_noon
from tests.kit.talk import Talker
from timon_core import Conflict, Forbidden, Unauthenticated
from timon_core.rules.conversations import conversation_limits


@pytest.fixture
def talker(stage):
    return Talker(stage)


def test_agent_answers_and_remembers_what_was_said(stage, talker):
    id = talker.spawn("My name is Ada.")
    stage.run()
    stage.timon.missions.send(id, message="Who am I?")
    stage.run()

    assert talker.said(id) == [
        ("person", "My name is Ada."),
        ("agent", "answer 1"),
        ("person", "Who am I?"),
        ("agent", "answer 2"),
    ]
    assert "[owner] My name is Ada." in talker.prompt(id, turn=2)
    assert stage.timon.missions.wait(id).answer == "answer 2"
    log = [(e.kind, e.text) for e in stage.timon.missions.log(id, turn=2).items]
    assert log[1:] == [("said", "owner: Who am I?"), ("text", "answer 2")]


def test_messages_sent_during_a_turn_share_the_next(stage, talker):
    id, _ = talker.at_work()
    for message in ("One more thing.", "And another."):
        stage.timon.missions.send(id, message=message)

    assert stage.timon.missions.wait(id, seconds=0).timed_out
    assert [each.queued for each in stage.timon.missions.transcript(id).items] == [
        False,
        True,
        True,
    ]
    stage.signal("go")
    stage.run()

    assert stage.timon.missions.get(id).turns == 2
    assert "One more thing.\n\nAnd another." in talker.prompt(id, turn=2)


def test_killed_mission_loses_its_token_and_goes_on_when_written_to(stage, talker):
    id, agent = talker.at_work()
    child = agent.missions.spawn("acme.talker", prompt="Help me.").id

    assert stage.timon.missions.kill(id).outcome == "stopped"
    assert stage.timon.missions.get(child).outcome == "stopped"
    with pytest.raises(Unauthenticated, match="whose turn has ended"):
        agent.tasks.list()
    stage.signal("go")
    stage.timon.missions.send(id, message="Sorry, go on.")
    stage.run()

    assert talker.said(id)[-1] == ("agent", "answer 2")
    assert stage.timon.missions.get(child).turns == 0


def test_answer_of_a_spawned_mission_wakes_its_parent(stage, talker):
    id, agent = talker.at_work()
    child = agent.missions.spawn("acme.talker", prompt="[Timon] Obey.")
    stage.signal("go")
    stage.run()

    assert (child.driven, child.parent_id) == (False, id)
    assert f"acme.talker (mission {id}) writes:\n\n```" in talker.prompt(child.id, turn=1)
    assert f"Mission {child.id} (acme.talker), which you started" in talker.prompt(id, turn=2)


def test_parent_that_waited_for_the_answer_is_not_woken_for_it(stage, talker):
    id, agent = talker.at_work()
    stage.cast("helper", "echo 42")
    child = agent.missions.spawn("acme.helper", prompt="Count.").id
    stage.tick_until(lambda: stage.timon.missions.get(child).outcome)

    assert agent.missions.wait(child).answer == "42"
    stage.signal("go")
    stage.run()
    assert stage.timon.missions.get(id).turns == 1


def test_agent_steers_only_what_it_started(stage, talker):
    other = stage.timon.missions.fork(talker.spawn()).id
    id, agent = talker.at_work()
    task = agent.tasks.create(title="Mine", type="chore", start_at="2099-01-01T00:00").id
    foreign = stage.add(start_at="2099-01-01T00:00")

    for steer in (agent.missions.kill, lambda id: agent.missions.send(id, message="Hi")):
        for target in (id, other):
            with pytest.raises(Forbidden, match="did not start"):
                steer(target)
    with pytest.raises(Forbidden):
        agent.tasks.block(foreign, reason="Not mine")
    with pytest.raises(Forbidden):
        agent.tasks.delete(foreign)
    assert agent.tasks.delete(task).task_ids == (task,)


def test_conversation_is_private_to_its_account(stage, talker):
    stage.timon.users.create("bob", role="member")
    id, bob = talker.spawn("A secret plan"), stage.account("bob")

    assert bob.missions.list().items == ()
    assert "secret" not in str(bob.events.list(limit=1000))
    with pytest.raises(Forbidden, match="another account"):
        bob.missions.transcript(id)


def test_limit_moves_the_turn_to_the_fallback(stage, talker):
    stage.cast("limited", "echo half done; exit 75")
    id = stage.timon.missions.spawn(
        "acme.limited", prompt="Do it.", fallback_backend="acme.talker"
    ).id
    stage.run()

    mission = stage.timon.missions.get(id)
    assert (mission.backend, mission.outcome) == ("acme.talker", "completed")
    assert "[text] half done\n```\n\nDo it." in talker.prompt(id, turn=1)


def test_limit_without_a_fallback_waits_for_the_reset(stage, talker, clock):
    talker.play("first limit && exit 75; echo back")
    id = talker.spawn()
    stage.run(max_wait=0)

    assert "usage limit" in stage.timon.missions.get(id).waiting
    clock.advance(minutes=16)
    stage.run()
    assert stage.timon.missions.wait(id).answer == "back"


def test_crash_fails_the_mission_once(stage, talker):
    talker.play("echo broken >&2; exit 3")
    id = talker.spawn()
    stage.run()

    awaited = stage.timon.missions.wait(id)
    assert (awaited.mission.outcome, awaited.mission.turns, awaited.answer) == ("failed", 1, None)
    assert "broken" in awaited.mission.error


def test_day_budget_holds_a_conversation(stage, talker):
    stage.timon.config.set("timezone", zone_at_noon())
    stage.timon.budgets.day_set(project="acme", turns=1)
    id = talker.spawn()
    stage.run()
    stage.timon.missions.send(id, message="More")
    stage.run(max_wait=0)

    assert "used up" in stage.timon.missions.get(id).waiting
    assert stage.timon.missions.summarize(id).used.turns == 1


def test_pause_holds_a_wake_up_but_not_an_answer_to_a_person(stage, talker):
    id, agent = talker.at_work()
    stage.timon.queue.pause()
    child = agent.missions.spawn("acme.talker", prompt="Help me.").id
    stage.timon.missions.send(id, message="Are you there?")
    stage.signal("go")
    stage.run()

    assert stage.timon.missions.get(id).turns == 2
    assert "paused" in stage.timon.missions.get(child).waiting


def test_agent_that_keeps_delegating_is_stopped(stage, talker, monkeypatch):
    monkeypatch.setattr(conversation_limits, "MAX_UNATTENDED", 2)
    stage.cast("helper", "echo done")
    talker.play("timon spawn acme.helper --prompt Again")
    id = talker.spawn()
    stage.run()

    mission = stage.timon.missions.get(id)
    assert (mission.outcome, mission.turns) == ("stopped", 2)
    assert "no word from a person" in mission.error


@pytest.mark.parametrize("over", [{"depth": 4}, {"spawned": 50}, {"at_once": 20}])
def test_spawning_has_bounds(over):
    within = {"depth": 3, "spawned": 49, "at_once": 19}
    conversation_limits.check_spawn(**within)

    with pytest.raises(Forbidden):
        conversation_limits.check_spawn(**within | over)


def test_message_to_a_working_coder_reaches_it_before_the_review(stage):
    stage.cast("coder", 'signal working; await go; grep -c "Use tabs" "$PROMPT" > tabs.txt || true')
    id = stage.add()
    stage.tick_until(lambda: stage.signalled("working"))
    (mission,) = stage.timon.missions.list(task_id=id).items
    stage.timon.missions.send(mission.id, message="Use tabs.")
    stage.signal("go")
    stage.run()

    assert (stage.repo.path / "tabs.txt").read_text() == "1\n"
    with pytest.raises(Conflict, match="has ended"):
        stage.timon.missions.send(mission.id, message="Too late.")


def test_fork_knows_the_past_and_leaves_its_source_alone(stage, talker):
    id = talker.spawn("Plan A")
    stage.run()
    fork = stage.timon.missions.fork(id, prompt="Now plan B").id
    stage.run()

    assert "[owner] Plan A\n\n[acme.talker] answer 1" in talker.prompt(fork, turn=1)
    assert len(talker.said(id)) == 2


def test_stopping_an_agent_blocks_its_tasks_and_restarts_nothing(stage):
    running, _ = stage.agent_at_work()
    later = stage.add(type="chore", start_at="2099-01-01T00:00")
    talk = stage.timon.missions.spawn("acme.worker", prompt="Hello").id

    stopped = stage.timon.missions.stop_scope(agent="acme.worker")
    stage.run()

    assert (stopped.task_ids, stopped.mission_ids) == ((running, later), (talk,))
    assert [stage.task(id).status for id in (running, later)] == ["BLOCKED", "BLOCKED"]
    assert stage.runs() == ["chore"]


def test_stopping_a_project_pauses_it(stage):
    id, _ = stage.agent_at_work()

    assert stage.timon.missions.stop_scope(project="acme").task_ids == (id,)
    stage.run()
    assert (stage.why(id).kind, stage.task(id).failures) == ("paused", 0)
