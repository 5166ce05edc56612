import pytest

from tests.kit.clock import wait_for
from tests.web.visitor import answering_late, expect, press, serious_flaws

PARTS = [
    {"title": "Add the flag", "description": "It is `-v`.", "group": "simple"},
    {"title": "Rewrite", "group": "complex", "after": ["Add the flag"]},
    {"title": "Tidy"},
]


@pytest.fixture
def ask(timon, agent):
    for name in ("quick", "deep", "spare"):
        timon.backends.add(name, command="true")
    return lambda: agent.forms.plan(title="Version 2", parts=PARTS, seconds=0)


def general(page):
    return page.get_by_role("group", name="General settings")


def open_group(page, name):
    page.locator(".group > summary", has_text=name).click()
    return page.get_by_role("group", name=f"Models of {name}")


def wait_until_no_draft_is_kept(page):
    wait_for(lambda: page.evaluate("sessionStorage.length") == 0)


def chosen(reply):
    return {(m["group"], m["role"], m["purpose"], m["backend"]) for m in reply.answer["models"]}


def test_plan_is_launched_from_a_draft_that_outlived_a_reload(stage, ask, chat):
    stage.configure(fallback_backend="spare")
    ask()
    general(chat).get_by_label("Coder model").select_option("quick")
    general(chat).get_by_label("Reviewer model").select_option("deep")
    simple, complex = open_group(chat, "simple"), open_group(chat, "complex")
    expect(simple).to_be_hidden()
    press(complex, "Override models")
    expect(complex.get_by_label("Coder model").locator(":checked")).to_have_text("General: quick")
    expect(complex.get_by_label("Docs fallback").locator(":checked")).to_have_text("Default: spare")
    complex.get_by_label("Coder model").select_option("deep")
    complex.get_by_label("Coder fallback").select_option("none")
    assert serious_flaws(chat) == []
    chat.get_by_label("Kanban, code-self").check()
    chat.get_by_label("Leave out Tidy").check()

    chat.reload()

    expect(chat.locator(".group .tag:visible")).to_have_text(["General models", "Own models"])
    expect(general(chat).get_by_label("Reviewer model")).to_be_hidden()
    press(chat, "Launch the plan")
    expect(chat.locator("#card-1 > header")).to_contain_text("Kanban, code-self")
    wait_until_no_draft_is_kept(chat)
    assert {task.title for task in stage.timon.tasks.list().items} == {"Add the flag", "Rewrite"}
    assert chosen(ask()) == {
        (None, "coder", "primary", "quick"),
        ("complex", "coder", "primary", "deep"),
        ("complex", "coder", "fallback", "none"),
    }
    ask()
    expect(general(chat).get_by_label("Coder model")).to_have_value("")


def test_part_is_edited_and_a_refused_edit_is_kept(stage, ask, chat):
    ask()
    open_group(chat, "simple")
    chat.locator(".parts summary", has_text="Add the flag").first.click()
    words = chat.get_by_role("group", name="Edit Add the flag")
    words.get_by_label("Title").fill("Tidy")
    words.get_by_label("Acceptance criteria").fill("It prints the version.\n\nIt exits 0.\n")
    assert serious_flaws(chat) == []
    press(chat, "Launch the plan")
    expect(chat.locator("form.planner")).to_contain_text("Two parts are called 'Tidy'")

    words.get_by_label("Title").fill("Add -v")
    chat.reload()
    press(chat, "Launch the plan")

    expect(chat.locator("#card-1")).to_contain_text("after Add -v")
    first, rewrite = stage.task(1), stage.task(2)
    assert (first.title, rewrite.depends_on) == ("Add -v", (1,))
    assert first.description.startswith("It is `-v`.")
    assert first.description.endswith("- It prints the version.\n- It exits 0.")


def test_draft_is_dropped_although_a_redraw_took_its_form_away_before_the_answer(ask, chat):
    ask()
    general(chat).get_by_label("Coder model").select_option("quick")
    assert chat.evaluate("sessionStorage.length") == 1

    with answering_late(chat, "cards.answer"):
        press(chat, "Launch the plan")
        expect(chat.locator("form.planner")).to_have_count(0)

    wait_until_no_draft_is_kept(chat)


