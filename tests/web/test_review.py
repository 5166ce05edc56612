"""Reviewing, correcting and picking work in the browser."""

import shutil
from pathlib import Path

import pytest

from tests.web.visitor import card, confirm, expect, open_form, press, serious_flaws, tab
from timon_http.web.screen import Screen

WRITES = r"""printf 'def count():\n    return ["one", "%s"]\n' {} > count.py"""


@pytest.fixture
def held(stage, repo):
    repo.commit({"count.py": "def count():\n    return []\n"})
    stage.cast("coder", f"{WRITES.format('too')}; seq 1200 > long.py; echo It counts.")
    id = stage.add("Count", description="Count to **two**.", approval="all")
    stage.run()
    return id


def line(page, text):
    return page.locator("#diff .row", has_text=text)


def test_line_is_commented_on_corrected_approved_and_landed(stage, page, repo, timon, held):
    page.goto(f"/tasks/{held}")
    expect(page.locator("#overview")).to_contain_text("It counts.")
    expect(line(page, "too").locator(".is-keyword")).to_have_text("return")
    line(page, "too").click()
    page.keyboard.type("Spell it <b>two</b>.")
    timon.reviews.comment(held, text="From elsewhere.", file="count.py", line=1)
    expect(page.locator("#diff .row[data-new='1'] + .threads")).to_contain_text("From elsewhere.")
    press(page, "Side by side")
    expect(page.locator(".sides + .threads > form textarea")).to_have_value("Spell it <b>two</b>.")
    page.get_by_role("button", name="Request changes").click()
    expect(page.get_by_text("still typing")).to_be_visible()
    page.reload()
    press(page, "Comment")
    thread = page.locator("#diff .comment", has_text="Spell it <b>two</b>.")
    expect(thread).to_contain_text("Not sent yet")
    press(page.locator("#diff .comment", has_text="From elsewhere."), "Resolve")
    expect(page.locator("#send-back .count")).to_have_text("1")
    assert serious_flaws(page) == []

    reply = f'call reviews.comment {held} reply_to=2 "text=It is spelt right now."'
    stage.cast("coder", f"{WRITES.format('two')}; {reply}")
    page.get_by_role("button", name="Request changes").click()
    press(page, "Send to the coder")
    expect(thread).to_contain_text("With the coder")
    stage.run()

    expect(thread).to_contain_text("It is spelt right now.")
    press(page, "Approve")  # The page still shows the first commit.
    expect(page.locator("#toasts")).to_contain_text("now waits with")
    press(page, "Dismiss")
    press(page, "Show what is new")
    expect(page.locator("#diff mark")).to_have_text(["too", "two"])
    expect(page.locator("#diff .diff")).to_have_count(1)
    expect(thread).to_contain_text("Outdated")
    press(page, "Approve")
    expect(page.locator("#approve")).to_have_count(0)
    stage.run()
    assert '["one", "two"]' in repo.git("show", "main:count.py")


