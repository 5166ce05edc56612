import pytest

from tests.kit.talk import Talker
from tests.web.visitor import expect, serious_flaws


@pytest.fixture
def talker(stage):
    return Talker(stage)


def write(page, text):
    page.get_by_label("Message", exact=True).fill(text)
    page.keyboard.press("Enter")


def test_conversation_streams_and_then_keeps_its_answer(stage, talker, page):
    talker.play("echo 'Reading **the code**'; await more; echo 'Found it'; await go")
    page.get_by_role("link", name="Chat").click()
    page.get_by_role("link", name="New conversation with acme.talker").click()

    write(page, "What is slow?")
    page.wait_for_url("**/chat/1")
    thread = page.get_by_role("log")
    expect(thread).to_contain_text("No engine is running")
    stage.tick_until(lambda: stage.signalled("talking-1"))
    expect(thread.locator(".turn-fragment strong")).to_have_text("the code")
    stage.signal("more")
    expect(thread.locator(".turn-fragment .entry")).to_have_text(["Reading the code", "Found it"])
    write(page, "And then?")
    expect(thread.locator(".mine").last).to_contain_text("Queued")
    assert serious_flaws(page) == []

    talker.play("echo 'Nothing more'")
    stage.signal("go")
    stage.run()

    answers = thread.locator(".message > .prose")
    expect(answers).to_have_text(["Reading the code Found it", "Nothing more"])
    thread.get_by_text("Steps").first.click()
    expect(thread.locator(".fold .entry")).to_have_text(["Reading the code", "Found it"])
    expect(page.get_by_label("Message", exact=True)).to_have_value("")
    expect(page.get_by_role("link", name="What is slow?")).to_have_attribute("aria-current", "page")
