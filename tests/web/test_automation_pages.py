"""Pipelines, routines, triggers and the agenda."""

from datetime import UTC, datetime, timedelta

from tests.kit.calendars import calendar
from tests.kit.workflows import publish, say
from tests.web.visitor import expect, fill, press, submit


def test_pipeline_is_saved_and_its_run_is_followed(stage, page, timon):
    page.goto("/pipelines")

    press(page, "New pipeline")
    form = page.get_by_role("dialog")
    form.get_by_label("Remove this step").first.click()
    fill(form, {"Name": "fix", "Title": "Fix {{input.bug.name}}"})
    press(form, "Save")
    expect(form.get_by_role("alert")).to_contain_text("'build', which is no step")
    fill(form, {"After": ""})
    press(form, "Save")
    expect(page.locator("h1")).to_have_text("fix")
    submit(page, "Edit", "Save", {"Description": "For bugs", "Project": "acme"})
    expect(page.locator(".prose")).to_have_text("For bugs")
    submit(page, "Run", "Run", {"Bug.name": "the login"})

    expect(page.locator(".steps a")).to_have_text("#1 Fix the login")
    timon.tasks.block(1, reason="Not now")
    expect(page.locator(".steps .tag")).to_have_text("Blocked")


def test_routine_shows_its_next_runs_and_stands_in_the_agenda(stage, page, tmp_path):
    day = datetime.now(UTC) + timedelta(days=10)
    (tmp_path / "work.ics").write_text(calendar(f"DTSTART;VALUE=DATE:{day:%Y%m%d} SUMMARY:Offsite"))
    page.goto("/routines")

    fields = {"Name": "Tidy", "Brief": "Tidy up.", "Cron": "30 2 * * *", "Agent": "acme.coder"}
    submit(page, "New routine", "Save", {**fields, "Time zone": "Asia/Tokyo"})
    expect(page.locator(".next time")).to_have_count(5)
    page.get_by_role("link", name="Agenda").click()
    expect(page.locator(".day a").first).to_have_text("Tidy")
    submit(page, "Add a calendar", "Add", {"Name": "work", "Or a file": str(tmp_path / "work.ics")})
    expect(page.locator(".record .name")).to_have_text("work")
    press(page, "Later")
    expect(page.locator(".day", has_text="Offsite").locator("h2")).to_contain_text(
        f"{day:%A %-d %B}"
    )

    page.goto("/routines")
    page.get_by_role("switch", name="Tidy").click()
    expect(page.locator(".next time")).to_have_count(0)


def test_trigger_is_tested_before_it_is_switched_on(stage, page, timon):
    page.goto("/triggers")
    press(page, "New trigger")
    page.locator("#source").select_option("webhook")
    fields = {"Name": "issues", "Project": "acme", "Only if": "payload.action=opened"}
    fill(page, {**fields, "Title": "Issue {{payload.number}}", "Switched on": False})
    press(page, "Create trigger")
    expect(page.get_by_role("textbox", name="The sender's secret")).not_to_be_empty()
    page.keyboard.press("Escape")

    submit(page, "Test issues", "Test", {"Payload": '{"action": "opened", "number": 7}'})
    expect(page.get_by_role("dialog", name="It would fire")).to_contain_text("Issue 7")
    assert not timon.tasks.list().items
    page.keyboard.press("Escape")
    press(page, "Cancel")
    page.get_by_role("switch", name="issues").click()

    expect(page.get_by_role("switch", name="issues")).to_be_checked()
    assert timon.triggers.get("issues").enabled


def test_trigger_is_edited_from_one_action_to_the_next(stage, page, timon):
    publish(timon, "start > tell", tell=say("Hello"))
    timon.triggers.create(name="issues", webhook="github", action="task", project="acme")
    page.goto("/triggers")

    submit(page, "Edit issues", "Save", {"Action": "workflow", "Workflow": "flow"})
    expect(page.locator(".record .tag")).to_have_text(["github → workflow", "acme", "flow"])
    fields = {"Action": "idea", "Title": "Issue {{payload.number}}", "Only if": "event=issues"}
    submit(page, "Edit issues", "Save", fields)

    expect(page.locator(".record .tag")).to_have_text(["github → idea", "acme"])
    trigger = timon.triggers.get("issues")
    assert (trigger.title, trigger.filter) == ("Issue {{payload.number}}", ("event=issues",))
