"""The chat's files and lists, ways out of dead ends, and the palette."""

import base64
import re

import pytest

from tests.kit.missions import talking
from tests.web.test_cards import PIXEL
from tests.web.test_chat import write
from tests.web.visitor import card, confirm, expect, fill, open_form, press, serious_flaws

GIVE_A_FILE = """(target, [type, name, content]) => {
  const given = new DataTransfer();
  given.items.add(new File([Uint8Array.from(atob(content), (it) => it.charCodeAt(0))], name));
  const options = { bubbles: true, cancelable: true, clipboardData: given, dataTransfer: given };
  target.dispatchEvent(new (type === "paste" ? ClipboardEvent : DragEvent)(type, options));
}"""
ANSWER = r"""cat <<'END'
See https://example.com/a and setup.py.

- [x] Read
- [ ] Write

```python
def f(): return "<b>"
```

| A | B |
|---|---|
| unbreakable_word_number_one | unbreakable_word_number_two_which_is_longer_than_a_phone |
END"""


def test_files_by_button_paste_and_drop_reach_the_agent(stage, talker, page):
    talker.play("""sed -n 's/^- //p' "$PROMPT" | grep txt | xargs cat""")
    page.goto("/chat?agent=acme.talker")
    message = page.get_by_label("Message", exact=True)
    fake = {"name": "fake.png", "mimeType": "image/png", "buffer": b"no picture"}

    page.get_by_label("Attach files").set_input_files(fake)
    message.evaluate(GIVE_A_FILE, ["paste", "dot.png", base64.b64encode(PIXEL).decode()])
    page.locator(".thread").evaluate(GIVE_A_FILE, ["drop", "a.txt", "RnJvbSBhIGZpbGU="])
    write(page, "Look")
    expect(page.get_by_role("alert")).to_contain_text("'fake.png' is not what its name says")
    assert serious_flaws(page) == []
    press(page, "Remove fake.png")
    press(page, "Send")
    page.wait_for_url("**/chat/1")
    stage.run()

    expect(page.locator(".message > .prose")).to_have_text("From a file")
    expect(page.get_by_alt_text("Enlarge dot.png")).to_have_js_property("naturalWidth", 1)


