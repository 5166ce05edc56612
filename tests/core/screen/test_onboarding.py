import base64

import pytest

from tests.kit.missions import handle_of, talking
from tests.kit.talk import Talker
from timon_core import Conflict, Forbidden, InvalidInput, Unauthenticated

PICTURE = "data:image/gif;base64," + base64.b64encode(b"GIF89a").decode()


@pytest.fixture
def main(timon):
    return handle_of(timon, timon.setup.start().mission_id)


def assert_shut_out(caller):
    for call in caller.setup.request_avatar, caller.setup.finish:
        with pytest.raises(Forbidden, match="only there"):
            call()
    with pytest.raises(Forbidden, match="only there"):
        caller.setup.set_soul(content="Rude.")


def test_setup_tools_work_only_in_that_conversation_while_it_is_pending(timon, agent):
    assert_shut_out(timon)
    main = handle_of(timon, timon.setup.start().mission_id)
    assert timon.setup.start().mission_id == 2
    assert_shut_out(agent)

    assert main.setup.finish().state == "done"

    assert_shut_out(main)
    with pytest.raises(Conflict, match="set up already"):
        timon.setup.start()


def test_skipped_setup_is_closed_and_can_be_started_again(timon, main):
    timon.setup.skip()

    with pytest.raises(Unauthenticated):
        main.setup.finish()
    assert handle_of(timon, timon.setup.start().mission_id).setup.finish().state == "done"


def test_soul_is_refined_within_its_limits_and_leaves_the_agent_as_it_was(timon, main):
    before = timon.agents.get("main")
    main.setup.set_soul(content="Brisk.", objective="o" * 2000)

    main.setup.set_soul(content="c" * 20_000)

    with pytest.raises(InvalidInput, match="20,000"):
        main.setup.set_soul(content="c" * 20_001, objective="Lost.")
    with pytest.raises(InvalidInput, match="2,000"):
        main.setup.set_soul(content="Lost.", objective="o" * 2001)
    docs = {doc.name: doc.content for doc in timon.identity.list("main").items}
    assert docs == {"SOUL.md": "c" * 20_000, "OBJECTIVE.md": "o" * 2000}
    assert timon.agents.get("main") == before


def test_avatar_card_is_pending_until_a_picture_is_really_set(timon, main):
    status = main.setup.request_avatar()

    assert (status.choice, main.setup.request_avatar().card_id) == (None, status.card_id)
    with pytest.raises(Conflict, match="no picture yet"):
        timon.cards.answer(status.card_id, "set")
    timon.avatars.set("main", data_url=PICTURE)
    card = timon.cards.answer(status.card_id, "set")
    assert "set your picture" in timon.missions.transcript(card.mission_id).items[-1].text


def test_tour_is_offered_once_after_the_setup_to_each_account(timon, main, kim):
    assert timon.tour.status().state == "waiting"
    main.setup.finish()
    assert timon.tour.status().state == "offered"

    assert timon.tour.end().state == "declined"

    assert kim.tour.status().state == "offered"
    assert kim.tour.start().state == timon.tour.start().state == "running"


def test_pages_open_at_once_only_for_the_running_tours_own_mission(timon, agent):
    guide = handle_of(timon, timon.tour.start().mission_id)

    def state_after(call, *values, **named):
        return timon.cards.get(call(*values, **named).card_id).state

    assert state_after(guide.proposals.navigate, "/graph") == "shown"
    assert timon.events.list().items[-1].data["path"] == "/graph"
    assert state_after(guide.proposals.nav, hidden=["/"]) == "open"
    assert state_after(agent.proposals.navigate, "/graph") == "open"
    id = timon.tour.end().mission_id
    timon.missions.send(id, message="One more question")
    assert state_after(handle_of(timon, id).proposals.navigate, "/graph") == "open"


def test_profile_belongs_to_the_launching_account(timon, kim):
    talking(timon, by=kim).onboarding.profile_set("beginner")

    assert kim.onboarding.profile_get().profile == "beginner"
    assert timon.onboarding.profile_get().profile is None


def test_main_agent_is_briefed_for_the_setup_and_for_the_tour(stage):
    timon, talker = stage.timon, Talker(stage)
    timon.agents.update("main", backend="acme.talker")

    setup, tour = timon.setup.start().mission_id, timon.tour.start().mission_id
    stage.run()

    assert "setup_set_soul" in talker.prompt(setup, turn=1)
    assert "## beginner" in talker.prompt(tour, turn=1)


def test_setup_that_never_answered_follows_a_new_backend_and_skip_leaves_nothing_waiting(timon):
    first = timon.setup.start().mission_id
    assert timon.setup.start().mission_id == first

    timon.config.set("default_backend", "codex")
    second = timon.setup.start().mission_id
    timon.setup.skip()

    assert timon.missions.get(second).backend == "codex"
    assert {timon.missions.get(id).outcome for id in (first, second)} == {"stopped"}
    assert timon.setup.start().state == "pending"


def test_ended_tour_leaves_no_form_and_no_turn(timon):
    id = timon.tour.start().mission_id
    handle_of(timon, id).forms.question(questions=[{"question": "Who are you?"}], seconds=0)

    timon.tour.end()

    assert timon.missions.get(id).outcome == "stopped"
    assert timon.cards.list(waiting=True).items == ()


def test_undo_puts_the_screen_back_but_never_over_a_later_change(timon):
    agent, before = talking(timon), timon.widgets.get("cockpit")
    first, second = (
        agent.proposals.widgets("cockpit", zones=[{"name": "top", "widgets": [name]}]).card_id
        for name in ("agenda", "spend")
    )
    timon.cards.answer(first, "apply"), timon.cards.answer(second, "apply")

    with pytest.raises(Conflict, match="has changed since"):
        timon.cards.undo(first)
    timon.cards.undo(second), timon.cards.undo(first)

    assert timon.widgets.get("cockpit") == before
