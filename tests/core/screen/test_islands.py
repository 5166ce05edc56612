import contextlib
import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.kit.missions import talking
from timon_core import Conflict, Forbidden, InvalidInput, NotFound
from timon_core.rules.screen import geometry, islands
from timon_core.rules.screen.catalog import PAGE, Content

OWN, TERMINAL, BOARD = {"kind": "page"}, {"kind": "terminal"}, {"kind": "board"}


def island(*tabs, **fields):
    return {"tabs": list(tabs), **fields}


def split(direction, *children):
    return {"split": direction, "children": list(children)}


def zones(start, count):
    return [{"kind": "zone", "zone": f"z{number}"} for number in range(start, start + count)]


def drawn(timon, view="chat", **where):
    """Each island's tabs and its box."""
    return {
        each.id: ([tab.key for tab in each.tabs], (each.box.x, each.box.y, each.box.width))
        for each in timon.islands.get(view, **where).islands
    }


def test_proposal_is_sketched_to_scale_and_changes_nothing_until_applied(timon, agent):
    wanted = split("row", island(OWN, size=70), split("column", island(TERMINAL), island(BOARD)))

    card = timon.cards.get(agent.proposals.islands("chat", arrangement=wanted).card_id)

    assert [(i["tabs"], i["new"], *i["box"].values()) for i in card.body["islands"]] == [
        (["Chat"], False, 0, 0, 70, 100),
        (["Terminal"], True, 70, 0, 30, 50),
        (["Board"], True, 70, 50, 30, 50),
    ]
    assert drawn(timon) == {1: (["page"], (0, 0, 100))}
    timon.cards.answer(card.id, "apply")
    assert drawn(timon) == {
        1: (["page"], (0, 0, 70)),
        2: (["terminal"], (70, 0, 30)),
        3: (["board"], (70, 50, 30)),
    }


@pytest.mark.parametrize(
    ("side", "box"),
    [("right", (50, 0, 50)), ("left", (0, 0, 50)), ("below", (0, 50, 100)), ("above", (0, 0, 100))],
)
def test_content_opens_on_each_side_and_takes_the_focus(timon, side, box):
    shown = timon.islands.arrange("chat", content=TERMINAL, side=side)

    assert drawn(timon)[2] == (["terminal"], box)
    assert [each.id for each in shown.islands if each.focused] == [2]


def test_open_content_is_moved_however_it_is_spelled(timon, acme):
    timon.islands.arrange("chat", project="acme", content=TERMINAL)

    timon.islands.arrange(
        "chat", project="acme", content=TERMINAL | {"project": "Acme"}, side="tab"
    )

    assert drawn(timon, project="acme") == {1: (["page", "terminal"], (0, 0, 100))}


def test_whole_arrangement_keeps_the_islands_whose_contents_stay(timon):
    timon.islands.arrange("chat", content=TERMINAL)
    timon.islands.arrange("chat", content=BOARD)

    wanted = split("row", island(TERMINAL), island({"kind": "graph"}), island(OWN))
    again = timon.islands.arrange("chat", arrangement=wanted)

    assert list(drawn(timon)) == [2, 4, 1]
    assert timon.islands.arrange("chat", arrangement=again.arrangement) == again


def test_apply_is_refused_once_the_target_has_been_closed(timon, agent):
    timon.islands.arrange("chat", content=BOARD)
    id = agent.proposals.islands("chat", content=TERMINAL, island=2).card_id
    timon.islands.close("chat", tab="board")
    timon.islands.arrange("chat", content={"kind": "graph"})

    with pytest.raises(Conflict, match="Island 2 is not on the screen"):
        timon.cards.answer(id, "apply")

    assert timon.cards.get(id).state == "open"


