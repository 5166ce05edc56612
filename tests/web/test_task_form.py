from datetime import UTC, datetime

from tests.kit.pictures import PNG
from tests.web.visitor import column, expect, open_form, press, tab

DROP = """(area, files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, size] of files) dataTransfer.items.add(new File(["a".repeat(size)], name));
    area.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def test_every_tab_reaches_the_task(stage, page, timon):
    timon.backends.add("local", command="true", models=["small", "large"])
    idea, needed = timon.ideas.add(title="Idea").id, stage.add("Lay the ground")
    stage.add("Unrelated")
    timon.mcp_servers.put("tracker", command="true")

    form = open_form(page)
    form.get_by_label("Title").fill("Build on it")
    form.get_by_label("Priority").select_option("5")
    form.get_by_label("TO DO idea").fill(str(idea))
    form.get_by_label("Description").fill("Be **bold**")
    press(form, "Preview")
    expect(form.locator(".preview strong")).to_have_text("bold")

    execution = tab(form, "Execution")
    execution.get_by_label("large", exact=True).check()
    execution.get_by_label("If the quota runs out").select_option(label="Never switch on its own")
    execution.get_by_label("Permission mode").select_option("plan")
    execution.get_by_label("Pipeline").select_option("code-self")
    execution.locator("[name=agent][value='acme.reviewer']").check()
    expect(execution).to_contain_text("It will be run by acme.coder")

    dependencies = tab(form, "Dependencies")
    dependencies.get_by_label("Lay the ground").check()
    expect(form.locator("[aria-busy]")).to_have_count(0)
    expect(dependencies.get_by_label("Lay the ground")).to_be_focused()
    dependencies.get_by_label("Filter").fill("no such task")
    dependencies.get_by_label("Filter").press("Enter")
    expect(dependencies.get_by_role("listitem")).to_have_count(1)
    capabilities = tab(form, "Capabilities")
    capabilities.get_by_label("timon-worktree").check()
    capabilities.get_by_label("tracker").check()
    capabilities.get_by_label("Tools").fill("Bash(make:*)\n\n Bash(ls:*) \n")
    tab(form, "Schedule").get_by_label("Start").fill("2099-07-01T09:00")

    expect(form.locator("[role=tab] .count")).to_have_text(["2", "4", "1", "4", "1"])
    summary = ["acme.reviewer", "large", "Code", "P5 · urgent", f"#{needed}", "1 Jul 2099, 09:00"]
    expect(form.locator("[data-repeats]")).to_have_text(summary)
    press(form, "Create task")
    expect(form).to_be_hidden()

    (task,) = timon.tasks.list(search="Build").items
    assert (task.priority, task.todo_id, task.description) == (5, idea, "Be **bold**")
    assert (task.agent, task.backend, task.model) == ("acme.reviewer", "local", "large")
    assert (task.fallback_backend, task.permission_mode) == ("none", "plan")
    assert (task.pipeline, task.depends_on) == ("code-self", (needed,))
    assert task.extra_allowed_tools == ("Bash(make:*)", "Bash(ls:*)")
    assert (task.extra_skills, task.extra_mcp_servers) == (("timon-worktree",), ("tracker",))
    assert task.start_at == datetime(2099, 7, 1, 7, tzinfo=UTC)  # The browser is in Paris.


def test_saving_changes_only_what_was_edited(stage, page, timon):
    start = datetime(2099, 1, 1, 8, tzinfo=UTC)
    fields = {"start_at": start, "fallback_backend": "none", "description": "\nOld"}
    id = stage.add("Edit me", depends_on=[stage.add("Needed")], **fields)
    timon.tasks.block(id, reason="Stuck")
    expect(column(page, "Blocked")).to_contain_text("Edit me")

    form = open_form(page, "Edit me")
    timon.tasks.update(id, description="Written meanwhile")
    expect(tab(form, "Execution").get_by_label("quota")).not_to_contain_text("Inherited")
    tab(form, "Dependencies").get_by_label("Needed").uncheck()
    expect(tab(form, "Schedule").get_by_label("Start")).to_have_value("2099-01-01T09:00")
    press(form, "Clear")
    press(form, "Save and retry")
    expect(form.get_by_role("alert")).to_contain_text("description to 'Written meanwhile'")
    press(form, "Save and retry")
    expect(form).to_be_hidden()

    task = stage.task(id)
    assert (task.status, task.start_at, task.depends_on) == ("PENDING", None, ())
    assert (task.description, task.fallback_backend) == ("Written meanwhile", "none")


def test_keyboard_alone_makes_a_task(stage, page, timon):
    button = page.get_by_role("button", name="New task")
    button.press("Enter")
    expect(page.get_by_label("Title")).to_be_focused()
    page.keyboard.press("Escape")
    expect(button).to_be_focused()

    page.keyboard.press("Enter")
    expect(page.get_by_label("Title")).to_be_focused()
    page.keyboard.type("Typed")
    for key in ("Tab", "Tab", "ArrowLeft"):
        page.keyboard.press(key)
    expect(page.get_by_role("tabpanel")).to_contain_text("Europe/Paris")
    for key in ("ArrowRight", "Shift+Tab", "Shift+Tab", "Enter"):
        page.keyboard.press(key)
    expect(column(page, "Pending")).to_contain_text("Typed")


def test_nothing_typed_is_lost_to_a_refusal_or_an_outage(stage, visitor, page, timon):
    form = open_form(page)
    form.get_by_label("Title").fill("Precious")
    form.get_by_label("TO DO idea").fill("99")
    press(form, "Create task")
    expect(form.get_by_role("alert")).to_contain_text("There is no idea #99.")
    form.get_by_label("TO DO idea").clear()

    with visitor.meeting("Failed to load resource"):
        visitor.context.set_offline(True)
        press(form, "Create task")
        expect(form).to_contain_text("Timon cannot be reached.")
        visitor.context.set_offline(False)

        timon.tokens.revoke(timon.tokens.list().items[-1].id)
        press(form, "Create task")
        expect(form).to_contain_text("Your session has expired.")
        expect(page.locator("#connection")).to_have_text("Signed out")

        visitor.sign_in()
        press(form, "Create task")
        expect(column(page, "Pending")).to_contain_text("Precious")


def test_new_task_is_created_with_all_of_its_files_or_not_at_all(stage, page, timon):
    form = open_form(page)
    form.get_by_label("Title").fill("With files")
    files = [("spec.md", 5), ("logo.svg", 5), ("huge.txt", 15 * 2**20 + 1), ("fake.pdf", 5)]
    form.locator(".drop").evaluate(DROP, files)

    expect(form.locator(".attachment .muted")).to_have_text(["5 Bytes", "5 Bytes"])
    expect(form).to_contain_text("logo.svg was not added: its type is none of png")
    expect(form).to_contain_text("huge.txt was not added: it is larger than 15 MB")
    press(form, "Create task")
    expect(form).to_contain_text("'fake.pdf' is not what its name says")
    assert timon.tasks.list().items == ()

    press(form, "Remove fake.pdf")
    press(form, "Create task")
    expect(form).to_be_hidden()
    (task,) = timon.tasks.list().items
    assert ([file.name for file in task.attachments], task.start_at) == (["spec.md"], None)
    assert [event.kind for event in stage.events("task.")] == ["task.created", "task.attached"]


def test_new_task_takes_twenty_files_and_a_hundred_megabytes(stage, page, timon):
    form = open_form(page)
    form.get_by_label("Title").fill("Full")
    form.locator(".drop").evaluate(DROP, [(f"{number}.txt", 5 * 2**20) for number in range(20)])

    press(form, "Create task")

    expect(form).to_be_hidden(timeout=120_000)
    assert [file.size for file in timon.tasks.list().items[0].attachments] == [5 * 2**20] * 20


def test_files_of_an_existing_task_are_sent_at_once(stage, page, timon):
    id = stage.add("Has files")
    form = open_form(page, "Has files")
    picture = {"name": "shot.png", "mimeType": "image/png", "buffer": PNG}
    form.locator("[type=file]").set_input_files(picture)

    form.locator(".attachments-fragment .thumbnail").click()
    large = page.get_by_role("dialog", name="shot.png")
    expect(large.locator("img")).to_have_js_property("naturalWidth", 1)
    assert timon.attachments.read(stage.task(id).attachments[0].id).content == PNG
    page.keyboard.press("Escape")
    expect(form.locator(".attachment")).to_have_count(1)  # It counts twice while it is being sent.

    form.locator(".drop").evaluate(DROP, [(f"{number}.txt", 1) for number in range(20)])
    expect(form).to_contain_text("19.txt was not added: there is room for 20 files")
    expect(form.locator(".attachments-fragment li")).to_have_count(20)
    press(form.locator(".attachment").first, "Remove")
    press(page.get_by_role("dialog", name="Confirm"), "Remove")
    expect(form.locator(".attachment")).to_have_count(19)


def test_all_five_tabs_show_on_a_phone(stage, page):
    stage.add("Small", description="Brief", depends_on=[stage.add("First")])
    page.set_viewport_size({"width": 360, "height": 740})

    form = open_form(page, "Small")

    expect(form.get_by_role("tab", name="Schedule")).to_be_in_viewport(ratio=0.99)