def test_plan_that_is_asked_again_starts_from_the_draft(timon, ask, chat):
    ask()
    simple = open_group(chat, "simple")
    press(simple, "Override models")
    simple.get_by_label("Coder model").select_option("deep")
    press(simple, "Use general models")
    general(chat).get_by_label("Docs model").select_option("quick")
    timon.cards.answer(1, "cancel")
    ask()

    ask()

    expect(chat.locator("#card-2").get_by_label("Docs model").last).to_have_value("quick")
    press(chat, "Launch the plan")
    expect(chat.locator("#card-2 > header")).to_contain_text("Kanban, full pipeline")
    assert chosen(ask()) == {(None, "docs", "primary", "quick")}


def test_model_that_no_menu_lists_is_typed_and_kept_in_the_draft(ask, chat):
    ask()
    menu = general(chat).get_by_label("Coder model")
    menu.select_option("deep")
    menu.select_option(label="Other model…")
    press(chat.get_by_role("dialog"), "Cancel")
    expect(menu).to_be_focused()
    expect(menu).to_have_value("deep")

    menu.select_option(label="Other model…")
    chat.get_by_label("Model name").fill(" qwen3:32b ")
    chat.keyboard.press("Enter")
    expect(menu).to_have_value("deep:qwen3:32b")
    chat.reload()
    press(chat, "Launch the plan")

    expect(chat.locator("#card-1 > header")).to_contain_text("Kanban, full pipeline")
    [coder] = ask().answer["models"]
    assert (coder["backend"], coder["model"]) == ("deep", "qwen3:32b")


def test_preset_fills_a_column_and_names_what_it_skips(timon, ask, chat):
    models = ["orchestrator=quick", "coder=quick:small", "docs=spare"]
    timon.presets.save("Cheap", models=models)
    timon.backends.remove("spare")
    ask()
    general(chat).get_by_label("Reviewer fallback").select_option("deep")

    press(general(chat), "Cheap")
    press(general(chat), "Fallback")
    simple = open_group(chat, "simple")
    press(simple, "Cheap")
    press(simple, "Primary")

    expect(simple.get_by_title("The backend spare no longer exists.")).to_contain_text("Docs")
    expect(simple.get_by_label("Coder model")).to_have_value("quick:small")
    press(chat, "Launch the plan")
    expect(chat.locator("#card-1 > header")).to_contain_text("Kanban, full pipeline")
    assert chosen(ask()) == {
        (None, "orchestrator", "fallback", "quick"),
        (None, "coder", "fallback", "quick"),
        (None, "reviewer", "fallback", "deep"),
        ("simple", "coder", "primary", "quick"),
    }


def test_preset_is_saved_replaced_renamed_and_deleted(timon, ask, chat):
    def save(backend, name):
        general(chat).get_by_label("Coder model").select_option(backend)
        press(general(chat), "Save the models as a preset")
        expect(chat.get_by_role("dialog")).to_contain_text(backend)
        chat.get_by_role("dialog").get_by_label("Name").fill(name)
        press(chat, "Save")

    ask()
    save("quick", "Cheap")
    expect(general(chat).locator("[data-pick]")).to_have_text("Cheap")
    save("deep", "CHEAP")
    press(chat, "Replace")
    press(general(chat), "Rename or delete CHEAP")
    assert [each.models[0].backend for each in timon.presets.list().items] == ["deep"]

    chat.get_by_role("dialog").get_by_label("Name").fill("Deep")
    press(chat, "Rename")
    press(general(chat), "Rename or delete Deep")
    press(chat, "Delete")
    press(chat.get_by_role("dialog", name="Confirm"), "Delete")

    expect(general(chat)).to_contain_text("none yet")
    expect(general(chat).get_by_label("Coder model")).to_have_value("deep")


def test_plan_is_reached_and_launched_on_a_phone_in_the_dark(ask, chat):
    def assert_sound():
        assert serious_flaws(chat) == []
        assert chat.evaluate("document.documentElement.scrollWidth") == 375

    chat.emulate_media(color_scheme="dark")
    chat.set_viewport_size({"width": 375, "height": 740})
    ask()
    chat.goto("/inbox")
    assert_sound()
    chat.locator("main").get_by_role("link", name="Answer: Version 2").click()
    press(open_group(chat, "simple"), "Override models")
    assert_sound()
    assert chat.locator(".thread").evaluate("it => it.scrollWidth - it.clientWidth") == 0

    press(chat, "Launch the plan")

    expect(chat.locator("#card-1 > header")).to_contain_text("Kanban, full pipeline")
    expect(chat.get_by_role("navigation", name="Pages")).to_be_hidden()
    press(chat, "Menu: Chat")
    chat.get_by_role("link", name="Board").click()
    expect(chat.get_by_role("heading", name="Board")).to_be_visible()
