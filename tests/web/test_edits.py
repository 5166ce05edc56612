"""What is typed is kept or asked about, and is saved only over what its writer saw."""

from tests.kit.workflows import node, publish
from tests.web.visitor import (
    card,
    expect,
    open_form,
    press,
    serious_flaws,
    tab,
    wait_for_answers,
)


def confirmation(page):
    return page.get_by_role("dialog", name="Confirm")


def test_escape_asks_only_when_something_would_be_lost(stage, page):
    open_form(page)
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_have_count(0)

    open_form(page).get_by_label("Title").fill("Half a thought")
    page.keyboard.press("Escape")
    press(confirmation(page), "Cancel")
    expect(page.get_by_label("Title")).to_have_value("Half a thought")
    page.keyboard.press("Escape")
    press(confirmation(page), "Discard")

    expect(page.locator("dialog")).to_have_count(0)


def test_fields_that_a_form_folds_away_are_no_edit(timon, page):
    timon.workflows.create(slug="flow")
    page.goto("/workflows/flow")

    open_form(page, "Add a node").get_by_role("textbox").first.click()
    page.keyboard.press("Escape")

    expect(page.locator("dialog")).to_have_count(0)


def test_agents_form_keeps_its_draft_across_pages(timon, page):
    page.goto("/agents/main")
    page.get_by_label("Instructions").fill("Be brief.")

    page.get_by_role("link", name="Board").click()
    page.wait_for_url("**/")
    page.goto("/agents/main")

    expect(page.get_by_label("Instructions")).to_have_value("Be brief.")
    expect(page.get_by_text("Not saved yet.")).to_be_visible()
    press(page, "Discard changes")
    page.reload()
    expect(page.get_by_label("Instructions")).to_have_value("")


def test_draft_is_not_shown_to_the_next_account_in_that_tab(timon, visitor, page):
    timon.users.create("sam")
    page.goto("/chat")
    page.get_by_label("Message", exact=True).fill("For my eyes")
    page.reload()
    expect(page.get_by_label("Message", exact=True)).to_have_value("For my eyes")

    page.goto(timon.signins.create(user="sam", url=visitor.url).link)
    page.goto("/chat")

    expect(page.get_by_label("Message", exact=True)).to_be_editable()
    assert page.get_by_label("Message", exact=True).input_value() == ""
    assert "For my eyes" not in page.evaluate("JSON.stringify(sessionStorage)")


def test_change_from_elsewhere_is_shown_before_it_can_be_undone(timon, page):
    for name in "deploy", "review":
        timon.skills.put(name, description="How", content="Steps")
    page.goto("/agents/main")
    tab(page, "Skills").get_by_label("deploy").check()
    timon.agents.update("main", permission_mode="plan", skills=["review"])

    press(page, "Save")

    expect(page.get_by_role("alert")).to_contain_text("permission mode to 'plan'")
    expect(page.get_by_label("Permission mode")).to_have_value("plan")
    assert timon.agents.get("main").skills == ("review",)
    assert serious_flaws(page) == []
    press(page, "Save")
    expect(page.get_by_text("Saved.", exact=True)).to_be_visible()
    saved = timon.agents.get("main")
    assert (sorted(saved.skills), saved.permission_mode) == (["deploy", "review"], "plan")


def test_ideas_save_takes_its_outcome_and_promote_its_edits(stage, timon, page):
    timon.plugins.set_enabled("todo-outcomes")
    first, second = (timon.ideas.add(title=title, project="acme").id for title in ("One", "Two"))

    form = open_form(page, "One")
    form.locator("[name=resolution]").first.check()
    form.locator("[name=public_note]").fill("Out in June.")
    press(form.locator("footer"), "Save")
    expect(page.locator("dialog")).to_have_count(0)
    form = open_form(page, "Two")
    form.get_by_label("Title").fill("Two, but better")
    press(form, "Promote to a task")
    page.get_by_role("dialog", name="Promote").locator(".primary").click()

    expect(card(page, 1)).to_contain_text("Two, but better")
    assert timon.ideas.get(first).public_note == "Out in June."
    assert timon.ideas.get(second).promoted_task_id == 1
    page.goto("/tasks/1")
    press(page, f"From idea #{second}")
    expect(page.get_by_label("Title")).to_have_value("Two, but better")


