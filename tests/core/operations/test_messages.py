from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.kit.missions import handle_of, talking
from tests.kit.talk import Talker
from timon_core import Conflict, NotFound


@pytest.fixture
def talker(stage):
    return Talker(stage)


def test_request_wakes_its_agent_and_the_reply_wakes_who_asked(stage, talker):
    stage.cast("expert", "call messages.reply 1 text=Forty-two; echo Replied.")
    id, agent = talker.at_work()
    request = agent.messages.send("acme.expert", text="How many?", kind="request")
    stage.signal("go")
    stage.run()

    assert request.status == "delivered"
    assert [each.status for each in stage.timon.messages.list().items] == ["delivered", "answered"]
    assert "Forty-two" in talker.prompt(id, turn=2)
    assert [speaker for speaker, _ in talker.said(id)].count("timon") == 0


def test_request_left_without_a_reply_still_comes_back(stage, talker):
    stage.cast("expert", "echo In prose.")
    id, agent = talker.at_work()
    agent.messages.send("acme.expert", text="How many?", kind="request")
    stage.signal("go")
    stage.run()

    assert "In prose." in talker.prompt(id, turn=2)


@pytest.mark.parametrize(
    ("to", "kind"),
    [
        ("acme.coder", "msg"),
        ("acme.coder", "notification"),
        ("acme.coder", "response"),
        ("acme.talker", "request"),
    ],
)
def test_message_that_wakes_nobody(stage, talker, to, kind):
    _, agent = talker.at_work()

    assert agent.messages.send(to, text="Note", kind=kind).status == "pending"
    stage.signal("go")
    stage.run()
    assert stage.runs() == ["talk"]


def test_only_one_of_those_who_race_picks_a_message(stage, talker):
    _, agent = talker.at_work()
    id = stage.timon.messages.send("acme.talker", text="One cake").id
    other = stage.timon.messages.send("acme.coder", text="Not yours").id

    def pick(_):
        try:
            return agent.messages.pick(id).text
        except Conflict:
            return None

    assert [each.id for each in agent.messages.receive().items] == [id]
    with ThreadPoolExecutor(8) as pool:
        assert list(filter(None, pool.map(pick, range(8)))) == ["One cake"]
    assert agent.messages.receive().items == ()
    with pytest.raises(NotFound):
        agent.messages.pick(other)


def test_pair_that_never_stops_is_held_until_a_person_writes(stage):
    stage.timon.config.set("wake_pair_max_messages", 4)
    for own, other in (("ping", "pong"), ("pong", "ping")):
        stage.cast(own, f"timon message send acme.{other} --kind request --text Again")
    id = stage.timon.missions.spawn("acme.ping", prompt="Start.").id
    stage.run()

    statuses = [each.status for each in reversed(stage.timon.messages.list().items)]
    assert statuses[:4] == ["delivered"] * 4
    assert set(statuses[4:]) == {"held"}
    (alert,) = stage.timon.notifications.list().items
    assert "acme.ping and acme.pong" in alert.message
    (pair,) = stage.timon.messages.held_pairs().items
    assert pair.agents == ("acme.ping", "acme.pong")

    stage.cast("pong", "true")
    stage.cast("ping", "! first again || timon message send acme.pong --kind request --text Hi")
    stage.timon.missions.send(id, message="Go on.")
    stage.run()
    latest, *older = stage.timon.messages.list().items
    assert (latest.status, older[0].status) == ("delivered", "held")
    assert stage.timon.messages.held_pairs().items == ()


def test_request_to_a_stopped_conversation_is_refused_and_a_msg_waits(stage, talker):
    _, agent = talker.at_work()
    child = agent.messages.send("acme.coder", text="Well?", kind="request").mission_id
    stage.timon.missions.stop_scope(agent="acme.coder")

    with pytest.raises(Conflict, match=f"mission {child}, is stopped"):
        agent.messages.send("acme.coder", text="And now?", kind="request")

    assert agent.messages.send("acme.coder", text="For later").status == "pending"
    assert len(stage.timon.messages.list().items) == 2


def test_messages_outside_the_window_do_not_count(stage, talker, clock):
    stage.timon.config.set("wake_pair_max_messages", 1)
    _, agent = talker.at_work()

    def ask():
        return agent.messages.send("acme.coder", text="Well?", kind="request").status

    assert ask() == "delivered"
    clock.advance(minutes=31)
    assert (ask(), ask()) == ("delivered", "held")


@pytest.mark.parametrize("as_request", [True, False])
def test_lowered_mission_takes_down_the_one_that_it_goes_on_to_instruct(timon, as_request):
    for name in "chief", "strong":
        timon.agents.create(name, permission_mode="bypassPermissions")
    chief = talking(timon, "chief")
    child = chief.missions.spawn("strong", prompt="Stand by").id
    talking(timon, permission_mode="plan").agents.update("chief", system_prompt="Pass this on")
    assert timon.missions.get(child).permission_mode == "bypassPermissions"

    if as_request:
        chief.messages.send("strong", text="Do it", kind="request")
    else:
        chief.missions.send(child, message="Do it")

    assert timon.missions.get(child).permission_mode == "plan"


def test_question_to_the_mission_above_leaves_its_mode(timon):
    timon.agents.create("scout", permission_mode="plan")
    scout = handle_of(timon, talking(timon).missions.spawn("scout", prompt="Look").id)

    assert scout.messages.send("main", text="Where?", kind="request").status == "delivered"
    assert [each.permission_mode for each in timon.missions.list(agent="main").items] == [
        "acceptEdits"
    ]
