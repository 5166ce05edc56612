"""One person's browser. Playwright is imported late: only the browser tests need it."""

import contextlib
import os

from tests.kit.clock import wait_for

# A page shows before its scripts have run, and what is clicked or typed until then is lost.
# Playwright holds its hand while a control counts as disabled.
HANDS_OFF_UNTIL_LOADED = """
new MutationObserver((_, observer) => {
  observer.disconnect();
  if (document.readyState === "loading") document.documentElement.ariaDisabled = "true";
}).observe(document, { childList: true });
addEventListener("DOMContentLoaded", () => (document.documentElement.ariaDisabled = null));
"""
# With TESTS_LAG, answers and events overtake each other as they may on a slow network.
LAG = """
const lag = () => Math.random() < 0.5 || new Promise((go) => setTimeout(go, Math.random() * 700));
const { fetch: ask, EventSource: Source } = window;
if (window === top) {  // An agent's page keeps its own fetch, so that its errors name it.
  window.fetch = (...request) => Promise.resolve(lag()).then(() => ask(...request)).finally(lag);
}
window.EventSource = class extends Source {
  set onmessage(hear) {
    let heard;
    super.onmessage = (event) => (heard = Promise.all([heard, lag()]).then(() => hear(event)));
  }
};
"""
# Only what is wanted comes back: Playwright takes longer over the whole report than axe does.
SERIOUS_FLAWS = """async () => {
  const { violations } = await axe.run({ resultTypes: ["violations"] });
  return violations
    .filter((flaw) => ["serious", "critical"].includes(flaw.impact))
    .flatMap(({ id, nodes }) => nodes.map((it) => [id, it.html.slice(0, 200), it.failureSummary]));
}"""


def expect(subject):
    from playwright.sync_api import expect

    return expect(subject)


class Visitor:
    def __init__(self, browser, url, timon):
        self.url, self.timon, self.errors = url, timon, []
        self.context = browser.new_context(
            base_url=url,
            viewport={"width": 1440, "height": 900},
            locale="en-GB",
            timezone_id="Europe/Paris",
            reduced_motion="reduce",  # With no GPU, three bouncing dots keep a core busy.
        )
        self.context.add_init_script(HANDS_OFF_UNTIL_LOADED)
        if os.environ.get("TESTS_LAG"):
            self.context.add_init_script(LAG)
        self.context.on("console", self._note)
        self.context.on("weberror", lambda error: self.errors.append(str(error.error)))

    def _note(self, message):
        if message.type == "error":
            self.errors.append(f"{message.text} ({message.location['url']})")

    def sign_in(self, user=None):
        return self.open(self.timon.signins.create(user=user, url=self.url).link)

    def open(self, path):
        page = self.context.new_page()
        page.goto(path)
        return page

    def leave(self):
        """Closing a context in the middle of a navigation can hang, and with no time limit."""
        for page in self.context.pages:
            with contextlib.suppress(Exception):  # That navigation may interrupt this one.
                page.goto("about:blank")
        self.context.close()

    @contextlib.contextmanager
    def meeting(self, failure):
        """Chromium logs each failed request. These are the ones that the test provokes."""
        yield
        self.leave()
        self.errors[:] = [error for error in self.errors if failure not in error]


def serious_flaws(page):
    """What axe-core rates as serious or critical."""
    from axe_playwright_python.base import AXE_SCRIPT

    page.wait_for_load_state()
    expect(page.locator("[aria-busy]")).to_have_count(0)
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    return page.evaluate(SERIOUS_FLAWS)


def wait_for_answers(page):
    """The event stream may draw a change while the dialog that made it is still open."""
    expect(page.locator("[data-call][aria-busy]")).to_have_count(0)


def wait_until_held(page, routes):
    """Playwright calls a route's handler only during a call of its own."""
    wait_for(lambda: page.title() and routes)


@contextlib.contextmanager
def answering_late(page, address):
    """The server acts on one request, and the page hears its answer only after the block."""
    held = []
    page.route(f"**/{address}", lambda route: held.append((route, route.fetch())), times=1)
    yield held
    wait_until_held(page, held)
    [(route, response)] = held
    route.fulfill(response=response)


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def column(page, name):
    return page.get_by_role("region", name=name, exact=True)


def card(page, id):
    return page.locator(f"#task-{id}")


def open_form(page, button="New task"):
    """The dialog that a button or a card's title opens."""
    press(page, button)
    expect(dialog := page.locator("dialog:not(.small)")).to_be_visible()
    return dialog


def tab(scope, name):
    scope.get_by_role("tab", name=name).click()
    return scope.get_by_role("tabpanel", name=name)


def submit(page, opener, verb, fields=()):
    """Open a dialog, fill in its fields by their labels, and send it."""
    press(page, opener)
    dialog = page.locator("dialog.sheet").last
    fill(dialog, fields)
    press(dialog, verb)
    wait_for_answers(page)
    return dialog


def fill(scope, fields):
    for label, value in dict(fields).items():
        control = scope.get_by_label(label, exact=True)
        if isinstance(value, bool):
            control.set_checked(value)
        elif control.evaluate("it => it.tagName") == "SELECT":
            control.select_option(value)
        else:
            control.fill(value)


def confirm(page, name):
    press(page, name)
    press(page.get_by_role("dialog", name="Confirm"), name)
