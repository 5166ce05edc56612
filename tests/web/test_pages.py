"""A task from the form to the base, and the pages around the board."""

import threading

import pytest

from tests.kit.billing import cast_billed_coder
from tests.web.visitor import card, column, expect, open_form, press, serious_flaws, tab

TRAP = "<script>window.hit = 1</script><img src=x onerror='window.hit = 1'>"


@pytest.fixture
def engine(stage):
    thread = threading.Thread(target=stage.timon.engine.run)
    thread.start()
    yield
    stage.timon.engine.shutdown()
    thread.join()


def test_task_from_the_form_reaches_done_with_no_reload(stage, engine, visitor, page, repo):
    stage.configure(check="echo 3 passed")
    stage.cast("coder", "echo Reading; await go; echo Writing; echo new line >> README.md")
    stage.cast("reviewer", "close verdict=approved comment='Looks **right**.'")
    page.evaluate("window.neverReloaded = true")

    form = open_form(page)
    form.get_by_label("Title").fill("Extend the README")
    press(form, "Create task")
    running = column(page, "In progress")
    expect(running.locator(".avatar.working")).to_be_visible()
    expect(running.locator("time")).to_contain_text(":")
    expect(running.locator("button.chip")).to_have_count(0)

    details = visitor.open("/tasks/1")
    expect(details.locator("#transcript")).to_contain_text("Reading")
    stage.signal("go")
    expect(column(page, "Done")).to_contain_text("Landed")
    expect(card(page, 1)).to_contain_text(repo.tip()[:7])
    assert page.evaluate("window.neverReloaded")

    expect(details.locator("#transcript .is-text")).to_have_text(["Reading", "Writing", "3 passed"])
    expect(details.locator(".timeline .title")).to_have_text(["Code #1", "Review #2", "Merge #3"])
    expect(tab(details, "Diff").locator("[data-new='2'] ins")).to_have_text(["new line"])
    expect(tab(details, "Review").locator(".prose strong")).to_have_text("right")
    expect(tab(details, "Checks").locator(".is-text")).to_have_text(["3 passed"])


def test_transcript_at_rest_wakes_with_its_task(stage, engine, page):
    stage.cast(
        "worker", "if first try; then echo One; call tasks.block 1 reason=No; else echo Two; fi"
    )
    page.goto(f"/tasks/{stage.add(type='chore')}")
    expect(page.locator("#transcript [data-pace=on-event]")).to_be_attached()

    press(page, "Retry #1")

    expect(page.locator("#transcript .is-text")).to_have_text(["One", "Two"])


def test_markup_from_people_and_agents_stays_text(stage, page, timon):
    answer = f"{TRAP}\n[link](javascript:window.hit=1) ![](http://127.0.0.1:1/)\n\n|a|\n|-:|\n|b|"
    (stage.folder / "answer").write_text(answer)
    stage.cast("coder", 'cat "$STAGE/answer" | tee work; close comment="$(cat work)"')
    stage.cast("reviewer", 'close verdict=approved comment="$(cat "$STAGE/answer")"')
    id = stage.add(TRAP, description=answer)
    stage.run()
    timon.tasks.block(stage.add(f"\"'> {TRAP}", depends_on=[id]), reason=TRAP)
    timon.ideas.add(title=f"Idea {TRAP}", description=f"</textarea>{TRAP}")

    def assert_harmless(*places):
        for place in places:
            expect(page.locator(place).first).to_contain_text(TRAP)
        expect(page.locator("body :is(script, img, [href^=javascript])")).to_have_count(0)
        assert page.evaluate("window.hit") is None

    assert_harmless(f"#task-{id}", "#column-blocked .why", "#column-todo")
    for title in (TRAP, f"Idea {TRAP}"):
        press(open_form(page, title), "Preview")
        assert_harmless(".preview")
        page.keyboard.press("Escape")
    page.goto(f"/tasks/{id}")
    assert_harmless("h1", "#transcript", "#diff", "#work-review", "#work-brief")
    for path, place in (("/cockpit", "#attention"), ("/graph", "#graph")):
        page.goto(path)
        assert_harmless(place)


def test_cockpit_shows_what_runs_waits_and_costs(stage, page, timon, tmp_path):
    cast_billed_coder(stage, read=1000, written=500, cost=1.25)
    landed = stage.add()
    stage.run()
    timon.projects.create("other", cwd=str(tmp_path))
    stage.agent_at_work()
    timon.queue.pause(project="other")
    stage.add("Elsewhere", project="other"), stage.add("Elsewhere too", project="other")

    page.goto("/cockpit")

    expect(page.locator("#spend dd").first).to_contain_text("$1.25")
    expect(page.locator("#attention li")).to_contain_text(["and 1 more task"])
    titles = page.locator("#tasks .title")
    expect(titles).to_contain_text(["Orchestrate", "Elsewhere", "Elsewhere too"])
    page.locator("#tasks").get_by_label("Project").select_option("acme")
    page.reload()
    expect(titles).to_have_count(1)
    press(page, "Resume other")
    expect(page.locator("#attention")).to_contain_text("Nothing needs you")
    expect(page.get_by_role("button", name="Resume other")).to_have_count(0)
    press(page, "Pause")
    expect(page.locator("#engine").get_by_role("button", name="Resume")).to_be_visible()
    page.goto(f"/tasks/{landed}")
    expect(page.locator(".figures dd")).to_contain_text(["$1.25", "1.5k", "2"])


def test_graph_follows_the_dependencies(stage, page, timon):
    page.goto("/graph")
    expect(page.locator("main")).to_contain_text("No open task has a dependency")

    first, _ = stage.add("First"), stage.add("Alone")
    second = stage.add("Second", depends_on=[first])

    expect(page.locator(".node .title")).to_have_text([f"#{first} First", f"#{second} Second"])
    expect(page.locator(".edge.unmet")).to_have_count(1)


@pytest.mark.parametrize(("scheme", "width"), [("light", 1440), ("dark", 375)])
def test_axe_finds_nothing_serious_and_nothing_overflows(stage, page, timon, scheme, width):
    landed = stage.add("Landed", description="A **brief**")
    stage.run()
    stage.agent_at_work()
    idea = timon.ideas.add(title="An idea", urgency="bug", progress="analyzed").id
    stuck = stage.add("Stuck " + "x" * 200, depends_on=[landed], priority=5, todo_id=idea)
    stage.add("Waits", depends_on=[stuck], priority=4)
    timon.tasks.block(stuck, reason="See #1 and `make`.")
    timon.plugins.set_enabled("todo-outcomes")
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 900})

    def assert_sound():
        assert serious_flaws(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") == width

    for path in ("/cockpit", "/graph", f"/tasks/{landed}"):
        page.goto(path)
        assert_sound()
    tab(page, "Diff")
    assert_sound()
    page.goto("/")
    assert_sound()
    form = open_form(page, "Waits")
    for name in ("General", "Execution", "Dependencies"):
        tab(form, name)
        assert_sound()
    page.keyboard.press("Escape")
    open_form(page, "An idea")
    assert_sound()


def test_chosen_theme_outlasts_a_reload(page):
    press(page, "Switch between light and dark")
    page.reload()

    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_top_bar_shows_every_page_at_any_width(page):
    page.goto("/routines")
    expect(page.get_by_role("button", name="Set up main")).to_be_visible()
    expect(page.locator("#connection")).to_have_text("Live")

    def is_clipped(width):
        page.set_viewport_size({"width": width, "height": 400})
        return page.locator("#pages").evaluate("it => it.scrollWidth > it.clientWidth")

    assert [width for width in range(705, 1500, 32) if is_clipped(width)] == []
