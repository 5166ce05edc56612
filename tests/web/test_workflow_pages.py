import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.kit.missions import talking
from tests.kit.workflows import graph, node, publish, say
from tests.web.visitor import (
    answering_late,
    confirm,
    expect,
    fill,
    press,
    serious_flaws,
    submit,
    wait_for_answers,
)
from timon_core.records import WorkflowEdge
from timon_http.web import flowchart
from timon_http.web.screen import Screen

TRAP = "\"'></textarea><script>hit()</script>"


def box(page, id):
    return page.locator(f"#node-{id} .box")


def choose(page, id):
    box(page, id).click()
    expect(panel := page.get_by_role("region", name=f"Node {id}", exact=True)).to_be_visible()
    return panel


def add_node(page, opener, name, type, settings):
    press(page, opener)
    dialog = page.locator("dialog.sheet")
    dialog.get_by_label("Name", exact=True).fill(name)
    dialog.locator("[name=type]").select_option(type)
    fill(dialog.locator(f"fieldset[data-is={type}]"), settings)
    press(dialog, "Add node")
    expect(box(page, name)).to_be_visible()


def settings_of(timon, id):
    return timon.workflows.get("flow").draft.node(id).settings


def test_workflow_is_drawn_published_and_followed(timon, page):
    page.goto("/workflows")
    submit(page, "New workflow", "Create workflow", {"Name": "flow"})
    choose(page, "start")
    add_node(page, "Add a node after done", "live", "condition", {"When": "input.env=prod\n"})
    add_node(page, "Add a node", "ask", "approval", {"Question": "Ship {{input.tag}}?"})
    expect(page.locator("#problems")).to_contain_text("Node ask: No way leads to it")
    panel = choose(page, "live")
    panel.get_by_label("Lead then to").select_option("ask")
    press(panel, "Connect then")
    expect(page.locator("#problems")).to_have_count(0)
    assert serious_flaws(page) == []
    press(page, "Publish")
    expect(page.get_by_text("Version 1", exact=True)).to_be_visible()

    submit(page, "Run", "Run", {"Tag": "v2", "Env": "prod"})
    expect(page.get_by_text("No engine is running")).to_be_visible()
    timon.engine.tick()
    expect(box(page, "ask")).to_contain_text("Waiting")
    expect(page.get_by_role("region", name="ask waits for you")).to_contain_text("Ship v2?")
    expect(page.locator(".wire.is-taken")).to_have_count(2)
    assert serious_flaws(page) == []
    submit(page, "Approve", "Approve", {"Comment": "Go"})

    expect(page.locator("#state")).to_have_text("Done")
    assert timon.workflows.status(1).nodes[-1].output == {"by": "owner", "comment": "Go"}


def test_edit_keeps_typing_through_a_refusal_a_redraw_and_a_stray_click(timon, page):
    call = node("http", url="https://example.com/a")
    publish(timon, "start > call, call > tell", call=call, tell=say("Hello"))
    page.goto("/workflows/flow")
    panel = choose(page, "call")
    fill(panel, {"Body": "{}", "Repeatable": True})
    press(panel, "Save")
    expect(panel).to_contain_text("Node call: A GET has no body.")

    timon.workflow_drafts.node_update("flow", "call", settings={"url": "https://example.com/b"})
    expect(box(page, "call")).to_contain_text("example.com/b")
    box(page, "tell").click()
    press(page.get_by_role("dialog", name="Confirm"), "Cancel")
    fill(panel, {"Method": "POST"})
    press(panel, "Save")
    expect(panel).to_contain_text("changed meanwhile")
    wait_for_answers(page)
    press(panel, "Save")
    expect(panel).to_contain_text("Saved.")

    wanted = {"url": "https://example.com/b", "method": "POST", "body": "{}", "repeatable": True}
    assert settings_of(timon, "call") == wanted
    press(panel, "Remove the edge from done to tell")
    expect(box(page, "tell")).to_contain_text("Problem")
    choose(page, "tell")
    confirm(page, "Remove tell")
    expect(box(page, "tell")).to_have_count(0)


