from tests.web.visitor import column, expect, open_form, press, serious_flaws


def test_idea_is_noted_tagged_and_promoted(stage, page, timon):
    form = open_form(page, "New idea")
    form.get_by_label("Title").fill("Dark mode")
    form.get_by_label("Urgency").select_option("minor")
    form.get_by_label("Project").select_option("acme")
    form.get_by_label("Links").fill("https://a.example/1")
    press(form, "Save")
    tags = column(page, "TO DO").locator(".tag")
    expect(tags).to_have_text(["Minor issue", "To do", "#1", "owner"])
    assert timon.tasks.list().items == ()

    press(open_form(page, "Dark mode"), "Promote to a task")
    press(page, "Promote")

    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(column(page, "Pending")).to_contain_text("Dark mode")
    expect(tags).to_have_count(0)
    assert timon.tasks.get(timon.ideas.get(1).promoted_task_id).description == "https://a.example/1"


def test_outcome_is_offered_by_its_plugin_and_says_when_nobody_is_told(stage, page, timon):
    id = timon.ideas.add(title="Report").id
    expect(open_form(page, "Report")).not_to_contain_text("Outcome")
    page.keyboard.press("Escape")
    timon.plugins.set_enabled("todo-outcomes")
    form = open_form(page, "Report")

    def save():
        press(form, "Save outcome")
        expect(form.locator("output")).to_have_text("Saved.")
        return timon.ideas.get(id)

    expect(form.get_by_label("Duplicate of")).to_be_hidden()
    form.get_by_label("Planned").check()
    form.get_by_label("Duplicate", exact=True).check()
    form.get_by_label("Duplicate of").fill("TIM-0007")
    idea = save()
    assert (idea.resolution, idea.duplicate_of, idea.done) == ("duplicate", "TIM-0007", True)
    expect(form.get_by_label("Progress", exact=True)).to_have_value("done")

    form.get_by_label("Public note").fill("See the original.")
    expect(form.get_by_text("the author will not receive")).to_be_visible()
    assert save().public_note == "See the original."
    form.get_by_label("Duplicate", exact=True).uncheck()
    assert save().resolution is None
    assert len(stage.events("todo_resolved")) == 1


def test_widget_filters_by_type_and_keeps_its_display_options(stage, page, timon):
    for title, urgency in (("Crash", "critical"), ("Typo", "bug"), ("Theme", "idea")):
        timon.ideas.add(title=title, urgency=urgency, project="acme")
    page.goto("/cockpit")
    widget = page.locator("#todo")

    widget.get_by_label("Critical: 1").check()
    widget.get_by_label("Bug: 1").check()
    expect(widget.locator(".title")).to_have_text(["Crash", "Typo"])
    widget.get_by_label("Idea 1 is done").click()
    expect(widget.locator("button.choice")).to_have_text(["Open 1", "Done 1"])
    assert timon.ideas.get(1).progress == "done"

    widget.get_by_label("Display options").click()
    widget.get_by_role("checkbox", name="Author").click()
    expect(widget.locator(".tag")).to_have_text(["Bug", "To do", "#2"])
    page.reload()
    expect(widget.locator(".tag")).to_have_text(["Bug", "To do", "#2"])


def test_chips_of_an_idea_show_their_tags_and_are_chosen_by_keyboard(page, timon):
    timon.ideas.add(title="Crash", urgency="bug")
    form = open_form(page, "Crash")
    picture = form.get_by_label("Urgency").locator("selectedcontent use")
    expect(picture).to_have_attribute("href", "#icon-bug")
    assert serious_flaws(page) == []

    form.get_by_label("Urgency").press("Space")
    expect(form.get_by_role("option", name="Bug")).to_be_focused()
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Enter")
    expect(picture).to_have_attribute("href", "#icon-critical")
    form.get_by_label("Title").press("Enter")

    expect(column(page, "TO DO").locator(".tag").first).to_have_text("Critical")
