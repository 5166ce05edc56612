import subprocess
from base64 import b64encode
from datetime import UTC, datetime, timedelta
from urllib.parse import urljoin

from tests.kit.pictures import PNG
from tests.web.visitor import card, column, expect, open_form, press, submit


def test_change_from_the_cli_appears_in_every_open_tab(stage, visitor, page):
    """Chromium opens six connections to a server at most, and a worker here seats six streams."""
    tabs = [page, *(visitor.open("/") for _ in range(7))]

    def create(title):
        command = ["timon", "task", "create", "--project=acme", f"--title={title}"]
        subprocess.run(command, check=True, capture_output=True)

    create("From the terminal")
    for tab in tabs:
        expect(column(tab, "Pending")).to_contain_text("From the terminal")

    page.close()  # It held the stream.
    create("After the first tab")
    expect(column(tabs[-1], "Pending")).to_contain_text("After the first tab")


def test_filters_combine_and_are_remembered(stage, page, timon, tmp_path):
    timon.projects.create("other", cwd=str(tmp_path))
    timon.agents.create("other.coder", project="other")
    stage.add("Parse dates", agent="acme.coder"), stage.add("Parse sizes")
    stage.add("Print dates", agent="acme.coder"), stage.add("Parse all", project="other")
    timon.ideas.add(title="Parse more", project="acme")
    timon.ideas.add(title="Parse less", project="other")
    titles = page.locator(".card .title")
    expect(titles).to_have_count(6)

    page.get_by_label("Project").select_option("acme")
    agents = page.get_by_label("Agent", exact=True)
    expect(agents.locator("option")).to_have_text(["All agents", "acme.coder", "acme.reviewer"])
    agents.select_option("acme.coder")
    page.get_by_label("Search").press_sequentially("parse")
    expect(titles).to_have_text(["Parse more", "Parse dates"])
    expect(page.get_by_label("Search")).to_be_focused()

    page.reload()
    expect(titles).to_have_text(["Parse more", "Parse dates"])
    expect(page.get_by_label("Search")).to_have_value("parse")
    press(page, "Reset filters")
    expect(titles).to_have_count(6)
    expect(page.get_by_label("Search")).to_have_value("")


def test_card_shows_who_what_and_when(stage, page, timon):
    timon.avatars.set("acme.coder", data_url=f"data:image/png;base64,{b64encode(PNG).decode()}")
    idea = timon.ideas.add(title="Crash", urgency="bug").id
    first, later = stage.add("First"), datetime.now(UTC) + timedelta(days=2)
    fields = {"todo_id": idea, "start_at": later, "priority": 5, "agent": "acme.reviewer"}
    id = stage.add("Second", depends_on=[first], backend="claude", model="opus", **fields)
    timon.attachments.add(id, name="a.md", content=b"a")

    shown = card(page, id)
    expect(shown.get_by_label("1 file")).to_be_visible()
    for text in ("acme.coder", "opus", "Bug", "To do", "Scheduled", "P5", f"waits for #{first}"):
        expect(shown).to_contain_text(text)
    expect(shown.locator(".avatar img")).to_have_js_property("naturalWidth", 1)
    reason = shown.get_by_text("run by acme.coder").get_attribute("title")
    assert reason == "acme.reviewer holds the reviewer role"

    links = shown.get_by_role("button", name="depends on 1")
    links.press("Enter")
    timon.tasks.update(first, title="Renamed")
    timon.tasks.block(stage.add("Passes above", priority=5), reason="No")
    expect(shown.get_by_role("link", name=f"#{first} Renamed Pending")).to_be_visible()
    expect(column(page, "Blocked")).to_contain_text("Passes above")
    expect(links).to_be_focused()
    links.press("Enter")
    expect(shown.get_by_text("Renamed")).to_be_hidden()
    expect(card(page, first)).to_contain_text("needed by 1")


def test_done_shows_the_latest_first_and_loads_more(stage, page, timon):
    for number in range(17):
        timon.tasks.done(stage.add(f"Chore {number}", type="chore"))
    titles = column(page, "Done").locator(".title")

    press(page, "2 more tasks")

    expect(titles).to_have_text([f"Chore {number}" for number in reversed(range(17))])


