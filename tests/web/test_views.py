"""What needs no browser."""

from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from timon_core import Timon
from timon_core.rules.screen.catalog import View
from timon_http.web.cures import buttons
from timon_http.web.forms import arguments_from
from timon_http.web.screen import Screen
from timon_http.web.site import FRAGMENTS, MENU, PAGES
from timon_http.web.text import sentence
from timon_http.web.views import board
from timon_http.web.views.graph import arrange


def test_every_page_and_fragment_draws_in_an_empty_home(timon):
    screen = Screen(timon)

    for item in MENU:
        assert 'aria-current="page"' in screen.page(item.path, {}), item
    for name in FRAGMENTS:
        assert screen.content(name, {}).strip(), name
    assert {item.path for item in MENU} <= PAGES.keys()


@pytest.mark.parametrize(
    ("name", "parameters", "said"),
    [
        ("board", {"done": "many"}, "&#39;many&#39; is not a valid done"),
        ("board", {"search": ["a", "b"]}, "is not a valid search"),
        ("task", {"id": "7"}, "There is no task"),
        ("../layout", {}, "There is no fragment"),
    ],
)
def test_bad_parameter_is_refused_in_the_fragments_place(timon, name, parameters, said):
    assert said in Screen(timon).content(name, parameters)


@pytest.mark.parametrize("view", get_args(View))
def test_zones_of_any_view_are_drawn(timon, view):
    html = Screen(timon).content("zones", {"view": view})

    assert ("data-zone=" in html) == (view in ("cockpit", "agents"))


def test_remembered_project_that_is_gone_shows_the_whole_board(stage):
    stage.add("Still here")

    assert "Still here" in Screen(stage.timon).content("board", {"project": "x", "agent": "y"})


def test_pinned_widget_has_no_project_selector(stage):
    for name in ("tasks", "todo"):
        assert "<select" in Screen(stage.timon).fragment(name, project="acme")
        assert "<select" not in Screen(stage.timon).fragment(name, project="acme", pinned=True)


def test_spent_budget_is_cured_by_its_button(stage, timon):
    id = stage.add()
    timon.budgets.chain_set(id, turns=1)
    stage.run()

    (cure,) = buttons(stage.why(id).actions, can=bool)
    timon.call(cure.operation, arguments_from(Timon.operation(cure.operation), cure.arguments))
    stage.run()

    assert stage.task(id).merged_sha


def test_sentence_marks_commands_and_tasks_and_escapes_the_rest():
    assert sentence("<b> #3: `a <i> #4` x#5") == (
        '&lt;b&gt; <a href="/tasks/3">#3</a>: <code>a &lt;i&gt; #4</code> x#5'
    )


@given(st.lists(st.sets(st.integers(0, 11), max_size=3), max_size=12))
def test_graph_puts_each_task_in_its_own_place_right_of_its_needs(lists):
    needs = {id: [each for each in needed if each < id] for id, needed in enumerate(lists)}

    places = arrange(needs)

    assert len(set(places.values())) == len(needs)
    assert all(places[each][0] < places[id][0] for id in needs for each in needs[id])


def test_task_that_moves_while_the_board_is_read_shows_once(stage, timon, monkeypatch):
    id, read = stage.add(type="chore"), type(timon.board).column
    timon.tasks.block(id, reason="No key")

    def column(area, *, status, **filters):
        if status == "BLOCKED":  # It goes to a column that has been read.
            stage.query("UPDATE task SET status = 'PENDING', blocked_reason = NULL")
        return read(area, status=status, **filters)

    monkeypatch.setattr(type(timon.board), "column", column)
    columns = board.board(timon)["columns"]

    assert [status for status, each in columns.items() if each.items] == ["BLOCKED"]
