import pytest

from tests.kit.missions import talking
from tests.kit.plugins import examples, installing
from timon_core import Conflict, Forbidden, InvalidInput

AGENDA_LEFT = [{"name": "left", "widgets": ["agenda", "tasks"]}]
STANDUP = "".join(code for code in examples() if "Standup" in code)


def zones(timon, view="cockpit", **where):
    return {zone.name: list(zone.widgets) for zone in timon.widgets.get(view, **where).zones}


def last_told(timon, card):
    return timon.missions.transcript(card.mission_id).items[-1].text


def test_proposal_changes_nothing_until_it_is_applied(timon, agent):
    before = zones(timon)

    id = agent.proposals.widgets("cockpit", zones=AGENDA_LEFT).card_id

    assert zones(timon) == before
    assert timon.notifications.list().items[0].data["card_id"] == id
    assert timon.cards.get(id).body["words"] == ["Take out Needs you, TO DO"]
    card = timon.cards.answer(id, "apply")
    assert zones(timon) == before | {"left": ["agenda", "tasks"], "middle": []}
    assert agent.widgets.get("cockpit").taken_out == ("attention", "todo")
    assert "has applied it" in last_told(timon, card)
    with pytest.raises(Conflict, match="answered"):
        timon.cards.answer(id, "apply")


def test_ignoring_changes_nothing_and_the_agent_is_told(timon, agent):
    before = zones(timon)

    card = timon.cards.answer(
        agent.proposals.widgets("cockpit", zones=AGENDA_LEFT).card_id, "ignore"
    )

    assert zones(timon) == before
    assert "nothing has changed" in last_told(timon, card)


def test_proposal_keeps_what_the_person_changed_meanwhile(timon, agent):
    id = agent.proposals.widgets("cockpit", zones=AGENDA_LEFT).card_id
    timon.widgets.arrange("cockpit", zones=[{"name": "top", "widgets": ["spend"]}])

    timon.cards.answer(id, "apply")

    assert zones(timon)["top"] == ["spend"]


def test_only_the_launching_account_applies_and_only_its_screen_changes(timon, kim):
    before = zones(timon)
    id = talking(timon, by=kim).proposals.widgets("cockpit", zones=AGENDA_LEFT).card_id

    with pytest.raises(InvalidInput, match="does not offer 'apply'"):
        timon.cards.answer(id, "apply")
    kim.cards.answer(id, "apply")

    assert zones(kim)["left"] == ["agenda", "tasks"]
    assert zones(timon) == before


def test_agent_cannot_arrange_or_answer(agent):
    id = agent.proposals.widgets("cockpit", zones=AGENDA_LEFT).card_id

    with pytest.raises(Forbidden):
        agent.widgets.arrange("cockpit", zones=AGENDA_LEFT)
    with pytest.raises(Forbidden):
        agent.cards.answer(id, "apply")


def test_column_changes_are_put_in_words_and_applied(timon, agent):
    tabs = [{"zone": "work", "name": "Now"}, {"zone": "later", "name": "This week"}]
    columns = [
        {"name": "aside", "side": "left", "width": 400, "tabs": tabs, "shown": "later"},
        {"name": "missions", "collapsed": True, "second": True, "second_width": 250},
    ]
    filled = [
        {"name": "later", "widgets": ["agenda"]},
        {"name": "missions-second", "widgets": ["todo"]},
    ]

    card = timon.cards.get(agent.proposals.widgets("chat", columns=columns, zones=filled).card_id)
    timon.cards.answer(card.id, "apply")

    assert card.body["words"] == [
        "Swap the two columns",
        "Make the left column 400 pixels wide",
        "Rename the tab “Work” to “Now”",
        "Open the tab “This week” in the left column",
        "Show the tab “This week”",
        "Collapse the right column",
        "Open a second column beside the right column",
        "Make the second column beside the right column 250 pixels wide",
    ]
    left, right = timon.widgets.get("chat").columns
    assert (left.name, left.width, left.shown, right.collapsed) == ("aside", 400, "later", True)
    assert zones(timon, "chat")["missions-second"] == ["todo"]


def test_closing_a_tab_takes_its_widgets_out(timon):
    after = timon.widgets.arrange("chat", columns=[{"name": "aside", "tabs": [{"zone": "new"}]}])

    assert after.taken_out == ("tasks", "todo")
    assert after.columns[1].shown == "new"