def test_model_chip_saves_at_once(stage, page, timon):
    timon.backends.add("local", command="true", models=["small", "large"])
    id = stage.add()

    press(card(page, id), "Model: acme.coder. Change it")
    press(page, "large")
    expect(card(page, id).locator(".chip")).to_have_text("large")
    assert (stage.task(id).backend, stage.task(id).model) == ("local", "large")

    card(page, id).locator(".chip").click()
    press(page, "Project role · acme.coder")
    expect(card(page, id).locator(".chip")).to_have_text("acme.coder")
    assert (stage.task(id).backend, stage.task(id).model) == (None, None)


def test_model_that_is_not_listed_is_typed_on_the_chip_or_in_the_form(stage, page, timon):
    timon.backends.add("fixed", command="true", models=["small"])
    timon.backends.add("local", command="true")
    id = stage.add("Try it")

    card(page, id).locator(".chip").click()
    page.get_by_label("Backend of the other model").select_option("fixed")
    page.get_by_label("Other model", exact=True).fill(" qwen3:32b ")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("fixed does not offer the model 'qwen3:32b'")
    page.get_by_label("Backend of the other model").select_option("local")
    press(page, "Use")
    expect(card(page, id).locator(".chip")).to_have_text("qwen3:32b")
    assert (stage.task(id).backend, stage.task(id).model) == ("local", "qwen3:32b")

    form = open_form(page, "Try it")
    form.get_by_role("tab", name="Execution").click()
    form.get_by_label("Other model", exact=True).fill("org/next")
    expect(form.locator("[data-repeats='backend model']")).to_have_text("org/next")
    press(form, "Save")
    expect(card(page, id).locator(".chip")).to_have_text("next")
    assert (stage.task(id).backend, stage.task(id).model) == ("local", "org/next")


def test_card_leads_to_the_chat_of_its_latest_attempt(stage, page):
    stage.cast("worker", "first try && exit 1; echo Second time lucky")
    id = stage.add(type="chore", agent="acme.worker")
    expect(card(page, id)).to_be_visible()
    expect(card(page, id).get_by_role("link", name="mission")).to_have_count(0)
    stage.run()

    card(page, id).get_by_role("link", name="mission 2").click()

    expect(page.get_by_role("log", name="Messages")).to_contain_text("Second time lucky")


def test_waiting_cards_say_why_and_offer_the_cure(stage, page, timon):
    id = stage.add(start_at=datetime.now(UTC) + timedelta(days=1))
    timon.tasks.block(id, reason="The key has expired.")
    timon.queue.pause(project="acme")

    expect(card(page, id)).to_contain_text("The key has expired.")
    press(page, f"Retry #{id}")
    press(page, "Resume acme")
    press(page, f"Start #{id} now")

    expect(card(page, id)).to_contain_text("It is ready, and no engine is running.")


def test_held_work_shows_its_flags_as_text_and_is_approved(stage, page):
    stage.configure(protect=["*.sql"])
    stage.cast("coder", "touch '<b>.sql'")
    id = stage.add()
    stage.run()
    expect(card(page, id)).to_contain_text("Awaiting approval")

    page.goto(urljoin(page.url, f"/tasks/{id}"))
    expect(page.locator(".flag code").last).to_have_text("<b>.sql")
    press(page, "Approve")

    expect(page.get_by_role("button", name="Approve")).to_have_count(0)
    assert stage.run().landed


def test_refused_deletion_names_what_is_in_the_way(stage, page, timon):
    needed = stage.add("Needed")
    waiting = stage.add("Waiting", depends_on=[needed])

    form = open_form(page, "Needed")
    press(form, "Delete")
    press(page.get_by_role("dialog", name="Confirm"), "Delete")
    expect(form.get_by_role("alert")).to_contain_text(f"is needed by #{waiting}")

    timon.tasks.delete(waiting)
    press(form, "Delete")
    press(page.get_by_role("dialog", name="Confirm"), "Delete")
    expect(column(page, "Pending")).to_contain_text("Nothing is waiting")


