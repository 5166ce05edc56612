import base64

from tests.web.visitor import expect, press, serious_flaws
from timon_http.web.screen import Screen

PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
)
RECORD_A_CLIP = """async () => {
  const canvas = Object.assign(document.createElement("canvas"), { width: 64, height: 48 });
  const recorder = new MediaRecorder(canvas.captureStream(), { mimeType: "video/webm" });
  const parts = [];
  recorder.ondataavailable = ({ data }) => data.size && parts.push(data);
  recorder.start(50);
  while (parts.length < 4) {
    canvas.getContext("2d").fillRect(0, 0, 64, 48);
    await new Promise(requestAnimationFrame);
  }
  await new Promise((resolve) => { recorder.onstop = resolve; recorder.stop(); });
  return [...new Uint8Array(await new Blob(parts).arrayBuffer())];
}"""
QUESTIONS = [
    {
        "question": "Drop the table?",
        "tab": "Schema",
        "choices": [{"label": "Drop it", "done_by": "agent"}, {"label": "Keep it"}],
    },
    {"question": "Which day?", "choices": [{"label": "Monday"}, {"label": "Friday"}]},
    {"question": "Its new name?", "tab": "Name"},
]


def test_questions_are_answered_tab_by_tab(timon, agent, chat):
    agent.forms.question(questions=QUESTIONS, seconds=0)
    card = chat.locator("#card-1")
    words = card.get_by_role("textbox")

    press(card, "Next")
    expect(card.get_by_role("tab", selected=True)).to_have_text("Schema")
    card.get_by_label("Agent Drop it").check()
    words.fill("After the backup")
    assert serious_flaws(chat) == []
    press(card, "Next")
    card.get_by_label("Monday").check()
    press(card, "Clear the choice")
    words.fill("Neither")
    timon.missions.send(1, message="A redraw must lose nothing.")
    expect(chat.get_by_text("A redraw must lose nothing.")).to_be_visible()
    words.press("Enter")
    expect(card.get_by_role("button", name="Send reply")).to_be_visible()
    words.fill("<b>ledger</b>")
    words.press("Enter")

    expect(card).to_contain_text("Answered")
    heard = agent.forms.question(questions=QUESTIONS, seconds=0).answer["answers"]
    assert [(each["choice"], each["text"]) for each in heard] == [
        ("Drop it", "After the backup"),
        (None, "Neither"),
        (None, "<b>ledger</b>"),
    ]
    chat.reload()
    expect(card.locator("dd").last).to_have_text("<b>ledger</b>")


def test_skipped_question_is_returned_to_and_the_form_can_be_cancelled(timon, agent, chat):
    agent.forms.question(questions=QUESTIONS, seconds=0)
    card = chat.locator("#card-1")

    card.get_by_role("tab", name="Name").click()
    card.get_by_role("textbox").fill("ledger")
    press(card, "Send reply")
    expect(card.get_by_role("tab", selected=True)).to_have_text("Schema")
    press(card, "Cancel")

    expect(card).to_contain_text("Cancelled")
    assert timon.cards.get(1).choice == "cancel"


def test_commands_are_shown_whole_and_keep_their_answers(timon, agent, chat):
    agent.terminals.propose(command="sudo make install", note="It needs your password.")
    agent.forms.approve(tool_name="Bash", input={"command": "ls \u202e; rm -r x"}, seconds=0)
    proposal, permission = chat.locator("#card-1"), chat.locator("#card-2")

    expect(permission.locator(".command")).to_have_text(r"ls \u202e; rm -r x")
    expect(proposal.get_by_role("button")).to_have_text(["Paste into a terminal", "Refuse"])
    assert serious_flaws(chat) == []
    press(proposal, "Refuse")
    expect(proposal).to_contain_text("Refused")
    press(permission, "Allow")

    expect(permission).to_contain_text("Allowed")
    assert [card.choice for card in timon.cards.list().items] == ["refuse", "allow"]