def test_enter_in_a_title_chooses_no_project(stage, timon, page):
    timon.projects.create("notes")
    page.reload()
    form = open_form(page)

    form.get_by_label("Title").fill("Somewhere")
    page.keyboard.press("Enter")

    expect(form.locator("[name=project]")).to_be_focused()
    assert timon.tasks.list().items == ()


def test_viewer_has_nothing_to_type_in(stage, timon, visitor):
    timon.users.create("guest", role="viewer")
    stage.add("A task")
    timon.ideas.add(title="An idea", project="acme")
    page = visitor.sign_in("guest")

    for title in "A task", "An idea":
        form = open_form(page, title)
        expect(form.get_by_label("Title")).to_be_disabled()
        expect(form.locator(":is(input, select, textarea):enabled")).to_have_count(0)
        form.get_by_role("button", name="Close").first.click()


def test_address_holds_the_filters_the_paging_and_the_tab(stage, timon, page):
    timon.projects.create("notes")
    stage.add("In acme")
    for number in range(17):
        timon.tasks.create(title=f"Note {number}", project="notes", type="chore")
    page.goto("/?project=acme")

    page.get_by_label("Project").select_option("notes")
    page.get_by_label("Search", exact=True).fill("note")
    press(page, "2 more tasks")
    expect(page.locator(".card")).to_have_count(17)
    card(page, 2).get_by_role("link", name="#2").click()
    tab(page, "Brief")
    page.reload()
    expect(page.get_by_role("tab", selected=True)).to_have_text("Brief")
    page.go_back()

    expect(page.get_by_label("Project")).to_have_value("notes")
    expect(page.get_by_label("Search", exact=True)).to_have_value("note")
    expect(page.locator(".card")).to_have_count(17)


def test_pipelines_steps_are_a_form_that_keeps_what_it_does_not_show_first(stage, timon, page):
    build = {"id": "build", "title": "Build", "priority": 5, "description": "Line\n  two"}
    timon.pipelines.create(name="ship", definition={"steps": [build]})
    page.goto("/pipelines/1")
    press(page, "Edit")

    press(page, "Add a step")
    page.keyboard.type("Announce")
    page.get_by_label("Type").last.select_option("doc")
    assert serious_flaws(page) == []
    timon.pipelines.create(
        name="ship", definition={"steps": [build]}, description="B", replace=True
    )
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("description to 'B'")
    expect(page.get_by_label("Title").last).to_have_value("Announce")
    press(page, "Save")
    wait_for_answers(page)

    saved = timon.pipelines.get(1)
    first, second = saved.definition.steps
    assert (saved.description, first.priority, first.description) == ("B", 5, "Line\n  two")
    assert (second.title, second.type, [*second.depends_on]) == ("Announce", "doc", ["build"])


def test_node_that_is_redrawn_live_shows_a_conflict_only_over_an_edit(timon, page):
    publish(timon, "start > ask", ask=node("approval", question="First"))
    page.goto("/workflows/flow?node=ask")
    form, question = page.locator("form[data-node]"), page.get_by_label("Question")

    def elsewhere(text):
        timon.workflow_drafts.node_update("flow", "ask", settings={"question": text})

    elsewhere("Second")
    expect(question).to_have_value("Second")
    question.fill("Mine")
    press(form, "Save")
    expect(form.get_by_role("status")).to_have_text("Saved.")
    question.fill("Mine again")
    elsewhere("Theirs")
    press(form, "Save")

    expect(page.locator(".outdated")).to_contain_text("Theirs")
    timon.workflow_drafts.node_add("flow", "later", type="approval", settings={"question": "Q"})
    expect(page.get_by_text("later").first).to_be_visible()  # A redraw, which it must outlast.
    expect(page.locator(".outdated")).to_contain_text("Theirs")
    expect(question).to_have_value("Mine again")
    assert timon.workflows.get("flow").draft.node("ask").settings == {"question": "Theirs"}
    press(form, "Save")
    expect(form.get_by_role("status")).to_have_text("Saved.")
    assert timon.workflows.get("flow").draft.node("ask").settings == {"question": "Mine again"}


def test_settings_dialog_does_not_put_an_old_value_back(timon, page):
    page.goto("/settings")
    press(page, "Edit max_running")
    expect(page.get_by_label("Value")).to_have_value("4")
    timon.config.set("max_running", 9)

    press(page, "Save")

    expect(page.get_by_role("alert")).to_contain_text("value to 9")
    expect(page.get_by_label("Value")).to_have_value("9")