@pytest.mark.parametrize(("verb", "message"), [("Accept", "New"), ("Reject", "Old")])
def test_proposal_shows_as_a_difference(timon, page, verb, message):
    publish(timon, "start > tell, tell > gone", tell=say("Old"), gone=say("Bye"))
    better = graph("start > tell, tell > nap", tell=say("New"), nap=node("wait", seconds=5))
    page.goto("/workflows/flow")
    talking(timon).workflow_proposals.create("flow", definition=better, rationale="Rest")
    page.get_by_role("link", name="Proposal 1").click()

    for id, mark in {"tell": "Changed", "nap": "Added", "gone": "Removed"}.items():
        expect(box(page, id)).to_contain_text(mark)
    expect(page.locator("del").first).to_have_text("Old")
    expect(page.locator("ins").first).to_have_text("New")
    assert serious_flaws(page) == []
    press(page, verb)

    page.wait_for_url("**/workflows/flow")
    assert settings_of(timon, "tell") == {"message": message}


def test_button_leads_on_although_a_redraw_took_it_away_before_its_answer(timon, page):
    publish(timon, "start > tell", tell=say("Old"))
    better = graph("start > tell", tell=say("New"))
    talking(timon).workflow_proposals.create("flow", definition=better, rationale="Newer")
    page.goto("/workflows/flow/proposals/1")

    with answering_late(page, "workflow_proposals.accept"):
        press(page, "Accept")
        expect(page.locator("#accept")).to_have_count(0)

    expect(page).to_have_url("/workflows/flow")


def test_approval_is_answered_from_the_cockpit(timon, page):
    publish(timon, "start > ask", ask=node("approval", question="Ship it?"))
    page.goto("/cockpit")
    id = timon.workflows.run("flow").id
    timon.engine.tick()
    expect(question := page.get_by_role("main").get_by_text("Ship it?")).to_be_visible()

    submit(page, "Reject", "Reject")

    expect(question).to_have_count(0)
    assert timon.workflows.status(id).state == "failed"


def test_markup_stays_text_in_a_run_and_in_the_editor(timon):
    publish(timon, "start > tell, tell > ask", tell=say(TRAP), ask=node("approval", question=TRAP))
    timon.workflows.run("flow", input={TRAP: TRAP})
    timon.engine.tick()
    shown = {
        "workflow-run": {"run_id": "1"},
        "workflow": {"id": "flow", "node": "ask"},
        "workflow-answer": {"run_id": "1", "node_id": "ask"},
        "attention": {},
    }

    for name, parameters in shown.items():
        html = Screen(timon).content(name, parameters)
        assert "hit()" in html
        assert "<script>" not in html


@given(st.sets(st.tuples(*[st.sampled_from("abcdefg")] * 2, st.sampled_from(["done", "else"]))))
def test_any_graph_is_drawn_inside_its_frame_with_no_node_on_another(links):
    edges = [WorkflowEdge(source=a, target=b, port=port) for a, b, port in sorted(links)]

    chart = flowchart.draw(list("abcdefg"), edges)

    assert [wire.edge for wire in chart.wires] == edges
    for x, y in chart.corners.values():
        assert 0 <= x <= chart.width - flowchart.WIDTH
        assert 0 <= y <= chart.height - flowchart.HEIGHT
    for (x, y), (other_x, other_y) in itertools.combinations(chart.corners.values(), 2):
        assert y != other_y or abs(x - other_x) > flowchart.WIDTH


def test_node_is_renamed_and_the_graph_stays_beside_a_long_panel(timon, page):
    publish(timon, "start > look", look=node("agent", prompt="Look", routes=list("abcdef")))
    page.goto("/workflows/flow")

    choose(page, "look").get_by_label("Add a node after failed").scroll_into_view_if_needed()
    expect(box(page, "look")).to_be_in_viewport()
    submit(page, "Rename look", "Rename", {"Name": "sort"})

    expect(box(page, "sort")).to_be_visible()