def test_keyboard_comments_and_a_late_request_becomes_a_follow_up(stage, page, timon, held):
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 375, "height": 800})
    page.goto(f"/tasks/{held}")
    page.get_by_role("group", name="Lines of count.py").focus()
    for key in ("ArrowDown", "ArrowDown", "Enter", "?", "Control+Enter"):
        page.keyboard.press(key)
    expect(page.locator(".removed + .threads .comment")).to_be_visible()
    expect(page.locator(".row.removed")).to_be_focused()
    assert serious_flaws(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    expect(page.locator(".row[data-new='1200']")).to_have_count(0)
    press(page, "Show the file")
    expect(page.locator(".row[data-new='1200'] .is-number")).to_have_text("1200")

    page.get_by_role("button", name="Request changes").click()
    page.get_by_label("What to change").fill("And a test.")
    timon.tasks.approve(held)
    stage.run()
    press(page, "Send to the coder")
    expect(page.get_by_role("dialog")).to_contain_text("has already landed")
    expect(page.get_by_label("What to change")).to_have_value("And a test.")
    press(page, "Make a follow-up task")

    expect(page.locator("h1")).to_contain_text("Follow up: Count")
    expect(page.locator("#overview")).to_contain_text("> 2      return []")


def test_chain_is_cancelled_restarted_taken_over_and_merged(stage, page, timon, repo, held):
    stage.configure(landing="manual")
    page.goto(f"/tasks/{held}")
    confirm(page, "Cancel task")
    press(page, f"Restart #{held}")
    expect(page.locator("#cancel")).to_be_visible()

    confirm(page, "Take over")
    path = page.get_by_role("dialog").get_by_label("Worktree").input_value()
    Path(path, "by-hand").write_text("Mine\n")
    page.keyboard.press("Escape")
    press(page, "Hand back")
    press(page.get_by_role("dialog"), "Hand back")
    expect(page.locator("#hand-back")).to_have_count(0)
    stage.run()
    press(page, "Show all of it")
    expect(line(page, "Mine")).to_be_visible()
    press(page, "Approve and merge")
    expect(page.locator("#approve-and-merge")).to_have_count(0)
    stage.run()

    assert repo.git("show", "main:by-hand") == "Mine"


def test_attempts_from_the_form_are_compared_and_one_is_picked(stage, page, timon, repo):
    stage.cast("coder", "echo usual > answer")
    timon.backends.add("other", command="sh -c 'echo other > answer'", closes_on_exit=True)
    form = open_form(page)
    form.get_by_label("Title").fill("Answer")
    tab(form, "Execution").get_by_label("Approval").select_option("all")
    form.get_by_label("Attempts").select_option("2")
    form.get_by_label("Backend and model 1").fill("other")
    press(form, "Create task")
    expect(card(page, 1)).to_contain_text("2 attempts")
    stage.run()

    card(page, 1).get_by_role("link", name="Compare").click()
    expect(page.locator(".attempt ins")).to_have_text(["other", "usual"])
    assert serious_flaws(page) == []
    press(page.get_by_role("region", name="Attempt 1"), "Pick")
    press(page.get_by_role("dialog", name="Confirm"), "Pick")
    expect(page.locator("#attempts")).to_contain_text("number 1 was picked")
    stage.run()

    assert repo.git("show", "main:answer") == "other"


def test_selection_says_how_it_went_for_each_card(stage, page, timon, held):
    changed = stage.add("Changed", approval="all")
    stage.run()
    timon.tasks.block(waiting := stage.add("Waiting"), reason="Not yet.")
    page.reload()
    bar = page.get_by_role("region", name="Selection")
    for id in (held, changed, waiting):
        page.get_by_label(f"Select #{id}", exact=True).press("Space")
    stage.cast("coder", "echo more > more")
    timon.rounds.send_back(changed, comment="More.")
    stage.run()

    press(bar, "Approve")
    outcomes = bar.get_by_role("listitem")
    expect(outcomes).to_contain_text(["Approved", "now waits with", "Not approved"])
    assert serious_flaws(page) == []
    page.get_by_label(f"Select #{changed}", exact=True).uncheck()
    bar.get_by_label("New priority").select_option("5")
    press(bar, "Set priority")
    expect(outcomes).to_have_text([f"#{waiting}Its priority is now P5."])
    page.get_by_label(f"Select #{changed}", exact=True).check()
    confirm(page, "Cancel tasks")
    expect(card(page, changed)).to_contain_text("Cancelled")

    assert [each.id for each in stage.run().landed] == [held]
    assert (stage.task(waiting).priority, stage.task(changed).status) == (5, "CANCELLED")


def test_viewer_reads_all_and_has_no_control(stage, visitor, timon, held):
    compared = stage.add(attempts=2, approval="all")
    stage.run()
    timon.reviews.comment(held, text="Spell it two.", file="count.py", line=2)
    timon.users.create("guest", role="viewer")
    page = visitor.sign_in("guest")
    expect(card(page, held)).to_be_visible()
    expect(page.locator("main :is([type=checkbox], [data-call], #selection)")).to_have_count(0)
    controls = page.locator("main :is(form, [data-call], [data-open])")

    page.goto(f"/tasks/{held}")
    line(page, "too").click()
    expect(page.locator("#diff .comment")).to_contain_text("Spell it two.")
    expect(controls).to_have_count(0)
    page.goto(f"/tasks/{compared}")
    expect(page.locator(".attempt ins").first).to_be_visible()
    expect(controls).to_have_count(0)


def test_ended_mission_of_unlanded_work_leads_to_its_coder_and_not_to_a_fork(timon, held):
    html = Screen(timon).content("conversation", {"id": "1"})

    assert ("Request changes" in html, "missions.fork" in html) == (True, False)


def test_folded_file_of_other_work_is_not_put_into_the_diff(timon, held):
    diff = timon.worktrees.diff(held)
    asked = {"id": str(held), "file": "long.py", "before": diff.before, "after": diff.before}

    assert "has changed since" in Screen(timon).content("diff-file", asked)


def test_page_of_a_task_whose_repository_is_gone_still_shows(timon, repo, held):
    shutil.rmtree(repo.path)

    assert "Timeline" in Screen(timon).content("task", {"id": str(held)})