def test_each_project_has_its_chat_and_a_mission_means_its_own(timon, acme):
    agent = talking(timon, project="acme")
    card = agent.proposals.widgets("chat", zones=[{"name": "work", "widgets": ["spend"]}])

    timon.cards.answer(card.card_id, "apply")

    assert zones(timon, "chat", project="ACME")["work"] == ["spend"]
    assert zones(timon, "chat")["work"] == zones(agent, "chat", project="")["work"] != ["spend"]


@pytest.mark.parametrize(
    ("view", "change", "message"),
    [
        ("cockpit", {}, "No change"),
        ("cockpit", {"zones": [{"name": "attic", "widgets": []}]}, "no zone 'attic'.*top, left"),
        (
            "cockpit",
            {"zones": [{"name": "top", "widgets": ["clock"]}]},
            "no widget 'clock'.*agenda",
        ),
        ("cockpit", {"zones": [{"name": "top", "widgets": ["todo", "todo"]}]}, "todo .* 2 times"),
        ("cockpit", {"zones": AGENDA_LEFT * 2}, "zone left .* 2 times"),
        ("cockpit", {"columns": [{"name": "aside"}]}, "Only a chat"),
        ("chat", {"columns": [{"name": "aside", "width": 5}]}, "5 is not a valid width"),
        ("chat", {"columns": [{"name": "aside", "tabs": []}]}, "no tab"),
        ("chat", {"columns": [{"name": "aside", "shown": "gone"}]}, "no tab 'gone'"),
        ("chat", {"columns": [{"name": "aside", "tabs": [{"zone": "missions"}]}]}, "2 times"),
    ],
)
def test_bad_proposal_raises_no_card(timon, agent, view, change, message):
    with pytest.raises(InvalidInput, match=message):
        agent.proposals.widgets(view, **change)

    assert timon.cards.list().items == ()


def test_saved_layout_brings_back_the_widgets_and_leaves_the_islands(timon, agent, kim):
    timon.widgets.arrange("cockpit", zones=AGENDA_LEFT)
    wanted = zones(timon)

    agent.widgets.preset_save("cockpit", name="Café")

    assert zones(timon) == wanted
    timon.layouts.reset("cockpit")
    assert zones(timon) == zones(kim)
    timon.islands.arrange("cockpit", content={"kind": "board"})
    timon.layouts.apply("cockpit", name="CAFÉ")
    assert zones(timon) == wanted
    assert len(timon.islands.get("cockpit").islands) == 2
    assert kim.layouts.list().items == ()


def test_saved_layouts_are_bounded_and_a_name_is_replaced(timon):
    for number in range(50):
        timon.widgets.preset_save("agents", name=f"L{number}")

    assert timon.islands.preset_save("agents", name="l7").islands
    with pytest.raises(Conflict, match="50 saved layouts"):
        timon.widgets.preset_save("agents", name="One more")


def test_plugins_widget_is_refused_at_the_proposal_and_again_at_apply(timon, agent, kim, tmp_path):
    wanted = [{"name": "top", "widgets": ["blocked"]}]
    for_admins = STANDUP.replace("operation=", 'permission="audit:read", operation=')
    with installing(tmp_path / "site", standup=for_admins):
        timon.plugins.set_enabled("standup")
        with pytest.raises(Forbidden, match="audit:read"):
            talking(timon, by=kim).proposals.widgets("cockpit", zones=wanted)
        id = agent.proposals.widgets("cockpit", zones=wanted).card_id

        timon.plugins.set_enabled("standup", enabled=False)

        with pytest.raises(InvalidInput, match=r"no widget 'blocked'.*while the plugin is on"):
            timon.cards.answer(id, "apply")


def test_plugin_cannot_replace_a_widget(timon, tmp_path):
    with installing(tmp_path / "site", standup=STANDUP.replace('"blocked"', '"tasks"')):
        (plugin,) = (each for each in timon.plugins.list().items if each.name == "standup")

    assert "name tasks is taken" in plugin.problem


def test_column_is_given_once(agent):
    twice = [{"name": "aside", "side": "left"}, {"name": "aside", "side": "right"}]

    with pytest.raises(InvalidInput, match="column aside would be there 2 times"):
        agent.proposals.widgets("chat", columns=twice)
