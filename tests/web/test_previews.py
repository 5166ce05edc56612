from urllib.parse import urlsplit

import pytest

from tests.kit.previews import COMMAND, held_task
from tests.web.visitor import Visitor, expect, press, serious_flaws, submit

ECHO = """(url) => new Promise((done) => {
  const socket = new WebSocket(url.replace("http", "ws"));
  socket.onopen = () => socket.send("hello");
  socket.onmessage = ({ data }) => done(data);
  socket.onerror = () => done("refused");
})"""
PLANT = """() => ["localhost", ".localhost", "127.0.0.1"].forEach((domain) => {
  document.cookie = `planted=1; domain=${domain}`;
})"""


@pytest.mark.needs("bwrap")
@pytest.mark.parametrize("name", ["localhost", "127.0.0.1"])
def test_preview_shares_no_cookie_and_no_site_with_the_web_app(
    confined, browser, server, timon, stage, name
):
    id = held_task(stage)
    timon.previews.start(id)
    visitor = Visitor(browser, server.url.replace("127.0.0.1", name), timon)
    page = visitor.sign_in()
    page.goto(f"/tasks/{id}")
    signed_in = visitor.context.cookies()
    assert [each["domain"] for each in signed_in] == [name]

    with visitor.context.expect_page() as opened:
        page.get_by_role("link", name="Open the preview").click()
    app = opened.value
    expect(app.get_by_role("link", name="app.py")).to_be_visible()
    link = app.url
    assert app.evaluate("[opener, document.referrer]") == [None, ""]
    assert app.evaluate(ECHO, link) == "HELLO"

    assert app.goto(f"{link}cookies").text() == "Got: None"
    app.evaluate(PLANT)
    assert app.reload().text() == "Got: app0=1"
    others = [c for c in visitor.context.cookies() if c["domain"] != urlsplit(link).hostname]
    assert others == signed_in

    # The sign-in cookie is SameSite=Lax, so it would go along from a page of the same site.
    with app.expect_request(f"{visitor.url}/") as sent:
        app.evaluate("url => { new Image().src = url; }", f"{visitor.url}/")
    assert "cookie" not in sent.value.all_headers()
    assert app.goto(f"http://{name}:{urlsplit(link).port}/cookies").status == 403
    assert app.evaluate(ECHO, link) == "refused"
    visitor.leave()


def test_preview_is_set_started_and_stopped_in_the_browser(timon, stage, visitor):
    id = held_task(stage, "echo '<b>Broken</b>'; exit 1")
    page = visitor.sign_in()
    page.goto(f"/tasks/{id}")
    press(page, "Start a preview")
    expect(page.locator("#preview .notice")).to_contain_text("exited with code 1")
    expect(page.locator("#preview pre")).to_have_text("<b>Broken</b>")
    assert serious_flaws(page) == []

    page.goto("/projects/acme")
    submit(page, "Edit", "Save", {"Preview": COMMAND})
    page.goto(f"/tasks/{id}")
    press(page, "Start a preview")
    expect(link := page.get_by_role("link", name="Open the preview")).to_be_visible()
    assert link.get_attribute("href") == timon.previews.status(id).url

    timon.users.create("vic", role="viewer")
    viewer = Visitor(visitor.context.browser, visitor.url, timon)
    (theirs := viewer.sign_in("vic")).goto(f"/tasks/{id}")
    expect(theirs.locator("#preview:not([aria-busy])")).to_be_empty()
    viewer.leave()

    press(page, "Stop the preview")
    expect(page.locator("#preview")).to_contain_text("It was stopped.")
    assert timon.previews.status(id).state == "stopped"
