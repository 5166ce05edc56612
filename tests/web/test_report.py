from tests.kit.billing import cast_billed_coder
from tests.web.visitor import expect, press, serious_flaws, tab

FITS = "document.documentElement.scrollWidth <= innerWidth"


def test_report_has_what_needs_a_person_first_and_gives_markdown(stage, timon, page):
    stage.cast("coder", "echo work > a.txt; close summary='Says <b>hello</b>.'")
    stage.add("Greet")
    stage.run()
    timon.tasks.block(stuck := stage.add("Deploy"), reason="No key.")

    page.get_by_role("link", name="Report").click()

    expect(page.locator("#report h2")).to_have_text(["Needs you 1", "Landed 1"])
    expect(page.locator("#report-task-1")).to_contain_text("Says <b>hello</b>.")
    expect(page.locator("#report-task-1")).to_contain_text("1 round · cost unknown")
    assert serious_flaws(page) == []
    press(page, "Markdown")
    assert "Summary: Says \\<b\\>hello" in page.get_by_role("textbox").input_value()
    page.keyboard.press("Escape")
    press(page, f"Retry #{stuck}")
    expect(page.locator("#report h2")).to_have_text(["Landed 1", "Waiting 1"])


def test_report_leads_to_the_attempts_that_await_a_pick(stage, page):
    stage.configure(approval="all")
    id = stage.add(attempts=2)
    stage.run()
    page.goto("/report")

    expect(row := page.locator(f"#report-task-{id}")).not_to_contain_text("timon task")
    row.get_by_role("link", name="Compare").click()

    expect(page.locator("#pick-1")).to_be_visible()


def test_scorecard_plots_each_figure_with_its_count_and_fits_a_phone(stage, page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto("/scorecard")
    expect(page.get_by_text("No code task has ended yet")).to_be_visible()
    stage.cast("coder", 'if first try; then exit 1; fi; echo work > "$TIMON_TASK_ID.txt"')
    stage.add(), stage.add()
    stage.run()
    cast_billed_coder(stage, read=10, written=5, cost=1.25)
    stage.add()
    stage.run()
    expect(page.get_by_text("No code task has ended yet")).to_be_hidden()
    stage.query("UPDATE spend SET cost_usd = 0.25 WHERE backend = 'acme.reviewer'")
    page.reload()  # No event tells of that.

    models = tab(page, "Model")

    first_try = models.get_by_role("table", name="Landed at the first try").locator("tbody tr")
    expect(first_try).to_have_text(["acme.coder 50% 2 tasks", "claude:opus 100% 1 task"])
    half, whole = (bar.bounding_box()["width"] for bar in first_try.locator("rect").all())
    assert round(whole / half, 2) == 2
    cost = models.get_by_role("table", name="Cost").locator("tbody tr")
    expect(cost).to_have_text(["acme.coder — 0 tasks", "claude:opus $1.50 1 task"])
    assert page.evaluate(FITS)
    for scheme in "light", "dark":
        page.emulate_media(color_scheme=scheme)
        assert serious_flaws(page) == []
