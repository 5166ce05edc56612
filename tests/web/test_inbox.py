import pytest

from tests.web.visitor import answering_late, expect, serious_flaws, wait_until_held

# In one go, so that no redraw falls between the scrolling and the measuring.
BOXES_AT_THE_END = """(selectors) => {
  scrollTo(0, document.documentElement.scrollHeight);
  return selectors.map((each) => document.querySelector(each).getBoundingClientRect().toJSON());
}"""


def test_card_is_announced_on_any_page_and_badges_its_project(timon, agent, page):
    page.goto("/chat")

    agent.terminals.propose(command="sudo make install")

    expect(page.get_by_role("heading", name="acme 1 card waiting for you")).to_be_visible()
    expect(page.get_by_role("link", name="Inbox 1 card waiting for you")).to_be_visible()
    page.locator("#arrivals").get_by_role("link", name="sudo make install").click()
    expect(page.locator("#card-1")).to_be_in_viewport()
    timon.cards.answer(1, "refuse")
    expect(page.locator(".awaiting")).to_have_count(0)


def test_alert_does_not_stay_when_its_card_is_answered_while_it_is_fetched(timon, agent, page):
    arrived = page.locator("#arrivals").get_by_role("link")

    with answering_late(page, "alert?id=*") as held:
        agent.terminals.propose(command="sudo true")
        wait_until_held(page, held)
        timon.cards.answer(1, "refuse")
        timon.ideas.add(title="Heard after the answer")
        expect(page.get_by_text("Heard after the answer")).to_be_visible()
    agent.terminals.propose(command="sudo later")

    expect(arrived).to_contain_text(["sudo later"])
    expect(arrived).to_have_count(1)


def test_notifications_and_alerts_lead_to_their_subject_and_are_new_once(stage, timon, agent, page):
    id = stage.add(start_at="2999-01-01T00:00:00Z")
    news = page.get_by_role("img", name="News")
    expect(news).to_be_hidden()

    agent.notifications.send("The <b>build</b> is green.")
    timon.tasks.block(id, reason="No key")

    arrived = page.locator("#arrivals").get_by_role("link")
    expect(arrived.filter(has_text="<b>build</b>")).to_have_attribute("href", "/chat/1")
    expect(arrived.filter(has_text="No key")).to_have_attribute("href", f"/tasks/{id}")
    expect(news).to_be_visible()
    page.get_by_role("link", name="Inbox").click()
    expect(page.locator("main .news")).to_contain_text(["No key", "The <b>build</b> is green."])
    expect(news).to_be_hidden()


def test_notification_leaves_by_itself_and_a_card_stays_even_with_no_animations(agent, page):
    page.clock.install()
    arrived = page.locator("#arrivals").get_by_role("link")
    agent.terminals.propose(command="sudo true")
    expect(arrived).to_have_count(1)
    agent.notifications.send("The build is green.")
    expect(arrived).to_have_count(2)

    page.clock.fast_forward(11_000)

    assert ["sudo true" in text for text in arrived.all_inner_texts()] == [True]


@pytest.mark.parametrize("width", [375, 1440])
def test_notifications_cover_no_part_of_a_page(agent, page, width):
    page.set_viewport_size({"width": width, "height": 600})

    for path, content in (("/", "#columns"), ("/chat", ".chat"), ("/settings", "main")):
        page.goto(path)
        agent.terminals.propose(command=f"ls {path} # {'and more ' * 40}")
        expect(page.locator(".alert")).to_be_visible()

        main, shelf, news = page.evaluate(BOXES_AT_THE_END, [content, "#arrivals", ".alert .news"])

        assert int(main["bottom"]) <= shelf["top"] <= news["top"] < news["bottom"] <= 600, path
    assert serious_flaws(page) == []


def test_held_message_shows_in_the_inbox(timon, agent, page):
    timon.config.set("wake_pair_max_messages", 1)
    page.goto("/inbox")

    for text in ("Ping", "Ping again"):
        agent.messages.send("acme.coder", text=text, kind="request")

    messages = page.locator("#messages li")
    expect(messages.locator(".tag")).to_have_text(["Held", "Delivered"])
    expect(page.locator("#alerts")).to_contain_text(
        "acme.coder and acme.talker have exchanged 1 message with"
    )
    assert serious_flaws(page) == []
    page.get_by_label("Only held").check()
    expect(messages).to_contain_text(["Ping again"])
    expect(messages).to_have_count(1)
