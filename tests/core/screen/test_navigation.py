import pytest

from tests.kit.missions import talking
from tests.kit.workflows import publish, say
from timon_core import Forbidden, InvalidInput, NotFound


def test_menu_proposal_is_the_whole_list_and_waits_for_apply(timon, agent, kim):
    timon.nav.set(hidden=["/cockpit"])

    id = agent.proposals.nav(hidden=["/graph", "/"], note="n" * 300).card_id

    assert agent.nav.get().hidden == ("/cockpit",)
    timon.cards.answer(id, "apply")
    assert (agent.nav.get().hidden, kim.nav.get().hidden) == (("/", "/graph"), ())
    timon.cards.answer(agent.proposals.nav(hidden=[]).card_id, "apply")
    assert agent.nav.get().hidden == ()


def test_menu_proposal_names_only_entries_and_has_a_short_note(agent):
    with pytest.raises(InvalidInput, match="'/tasks/1' is not in the menu"):
        agent.proposals.nav(hidden=["/tasks/1"])
    with pytest.raises(InvalidInput, match="300 characters"):
        agent.proposals.nav(note="n" * 301)


@pytest.mark.parametrize(
    ("path", "title"),
    [
        ("/?search=a%20b", "Board"),
        ("/agents/main", "Settings of main"),
        ("/chat/1/", "Mission 1"),
    ],
)
def test_page_is_a_card_whose_answer_the_agent_is_told(timon, agent, path, title):
    card = timon.cards.get(agent.proposals.navigate(path).card_id)

    assert (card.title, card.choices[0].label) == (f"Go to {title}", "Go there")
    timon.cards.answer(card.id, "go")
    assert f"gone to {path}" in timon.missions.transcript(card.mission_id).items[-1].text


@pytest.mark.parametrize(
    "path",
    ["https://example.com/", "//example.com", "/\\example.com", "?a=b", "/api/tasks", "/sign-in"],
)
def test_only_a_page_of_timon_can_be_named(agent, path):
    with pytest.raises(InvalidInput, match="not a page of Timon"):
        agent.proposals.navigate(path)


def test_page_must_exist_and_be_the_accounts_to_see(timon, agent, kim):
    with pytest.raises(NotFound):
        agent.proposals.navigate("/tasks/7")
    with pytest.raises(Forbidden):
        talking(timon, by=kim).proposals.navigate("/chat/1")


@pytest.mark.parametrize(
    "path",
    ["/pipelines/9", "/workflows/gone", "/workflows/flow/runs/9", "/workflows/flow/proposals/9"],
)
def test_page_of_an_automation_must_exist_too(timon, agent, path):
    publish(timon, "start > tell", tell=say("Hi"))
    run = timon.workflows.run("flow").id
    assert agent.proposals.navigate(f"/workflows/flow/runs/{run}").card_id

    with pytest.raises(NotFound):
        agent.proposals.navigate(path)


def test_member_is_not_led_to_a_page_that_would_refuse_them(timon, agent, kim):
    guide = talking(timon, by=kim)

    for listed in (lambda of: of.nav.get().entries, lambda of: of.nav.routes().items):
        kept_back = {route.path for route in {*listed(agent)} - {*listed(guide)}}
        assert kept_back == {"/secrets", "/users", "/audit"}
    with pytest.raises(Forbidden, match="users:manage"):
        guide.proposals.navigate("/users")