def test_permission_is_checked_at_the_proposal_and_again_at_apply(timon, kim):
    agent = talking(timon, by=kim)
    assert "terminal" not in [each.kind for each in agent.islands.get("chat").catalog]
    with pytest.raises(Forbidden, match="terminal:open"):
        agent.proposals.islands("chat", content=TERMINAL)

    timon.users.update("kim", role="admin")
    id = agent.proposals.islands("chat", content=TERMINAL).card_id
    kim.islands.arrange("board", content=TERMINAL)
    timon.users.update("kim", role="member")

    with pytest.raises(Forbidden, match="terminal:open"):
        kim.cards.answer(id, "apply")
    assert not kim.islands.get("board").islands[1].tabs[0].available


def test_one_card_sets_islands_zones_and_columns_for_several_projects(timon, acme):
    card = talking(timon, project="acme").proposals.islands(
        "chat",
        arrangement=split("row", island(OWN), island({"kind": "zone", "zone": "day"})),
        zones=[{"name": "day", "widgets": ["agenda", "missions"]}],
        columns=[{"name": "missions", "collapsed": True}],
        also_projects=["", "acme"],
    )

    assert timon.cards.answer(card.card_id, "apply").body["projects"] == ["acme", ""]
    for project in "acme", "":
        widgets = timon.widgets.get("chat", project=project)
        assert widgets.zones[-1].widgets == ("agenda", "missions")
        assert widgets.columns[0].collapsed


def nested(levels):
    tree = island(OWN)
    for level, zone in enumerate(zones(0, levels)):
        tree = split(("row", "column")[level % 2], tree, island(zone))
    return tree


LIMITS = {
    "islands": lambda n: split("row", island(OWN), *map(island, zones(0, n - 1))),
    "levels of splits": nested,
    "tabs in one island": lambda n: island(OWN, *zones(0, n - 1)),
    "tabs": lambda n: split(
        "row", island(OWN, *zones(0, 11)), island(*zones(11, 12)), island(*zones(23, n - 24))
    ),
}


@pytest.mark.parametrize(("noun", "most"), list(zip(LIMITS, (8, 3, 12, 32), strict=True)))
def test_limit_is_reached_and_not_passed(agent, noun, most):
    assert agent.proposals.islands("chat", arrangement=LIMITS[noun](most)).card_id

    with pytest.raises(InvalidInput, match=f"{most + 1} {noun}, and may have {most}"):
        agent.proposals.islands("chat", arrangement=LIMITS[noun](most + 1))


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({}, InvalidInput, "No content or arrangement"),
        ({"content": BOARD, "arrangement": island(OWN)}, InvalidInput, "Both"),
        ({"content": {"kind": "tv"}}, InvalidInput, "no content 'tv'"),
        ({"content": {"kind": "browser"}}, InvalidInput, "browser has no agent"),
        ({"content": {"kind": "browser", "agent": "nobody"}}, NotFound, "nobody"),
        ({"content": {"kind": "file"}}, InvalidInput, "file has no path"),
        ({"content": {"kind": "file", "path": "a.py"}}, InvalidInput, "has no project"),
        ({"content": {"kind": "task", "id": 9}}, NotFound, "9"),
        ({"content": {"kind": "widget", "widget": "clock"}}, InvalidInput, "no widget 'clock'"),
        ({"content": TERMINAL | {"path": "x"}}, InvalidInput, "takes no path"),
        ({"content": OWN}, InvalidInput, "keeps its island"),
        ({"content": BOARD, "island": 1, "also_projects": [""]}, InvalidInput, "one project's"),
        ({"content": BOARD, "also_projects": ["nothing"]}, NotFound, "nothing"),
        ({"arrangement": island(BOARD)}, InvalidInput, "page has no island"),
        ({"arrangement": island(OWN, BOARD, BOARD)}, InvalidInput, "'board' is there 2 times"),
        ({"arrangement": island(OWN, shown=1)}, InvalidInput, "shown is 1"),
        ({"arrangement": {"children": [island(OWN)]}}, InvalidInput, "has children"),
        ({"arrangement": nested(400)}, InvalidInput, "nested more than 50 deep"),
    ],
)
def test_bad_proposal_raises_no_card(timon, agent, change, error, message):
    with pytest.raises(error, match=message):
        agent.proposals.islands("chat", **change)

    assert timon.cards.list().items == ()