def test_picture_is_shown_and_a_file_can_be_read_in_ranges(repo, agent, chat):
    (repo.path / "dot.png").write_bytes(PIXEL)

    agent.exhibits.show_media(file="dot.png", caption="A dot")

    expect(chat.get_by_alt_text("A dot")).to_have_js_property("naturalWidth", 1)
    for asked, part in {"2-5": PIXEL[2:6], "60-": PIXEL[60:], "-4": PIXEL[-4:]}.items():
        sent = chat.request.get("/ui/cards/1/media", headers={"Range": f"bytes={asked}"})
        assert (sent.status, sent.body()) == (206, part)


def test_video_plays_and_keeps_its_place_while_the_chat_moves_on(repo, agent, chat):
    (repo.path / "clip.webm").write_bytes(bytes(chat.evaluate(RECORD_A_CLIP)))
    agent.exhibits.show_media(file="clip.webm", caption="A clip")
    video = chat.locator("#card-1 video")
    expect(video).to_have_js_property("videoWidth", 64)

    video.press("Space")
    expect(video).to_have_js_property("ended", True)
    agent.terminals.propose(command="true")

    expect(chat.locator("#card-2")).to_be_visible()
    assert video.evaluate("it => it.ended && it.getVideoPlaybackQuality().totalVideoFrames") > 0


def test_page_is_sized_to_fit_and_posts_one_answer(timon, agent, chat):
    form = """<form style="height: 300px" onsubmit="
      for (const size of [this.size.value, 'again']) parent.postMessage({answer: {size}}, '*');
      return false"><input name=size aria-label=Size></form>"""
    agent.exhibits.render(title="Other", html="<p>Nothing to answer</p>")
    agent.exhibits.render(title="Sizes", html=form, needs_answer=True)
    field = chat.frame_locator("#page-2").get_by_label("Size")

    expect(chat.locator("#page-2")).to_have_css("height", "333px")
    field.fill("large")
    field.press("Enter")

    expect(chat.locator("#card-2")).to_contain_text("Submitted")
    assert [card.answer for card in timon.cards.list().items] == [None, {"size": "large"}]
    expect(field).to_have_value("large")
    expect(chat.locator("#toasts")).to_be_empty()


def test_page_cannot_reach_the_sign_in(agent, chat, visitor):
    tries = """<script>(async () => {
      const tries = {
        cookie: () => document.cookie,
        storage: () => localStorage.length,
        parent: () => parent.document.title,
        fetch: () => fetch("/ui/fragments/bell", {mode: "no-cors", credentials: "include"}),
        top: () => { top.location = "/cockpit" },
        nothing: () => 1,
      };
      const reached = [];
      for (const [name, attempt] of Object.entries(tries)) {
        try { await attempt(); reached.push(name) } catch {}
      }
      document.body.textContent = `Reached: ${reached}.`;
    })()</script><p>Trying</p>"""

    with visitor.meeting("/ui/cards/1/page"):
        agent.exhibits.render(title="Tries", html=f"<body>{tries}")
        expect(chat.frame_locator("#page-1").locator("body")).to_contain_text("Reached: nothing.")
        policy = chat.request.get("/ui/cards/1/page").headers["content-security-policy"]

    assert policy.startswith("sandbox allow-scripts allow-forms;")


def test_old_card_shows_while_it_is_open_or_linked_to(timon, agent):
    agent.terminals.propose(command="sudo true")
    timon.missions.send(1, message="Later")

    def shows(**parameters):
        return "sudo true" in Screen(timon).fragment("conversation", id=1, limit=1, **parameters)

    assert shows()
    timon.cards.answer(1, "refuse")
    assert (shows(), shows(card=1)) == (False, True)


def test_conversation_and_its_files_are_closed_to_another_account(timon, agent, visitor):
    agent.exhibits.render(title="Private", html="<p>Salaries</p>")
    timon.users.create("sam")
    page = visitor.sign_in("sam")

    for path in ("/chat/1", "/ui/cards/1/page", "/ui/cards/1/media"):
        assert page.request.get(path).status == 403, path
