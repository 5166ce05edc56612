from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.kit.clock import wait_for
from timon_core import Conflict, Forbidden, InvalidInput, Timon
from timon_core.host.missions.jobs import Job

COLOUR = {
    "question": "Which colour?",
    "tab": "Colour",
    "choices": [{"label": "Red", "done_by": "agent"}, {"label": "Blue", "description": "Calm"}],
}
NAME = {"question": "What shall it be called?"}
BLUE = {"answers": [{"choice": "blue"}]}


def ask(agent, *questions, seconds=0):
    return agent.forms.question(questions=list(questions), seconds=seconds)


def waiting(timon):
    return timon.cards.list(waiting=True).items


def test_call_blocks_until_the_answer_and_the_agent_hears_it_once(stage, talker, mission):
    id, agent = mission
    with ThreadPoolExecutor() as pool:
        call = pool.submit(ask, agent, COLOUR, NAME, seconds=60)
        (card,) = wait_for(lambda: waiting(stage.timon))
        answers = [{"choice": " blue", "text": "But dark"}, {"text": "Azure"}]
        stage.timon.cards.answer(card.id, "reply", data={"answers": answers})

        assert call.result().answer["answers"] == [
            {"question": "Which colour?", "choice": "Blue", "text": "But dark"},
            {"question": NAME["question"], "choice": None, "text": "Azure"},
        ]
    stage.signal("go")
    stage.run()
    assert talker.missions.get(id).turns == 1
    assert stage.timon.cards.get(card.id).answer == call.result().answer


def test_answer_that_comes_after_the_turn_wakes_the_agent(stage, talker, mission, home):
    id, agent = mission
    reply = ask(agent, COLOUR)
    stage.signal("go")
    stage.run()

    with Timon.open(home) as later:
        later.cards.answer(reply.card_id, "reply", data=BLUE)
    stage.run()

    assert reply.timed_out
    assert '"choice": "Blue"' in talker.prompt(id, turn=2)


def test_waiting_for_a_person_does_not_count_against_the_turn(stage, talker):
    stage.timon.config.set("turn_timeout_ms", 2000)

    def excuse_until_asked():  # Or the test would have to beat the limit with its question.
        for folder in stage.home.glob("runs/*/1"):
            Job(folder).excuse()
        return waiting(stage.timon)

    with ThreadPoolExecutor() as pool:
        asked = pool.submit(wait_for, excuse_until_asked)
        id, agent = talker.at_work()
        call = pool.submit(ask, agent, COLOUR, seconds=60)
        (card,) = asked.result()
        later = talker.spawn()
        stage.tick_until(lambda: talker.missions.get(later).outcome)
        assert "time limit" in talker.missions.get(later).error

        stage.timon.cards.answer(card.id, "reply", data=BLUE)

        assert call.result().choice == "reply"
    stage.tick_until(lambda: talker.missions.get(id).outcome)
    assert "time limit" in talker.missions.get(id).error  # Its clock runs again.


def test_asking_again_finds_the_card_but_an_answer_serves_once(timon, agent):
    first = ask(agent, COLOUR)
    assert ask(agent, COLOUR).card_id == first.card_id

    timon.cards.answer(first.card_id, "reply", data=BLUE)

    assert ask(agent, COLOUR).choice == "reply"
    assert ask(agent, COLOUR).card_id != first.card_id


def test_of_many_answers_at_once_one_counts(timon, agent):
    id = ask(agent, NAME).card_id

    with ThreadPoolExecutor() as pool:
        texts = ({"answers": [{"text": str(n)}]} for n in range(6))
        calls = [pool.submit(timon.cards.answer, id, "reply", data=each) for each in texts]

    (won,) = (call.result() for call in calls if call.exception() is None)
    assert sum(isinstance(call.exception(), Conflict) for call in calls) == 5
    assert ask(agent, NAME).answer == won.answer


def test_cancelling_is_no_refusal(timon, agent):
    timon.cards.answer(ask(agent, COLOUR).card_id, "cancel")

    assert "did not decide" in ask(agent, COLOUR).message


def test_bad_forms_and_answers_are_refused_and_the_card_stays_open(timon, agent):
    for questions, fault in [
        ([], "no question"),
        ([NAME] * 5, "at most 4"),
        ([NAME | {"choices": [{"label": "Yes"}]}], "one choice"),
        ([NAME | {"choices": [{"label": str(n)} for n in range(5)]}], "at most 4"),
        ([NAME | {"choices": [{"label": "Yes"}, {"label": "yes"}]}], "twice"),
        ([NAME | {"options": []}], "without 'options'"),
        ([{"tab": "Name"}], "with question"),
        (["Which?"], "an object"),
    ]:
        with pytest.raises(InvalidInput, match=fault):
            ask(agent, *questions)
    id = ask(agent, COLOUR).card_id
    for answers, fault in [
        ([], "one answer"),
        ([{"text": " "}], "no answer"),
        ([{"choice": "Pink"}], "Red, Blue"),
    ]:
        with pytest.raises(InvalidInput, match=fault):
            timon.cards.answer(id, "reply", data={"answers": answers})
    with pytest.raises(InvalidInput, match="reply, cancel"):
        timon.cards.answer(id, "allow")

    assert [card.id for card in waiting(timon)] == [id]


def test_only_a_mission_that_a_person_drives_may_ask(stage, agent):
    child = agent.missions.spawn("acme.talker", prompt="Go").id
    stage.tick_until(lambda: stage.signalled(f"talking-{child}"))
    helper = stage.timon.acting_as((stage.folder / f"token-{child}").read_text().strip())
    _, worker = stage.agent_at_work()

    with pytest.raises(Forbidden, match=r"Ask acme\.talker, which started you"):
        ask(helper, NAME)
    with pytest.raises(Forbidden, match="Decide on your own"):
        ask(worker, NAME)
    with pytest.raises(Forbidden, match="is no mission"):
        ask(stage.timon, NAME)
    for unattended in helper, worker:
        with pytest.raises(Forbidden, match="Do the work here"):
            unattended.forms.plan(title="More", parts=[{"title": "One"}])
        assert (
            unattended.forms.approve(tool_name="Bash", input={"command": "make"}).behavior == "deny"
        )
    assert stage.timon.cards.list().items == ()


def test_only_the_missions_own_person_answers(stage, agent):
    stage.timon.users.create("ann", role="member")
    ann, id = stage.account("ann"), ask(agent, COLOUR).card_id

    for other in agent, ann:
        with pytest.raises(Forbidden):
            other.cards.answer(id, "cancel")
    with pytest.raises(Forbidden):
        ann.cards.get(id)
    assert ann.cards.list().items == ()
    assert not [event for event in ann.events.list(limit=1000).items if "colour" in str(event)]


def test_stopping_a_mission_withdraws_its_form(timon, mission):
    id, agent = mission
    card_id = ask(agent, COLOUR).card_id

    timon.missions.kill(id)

    assert waiting(timon) == ()
    with pytest.raises(Conflict, match="withdrawn"):
        timon.cards.answer(card_id, "cancel")


def test_agent_cannot_bury_the_user_in_cards(agent):
    for number in range(20):
        ask(agent, {"question": f"{number}?"})

    with pytest.raises(Conflict, match="20 of your cards"):
        ask(agent, NAME)