def test_saved_layout_brings_back_islands_at_their_size(timon, agent):
    timon.islands.arrange("chat", content=TERMINAL)
    timon.islands.resize("chat", divider="1-2", share=65)
    agent.islands.preset_save("chat", name="Code")
    timon.layouts.reset("chat")

    timon.layouts.apply("chat", name="Code")

    assert drawn(timon) == {1: (["page"], (0, 0, 65)), 3: (["terminal"], (65, 0, 35))}


SIDES = ("right", "left", "below", "above", "tab", "close", "resize")


@given(
    st.lists(st.tuples(st.sampled_from(SIDES), st.integers(1, 9), st.integers(5, 95)), max_size=25)
)
def test_islands_always_tile_the_view_and_lose_nothing(steps):
    tree, open_now = islands.WHOLE_PAGE, {PAGE}
    for new_id, (step, number, pick) in enumerate(steps, 2):
        content, lines = Content(kind="task", id=number), list(geometry.dividers(tree))
        if step == "close":
            tree, open_now = islands.closed(tree, content), open_now - {content}
        elif step == "resize" and lines:
            tree = geometry.resized(tree, lines[number % len(lines)].name, pick)
        elif step != "resize":
            at = tree.islands[pick % len(tree.islands)].id
            with contextlib.suppress(InvalidInput):
                tree = islands.opened(tree, content, at=at, side=step, new_id=new_id)
                open_now |= {content}

    boxes = [box for node, box in geometry.boxes(tree) if node.id]
    assert sum(box.width * box.height for box in boxes) == pytest.approx(10_000, abs=5)
    assert sorted(tree.contents, key=str) == sorted(open_now, key=str)
    assert all(0 <= each.shown < len(each.tabs) for each in tree.islands)
    assert tree.holder(PAGE).id == 1
    again = islands.rearranged(tree, tree, itertools.count(99))
    assert [each.id for each in again.islands] == [each.id for each in tree.islands]


def test_card_sketches_the_other_projects_if_the_first_is_arranged_already(timon, agent, acme):
    wanted = split("row", island(OWN), island(TERMINAL))
    timon.islands.arrange("chat", arrangement=wanted)

    id = agent.proposals.islands("chat", arrangement=wanted, also_projects=["acme"]).card_id

    sketched = timon.cards.get(id).body["islands"]
    assert [(each["tabs"], each["new"]) for each in sketched] == [
        (["Chat"], False),
        (["Terminal"], True),
    ]


@pytest.mark.parametrize("path", ["../notes.md", "docs/../../notes.md", "/etc/hostname", "./"])
def test_file_outside_the_project_is_refused_when_it_is_proposed(agent, acme, path):
    with pytest.raises(InvalidInput, match="within the project's folder"):
        agent.proposals.islands("chat", project="acme", content={"kind": "file", "path": path})


def test_browser_is_moved_however_its_agent_is_spelled(timon):
    for name in ("main", "Main"):
        timon.islands.arrange("chat", content={"kind": "browser", "agent": name})

    assert [tabs for tabs, _ in drawn(timon).values()] == [["page"], ["browser:main"]]


def test_card_says_what_each_of_the_other_projects_would_lose(timon, agent, acme):
    timon.islands.arrange("chat", project="acme", content=BOARD)

    id = agent.proposals.islands(
        "chat",
        arrangement=split("row", island(OWN), island(TERMINAL)),
        columns=[{"name": "aside", "collapsed": True}],
        also_projects=["acme"],
    ).card_id

    assert timon.cards.get(id).body["words"] == [
        "Collapse the right column",
        "Close Board, in the chat of acme",
    ]