def test_chain_is_detached_and_deleted_as_a_whole(stage, page, timon):
    stage.cast("reviewer", 'call tasks.block "$TIMON_TASK_ID" reason=Unsure')
    id = stage.add("Reviewed")
    stage.run()
    expect(card(page, id)).to_contain_text("chain of 2")
    question = page.get_by_role("dialog", name="Confirm")

    review = open_form(page, "Review: Reviewed")
    press(review, "Detach the worktree")
    expect(review.get_by_text("Detach the worktree")).to_be_hidden()
    assert timon.worktrees.info(id).path is None
    page.keyboard.press("Escape")

    form = open_form(page, "Reviewed")
    press(form, "Delete")
    press(question, "Delete")
    expect(page.locator(".card")).to_have_count(0)
    assert timon.tasks.list().items == ()


def test_merge_outside_timon_is_checked_then_recorded(stage, page, repo):
    stage.cast("reviewer", 'call tasks.block "$TIMON_TASK_ID" reason=Unsure')
    id = stage.add()
    stage.run()
    branch = stage.task(id).branch

    press(card(page, id), "merged?")
    page.get_by_label("Merge commit").fill(repo.tip(branch))
    press(page, "Mark as merged")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("main")

    repo.git("merge", "--no-ff", "-m", "By hand", branch)
    page.get_by_label("Merge commit").fill(f" {repo.tip()} ")
    press(page, "Mark as merged")
    expect(card(page, id)).to_contain_text(repo.tip()[:7])
    assert stage.task(id).merged_sha == repo.tip()


def test_viewer_sees_its_projects_and_no_controls(stage, visitor, timon, tmp_path):
    timon.users.create("guest", role="viewer")
    timon.projects.create("closed", cwd=str(tmp_path), members=["owner"])
    timon.tasks.block(stage.add("Open to all"), reason="Stuck")
    secret = stage.add("Secret plan", project="closed")

    page = visitor.sign_in("guest")

    expect(page.locator(".card .title")).to_have_text(["Open to all"])
    expect(page.get_by_role("button", name="New task")).to_have_count(0)
    expect(page.get_by_role("button", name="Retry")).to_have_count(0)
    with visitor.meeting("403"):
        assert page.goto(f"/tasks/{secret}").status == 403
        assert "Secret plan" not in page.content()


def test_board_fits_a_laptop_and_its_chips_tell_models_apart(stage, page):
    later = "2999-12-28T20:00:00Z"
    id = stage.add(backend="claude", model="claude-opus-4-1", start_at=later)
    page.set_viewport_size({"width": 1280, "height": 720})

    expect(card(page, id).locator(".chip")).to_have_text("opus-4-1")
    expect(column(page, "Done")).to_be_in_viewport(ratio=0.99)
    cut = "all => all.filter(it => it.scrollWidth > it.clientWidth).map(it => it.textContent)"
    assert card(page, id).locator(".clip").evaluate_all(cut) == []
    lines_of_the_word = """tag => {
      const word = new Range();
      word.selectNode(tag.querySelector("svg").nextSibling);
      return word.getClientRects().length;
    }"""
    assert card(page, id).get_by_text("Scheduled").evaluate(lines_of_the_word) == 1


def test_keyboard_keeps_its_place_when_a_card_moves_or_leaves(stage, page, timon):
    id = stage.add("Stuck")
    timon.tasks.block(id, reason="No key")
    for title in ("One", "Two"):
        timon.ideas.add(title=title)
    expect(column(page, "TO DO").locator(".card")).to_have_count(2)

    page.get_by_role("button", name=f"Retry #{id}").press("Enter")
    expect(column(page, "Pending").get_by_role("button", name="Stuck")).to_be_focused()

    page.get_by_label("Idea 1 is done").press("Space")
    expect(page.get_by_role("button", name="Two")).to_be_focused()


def test_first_project_is_made_from_the_empty_board(page, timon, repo):
    submit(page, "New project", "Create project", {"Name": "shop", "Folder": str(repo.path)})

    page.wait_for_url("**/projects/shop")
    assert timon.projects.get("shop").base == "main"


def test_reason_that_quotes_an_impossible_date_leaves_the_board_working(stage, page, timon):
    reason = "The row has 0000-00-00T00:00:00+00:00, and should have 2030-01-31T09:00:00+01:00."
    timon.tasks.block(stage.add("Migrate"), reason=reason)

    page.reload()

    expect(column(page, "Blocked").locator(".why time")).to_have_text(["31 Jan 2030, 09:00"])
    expect(column(page, "Blocked")).to_contain_text("0000-00-00T00:00:00+00:00")
    expect(open_form(page, "Migrate")).to_be_visible()
