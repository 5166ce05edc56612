import pytest

from tests.kit.workflows import node, publish
from tests.web.visitor import expect, press, serious_flaws

ENTRIES = "#needs-you .needs > li"


@pytest.fixture
def waiting(stage, timon):
    """#1 waits for an approval, #2 is blocked, and a workflow asks."""
    stage.configure(approval="all")
    stage.add("Greet"), stage.add("Deploy")
    timon.tasks.block(2, reason="No key.")
    publish(timon, "start > ask", ask=node("approval", question="Ship it?"))
    timon.workflows.run("flow")
    stage.run()


@pytest.mark.usefixtures("waiting")
def test_boards_list_is_worked_through_by_keyboard(stage, page):
    switch = page.get_by_role("button", name="Needs you 2 approvals 1 blocked")
    switch.press("Enter")
    expect(page.locator(ENTRIES)).to_contain_text(["Greet", "Ship it?", "No key."])

    for key in "Tab", "End", "Tab", "Enter":
        page.keyboard.press(key)

    expect(page.locator(ENTRIES)).to_have_count(2)
    assert stage.task(2).status == "PENDING"
    expect(page.get_by_role("link", name="Workflow flow, run 1, at ask")).to_be_focused()
    for key in "ArrowUp", "Tab", "Tab", "Enter":
        page.keyboard.press(key)
    expect(page.locator(ENTRIES)).to_have_count(1)
    assert stage.why(1).kind != "awaiting_approval"


@pytest.mark.usefixtures("waiting")
def test_list_fits_a_phone_stays_open_and_leads_to_a_form(agent, page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.get_by_role("button", name="Needs you").click()
    expect(page.locator(ENTRIES)).to_have_count(3)
    page.reload()
    agent.terminals.propose(command=f"sudo {'long' * 60}")

    expect(page.locator(ENTRIES)).to_have_count(4)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert serious_flaws(page) == []
    press(page, "Reject")
    press(page.get_by_role("dialog"), "Reject")
    expect(page.locator(ENTRIES)).to_have_count(3)
    page.get_by_role("link", name="Answer: ").click()
    expect(page.locator("#card-1")).to_be_in_viewport()


@pytest.mark.usefixtures("waiting")
def test_viewer_reads_the_list_and_the_report_and_gets_no_button(timon, visitor):
    timon.users.create("vera", role="viewer")
    page = visitor.sign_in("vera")

    for path, entries in ("/inbox", ".needs > li"), ("/report", "#report-needs-you li"):
        page.goto(path)
        expect(page.locator(entries)).to_contain_text(["Greet", "No key."])
        expect(page.locator(entries).locator("button, .button")).to_have_count(0)