def test_answer_has_links_boxes_coloured_code_and_a_table_that_scrolls(stage, talker, page):
    talker.play(ANSWER)
    talker.spawn()
    stage.run()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto("/chat/1")
    answer = page.locator(".message > .prose")

    expect(answer.get_by_role("link")).to_have_text(["https://example.com/a"])
    expect(answer.get_by_role("img").first).to_have_accessible_name("Done")
    expect(answer.locator(".is-keyword")).to_have_text(["def", "return"])
    press(answer, "Copy")
    expect(answer.get_by_role("button")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == 'def f(): return "<b>"'
    assert answer.locator(".scrolls").evaluate("it => it.scrollWidth > it.clientWidth")
    assert page.get_by_role("log").bounding_box()["y"] < 700 / 6
    assert serious_flaws(page) == []


def test_message_behind_a_form_or_a_stop_says_so_and_can_be_sent(stage, talker, agent, chat):
    agent.forms.question(questions=[{"question": "Which?"}], seconds=0)
    write(chat, "Second")
    second = chat.locator(".mine").last
    expect(second).to_contain_text("Queued until you answer the form above")

    press(chat.locator(".conversation > footer"), "Stop")
    expect(second).to_contain_text("Not sent")
    talker.play("if first try; then exit 3; fi; first again || echo Here")
    press(chat, "Send now")
    for shown in "exit", "without an answer":
        expect(second).to_contain_text("Second")
        expect(chat.locator("#again-1")).to_have_count(0)
        stage.run()
        expect(chat.get_by_role("log")).to_contain_text(shown)
        press(chat, "Retry")
    expect(chat.locator("#again-1")).to_have_count(0)
    stage.run()

    expect(chat.locator(".message > .prose")).to_have_text("Here")
    assert "Second" in talker.prompt(1, turn=4)


def test_conversations_are_found_renamed_and_deleted(stage, talker, timon, page):
    talker.spawn("Why is the cache slow?")
    talker.spawn("Something else")
    stage.run()
    page.goto("/chat")

    page.get_by_label("Search conversations").fill("slow cache")
    expect(found := page.locator(".roster-hit")).to_have_count(1)
    found.click()
    press(page, "Rename or delete")
    page.get_by_label("Title").fill("Caching")
    press(page, "Save")
    expect(page.locator(".conversation h2")).to_have_text("Caching")
    press(page, "Rename or delete")
    confirm(page, "Delete")

    page.wait_for_url("**/chat?agent=acme.talker")
    assert [each.id for each in timon.missions.list().items] == [2]


def test_admin_sees_others_conversations_only_on_request_and_by_name(timon, page):
    timon.users.create("sam")
    sam = timon.acting_as(timon.tokens.create(user="sam").token)
    sam.missions.spawn("main", prompt="Of Sam")
    sam.notifications.send("For Sam")
    page.goto("/chat")
    expect(page.locator(".roster")).to_contain_text("No conversation yet")

    page.get_by_label("Also list other accounts'").check()

    expect(page.locator("#roster-mission-1 .tag")).to_have_text("sam")
    assert timon.notifications.list().items == ()


def test_page_that_is_taller_than_its_frame_stops_growing(agent, chat):
    agent.exhibits.render(title="Tall", html="<div style='height: 100vh'>Hello</div>")
    frame = chat.locator("#page-1")
    expect(frame).to_have_attribute("style", re.compile("height"))

    chat.frame_locator("#page-1").locator("div").evaluate(
        "async () => { for (let n = 0; n < 40; n++) await new Promise(requestAnimationFrame) }"
    )

    assert frame.bounding_box()["height"] < 300


def test_applied_proposal_is_undone(timon, page):
    graph = page.get_by_role("navigation", name="Pages").get_by_role("link", name="Graph")
    talking(timon).proposals.nav(hidden=["/graph"])
    page.goto("/chat/1")
    press(page, "Apply")
    expect(graph).to_have_count(0)

    press(page, "Undo")

    expect(graph).to_be_visible()
    expect(page.locator("#card-1")).to_contain_text("Undone")


@pytest.mark.needs("tmux")
def test_each_pasted_command_can_be_seen_in_the_chat(timon, agent, chat):
    try:
        for number in 1, 2:
            agent.terminals.propose(command=f"sudo echo pasted-{number}")
            press(chat.locator(f"#card-{number}"), "Paste into a terminal")
            expect(chat.locator(f"#card-{number} .tty")).to_contain_text(f"pasted-{number}")
        assert serious_flaws(chat) == []

        press(chat, "Window 1")

        expect(chat.locator(".tty")).to_contain_text("pasted-1")
    finally:
        chat.goto("about:blank")
        timon.terminals.close("acme")


def test_chain_that_waits_is_deleted_at_one_question(stage, timon, repo, page):
    stage.add("Unwanted", approval="all")
    stage.run()
    page.goto("/tasks/1")

    open_form(page, "Edit")
    confirm(page, "Delete")

    page.wait_for_url(lambda url: url.endswith("/"))
    assert timon.tasks.list().items == ()


def test_board_asks_offers_a_way_back_and_says_that_it_is_paused(stage, timon, page):
    idea = timon.ideas.add(title="Dark mode", progress="analyzed").id
    waiting = stage.add(depends_on=[stage.add()])
    timon.queue.pause()

    page.get_by_label(f"Idea {idea} is done").click()
    expect(page.locator(f"#idea-{idea}")).to_have_count(0)
    press(page, "Undo")
    expect(page.locator(f"#idea-{idea}")).to_contain_text("Analyzed")
    press(card(page, waiting), "depends on 1")
    press(page, "Start without waiting")
    press(page.get_by_role("dialog", name="Confirm"), "Cancel")
    press(page.locator(".paused"), "Resume the board")

    expect(page.locator(".paused")).to_have_count(0)
    assert stage.task(waiting).depends_on == (1,)


def test_card_under_review_is_not_asked_whether_it_was_merged(stage, page):
    stage.cast("reviewer", "signal reviewing; await never")
    stage.add()

    stage.tick_until(lambda: stage.signalled("reviewing"))

    expect(card(page, 1)).to_contain_text("Reviewing")
    expect(card(page, 1)).not_to_contain_text("merged?")


def test_palette_finds_by_words_in_any_order_and_acts(stage, page):
    stage.add("Speed up the cache")

    page.keyboard.press("Control+k")
    expect(palette := page.locator(".palette")).to_contain_text("New task")
    assert serious_flaws(page) == []
    page.keyboard.type("cache speed\n")
    page.wait_for_url("**/tasks/1")
    press(page, "Find or do anything")
    expect(palette).to_be_visible()
    for key in "ArrowDown", "ArrowDown", "Enter":
        page.keyboard.press(key)

    expect(page.get_by_role("dialog", name="New idea")).to_be_visible()


def test_schedules_times_and_addresses_are_in_a_persons_terms(timon, visitor, page):
    timon.triggers.create(name="hook", webhook="github", action="idea")
    page.goto("/routines")
    press(page, "New routine")
    fill(page, {"Name": "Tidy", "Brief": "Tidy up"})
    page.get_by_label("Repeats").select_option("Monday to Friday")
    page.get_by_label("At", exact=True).fill("07:30")
    press(page, "Save")
    expect(page.locator("#routine-2")).to_contain_text("At 07:30 on Monday through Friday")
    expect(page.locator("#routine-2 time").first).to_contain_text("CE")

    page.goto("/triggers")
    expect(page.locator("[data-address]")).to_have_text(f"{visitor.url}/api/hooks/hook")
    page.goto("/settings")
    press(page, "Edit check_timeout_ms")
    page.get_by_label("Time", exact=True).fill("90 s")
    press(page, "Save")
    expect(page.locator("#setting-check_timeout_ms strong")).to_have_text("90 seconds")


def test_phone_shows_the_main_column_of_a_table(stage, page):
    page.set_viewport_size({"width": 375, "height": 700})

    for path in "/audit", "/projects/acme":
        page.goto(path)
        box = page.locator("td.long").first.bounding_box()
        assert 200 < box["width"] < box["x"] + box["width"] < 375


def test_cure_that_needs_words_asks_for_them_and_a_refusal_has_a_link(stage, timon, page):
    stage.configure(landing="manual", publish="true")
    id = stage.add()
    stage.run(max_wait=0)
    page.goto(f"/tasks/{id}")
    expect(page.locator("#why")).to_contain_text("For another round, run “Send #1 back”.")

    press(page.locator("#why"), "Send #1 back")
    dialog = page.get_by_role("dialog", name="Send #1 back")
    dialog.get_by_label("Comment").fill("""Bob's "other" way""")
    press(dialog, "Send #1 back")

    expect(dialog).to_have_count(0)
    assert """Bob's "other" way""" in timon.tasks.get(stage.steps(id)[-1].id).description
    assert "See “List the agents”" in page.request.get("/agents/nobody").text()
