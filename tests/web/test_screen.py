"""The screen in a real browser: what agents propose, and what a person does by hand."""

import re

import pytest

from tests.kit.missions import handle_of, talking
from tests.kit.plugins import examples, installing
from tests.web.visitor import expect, press, serious_flaws, wait_until_held
from timon_core import Timon
from timon_core.rules.screen import routes
from timon_core.rules.screen.catalog import CONTENTS, WIDGETS
from timon_http.web.screen import Screen
from timon_http.web.site import MENU, PAGES

OWN = {"kind": "page"}


@pytest.fixture
def acme(timon, repo):
    timon.projects.create("acme", cwd=repo.path)
    yield
    timon.terminals.close("acme")


def visit(page, path):
    """The mark goes with a reload."""
    page.goto(path)
    page.evaluate("window.unreloaded = true")


def placed(page, zone):
    return page.locator(f"#zone-{zone} > [data-widget]")


def holds(page, zone, *widgets):
    expect(page.locator(f"#zone-{zone}")).to_be_attached()
    expect(placed(page, zone)).to_have_count(len(widgets))
    for at, widget in enumerate(widgets):
        expect(placed(page, zone).nth(at)).to_have_attribute("data-widget", widget)


def pane(page, title):
    return page.locator(f".pane[aria-label='{title}']")


def from_appearance(page, entry):
    press(page, "Appearance")
    press(page.get_by_role("dialog", name="Appearance"), entry)


def test_core_knows_the_pages_and_the_menu_of_the_web_app():
    assert {route.path for route in routes.ROUTES} == PAGES.keys()
    assert {item.path for item in MENU} == {path for path, page in PAGES.items() if page.icon}
    reads = {"/secrets": "secrets.list", "/users": "users.list", "/audit": "audit.list"}
    assert [routes.needed_for(route) for route in routes.MENU] == [
        Timon.operation(reads.get(item.path, "nav.get")).permission for item in MENU
    ]


def test_hidden_entries_are_hidden_on_every_page(stage, timon):
    stage.add()
    talking(timon)
    hidden = {"/graph", "/agents", "/routines", "/settings"}
    timon.nav.set(hidden=sorted(hidden))
    fields = {"id": 1, "slug": "acme", "name": "main"}
    details = ["/inbox", "/chat/{id}", "/tasks/{id}", "/projects/{slug}", "/agents/{name}"]

    for path in [*(item.path for item in MENU), *details]:
        html = Screen(timon).page(path, fields if "{" in path else {})
        menus = "".join(re.findall(r"<nav .*?</nav>", html, re.DOTALL))
        assert hidden.isdisjoint(links := re.findall(r'href="(/.*?)"', menus)), path
        assert {"/cockpit", "/skills"} <= set(links), path


def test_every_widget_and_content_draws(stage, tmp_path):
    timon, task = stage.timon, stage.add("In trouble")
    (stage.repo.path / "notes.md").write_text("<b>Hi</b>")
    values = {"id": 1, "widget": "spend", "zone": "day", "path": "notes.md", "agent": "acme.coder"}
    tabs = [{"kind": c.kind} | {name: values[name] for name in c.needs} for c in CONTENTS]
    talking(timon)
    standup = "".join(code for code in examples() if "Standup" in code)
    with installing(tmp_path / "site", standup=standup):
        timon.plugins.set_enabled("standup")
        timon.tasks.block(task, reason="Stuck")
        everything = [{"name": "day", "widgets": [*(each.name for each in WIDGETS), "blocked"]}]
        timon.islands.arrange("chat", project="acme", arrangement={"tabs": tabs})
        timon.widgets.arrange("chat", project="acme", zones=everything)
        screen = Screen(timon)

        html = screen.page("/chat", {"agent": "acme.coder"})
        html += screen.content("week", {}) + screen.content("browser", {"agent": "acme.coder"})

        assert "In trouble" in screen.content("plugin-widget", {"name": "blocked"})
        assert ">blocked<" in screen.content("plugins", {})
    assert html.count('<section class="pane ') == len(CONTENTS)
    assert html.count("data-widget=") == len(WIDGETS) + 1
    assert "&lt;b&gt;Hi" in html
    assert "notice red" not in html


def test_proposal_changes_nothing_until_apply_and_then_rearranges_the_screen(timon, acme, page):
    agent = talking(timon, project="acme")
    visit(page, "/chat/1")
    page.get_by_label("Message", exact=True).fill("Half a thought")
    beside = [{"size": 70, "tabs": [OWN]}, {"tabs": [{"kind": "terminal"}]}]

    agent.proposals.islands(
        "chat",
        arrangement={"split": "row", "children": beside},
        zones=[{"name": "work", "widgets": ["agenda"]}],
        columns=[{"name": "aside", "side": "left"}],
    )

    card = page.get_by_role("article", name="Apply this arrangement")
    expect(card.get_by_role("img")).to_have_accessible_name("Islands: Chat; Terminal (new)")
    expect(card).to_contain_text("Swap the two columns")
    expect(page.locator(".island")).to_have_count(0)
    holds(page, "work", "tasks", "todo")
    assert serious_flaws(page) == []

    press(card, "Apply")

    expect(pane(page, "Terminal").locator(".cursor")).to_be_visible()
    expect(page.get_by_role("region", name="Left column")).to_contain_text("Nothing is planned")
    assert page.locator("main").bounding_box()["width"] == pytest.approx(0.7 * 1440, abs=10)
    expect(page.get_by_label("Message", exact=True)).to_have_value("Half a thought")
    assert page.evaluate("window.unreloaded")
    assert serious_flaws(page) == []
    page.reload()
    expect(card).to_contain_text("Applied")
    expect(pane(page, "Terminal")).to_be_visible()


def test_terminal_island_is_the_projects_real_shell(timon, acme, repo, page):
    timon.islands.arrange("board", content={"kind": "terminal", "project": "acme"})
    screen = pane(page, "Terminal acme").get_by_role("log")
    expect(screen.locator(".cursor")).to_be_visible()

    screen.click()
    page.keyboard.type("echo re''ady; cat\n")
    expect(screen).to_contain_text("ready")  # While the shell reads its line, nothing is echoed.
    page.keyboard.type("waiting\n")
    expect(screen.get_by_text("waiting")).to_have_count(2)
    page.keyboard.press("Control+c")
    page.keyboard.type("touch typed; printf '\\033[31m<b>%s</b>\\033[0m\\n' redX")
    page.keyboard.press("Backspace")
    page.keyboard.press("Enter")

    expect(screen.get_by_text("<b>red</b>", exact=True)).to_have_css("color", "rgb(255, 154, 146)")
    assert (repo.path / "typed").exists()
    page.keyboard.type("exit\n")
    press(page, "Open the terminal")
    expect(screen).not_to_contain_text("waiting")


def test_browser_island_starts_the_projects_browser_and_shows_its_page(stage, page):
    stage.timon.islands.arrange("board", content={"kind": "browser", "agent": "acme.coder"})
    browser = pane(page, "Browser acme.coder")
    try:
        press(browser, "Start it")

        expect(browser.get_by_role("img")).to_be_attached(timeout=90_000)
        expect(browser.get_by_role("img")).not_to_have_js_property("naturalWidth", 0)
        press(browser, "Stop")
        expect(browser).to_contain_text("is not running")
    finally:
        stage.timon.browsers.stop("acme")


def test_islands_are_opened_resized_dragged_saved_and_closed_by_hand(timon, page):
    def boxes():
        return [(i.box.x, i.box.y, i.box.width) for i in timon.islands.get("cockpit").islands]

    visit(page, "/cockpit")
    from_appearance(page, "Open an island")
    form = page.get_by_role("dialog", name="Open an island")
    form.get_by_role("radio", name="Widget", exact=True).check()
    form.get_by_role("combobox", name="Widget").select_option("Agenda")
    assert serious_flaws(page) == []
    press(form, "Open")
    expect(pane(page, "Agenda")).to_contain_text("Nothing is planned")

    page.get_by_role("separator").hover()
    page.mouse.down()
    page.mouse.move(0.75 * 1440, 400)
    assert pane(page, "Agenda").bounding_box()["width"] == pytest.approx(360, abs=10)
    page.mouse.up()
    expect(page.get_by_role("separator")).to_have_attribute("aria-valuenow", "75.0")
    page.get_by_role("separator").press("ArrowLeft")
    expect(page.get_by_role("separator")).to_have_attribute("aria-valuenow", "70.0")
    assert boxes() == [(0, 0, 70), (70, 0, 30)]

    tab = page.locator(".strip-tab[draggable]")
    tab.drag_to(page.locator("main"), target_position={"x": 500, "y": 760})
    expect(page.get_by_role("separator")).to_have_attribute("aria-orientation", "horizontal")
    assert boxes() == [(0, 0, 100), (0, 50, 100)]

    press(page, "Appearance")
    page.get_by_label("Name of the layout").fill("Week")
    assert serious_flaws(page) == []
    press(page, "Save")
    press(page, "Close Agenda")
    expect(page.locator(".island")).to_have_count(0)
    from_appearance(page, "Week")
    expect(pane(page, "Agenda")).to_be_visible()
    assert page.evaluate("window.unreloaded")


def test_islands_follow_later_changes_while_a_resize_awaits_its_answer(timon, page):
    def withhold(route):
        route.fetch()
        unanswered.append(route)

    unanswered = []
    timon.islands.arrange("cockpit", content={"kind": "widget", "widget": "agenda"})
    visit(page, "/cockpit")
    page.route("**/islands.resize", withhold, times=1)
    line = page.get_by_role("separator")
    line.hover()
    page.mouse.down()
    page.mouse.move(0.75 * 1440, 400)
    page.mouse.up()
    wait_until_held(page, unanswered)
    expect(line).to_have_attribute("aria-valuenow", "75.0")

    line.press("ArrowLeft")

    expect(line).to_have_attribute("aria-valuenow", "70.0")
    assert pane(page, "Agenda").bounding_box()["width"] == pytest.approx(0.3 * 1440, abs=10)


def test_widgets_and_columns_are_rearranged_by_hand(timon, page):
    visit(page, "/cockpit")
    from_appearance(page, "Edit the layout")

    press(page, "Move TO DO up")
    holds(page, "left", "todo", "attention")
    page.get_by_label("Add a widget to Middle").select_option("Agenda")
    holds(page, "middle", "tasks", "agenda")
    page.locator("[data-drags-widget=todo] strong").drag_to(
        page.locator("[data-drags-widget=tasks]")
    )
    holds(page, "middle", "todo", "tasks", "agenda")
    press(page, "Take out Spend")
    holds(page, "right", "assistant", "quotas")
    assert serious_flaws(page) == []

    page.goto("/chat")
    from_appearance(page, "Edit the layout")
    right = page.get_by_role("region", name="Right column", exact=True)
    press(right, "Tabs")
    page.get_by_label("New tab").fill("Later")
    press(page, "Save")
    press(right, "Later")
    holds(page, "tab-1")
    right.get_by_role("separator").press("ArrowLeft")
    expect(right).to_have_css("width", "390px")
    press(right, "Second column")
    expect(page.get_by_role("region", name="Second right column")).to_be_visible()
    assert serious_flaws(page) == []
    press(page, "Collapse the left column")
    expect(page.get_by_role("navigation", name="Missions by agent")).to_have_count(0)


def test_menu_is_proposed_applied_and_restored(timon, page):
    agent, menu = talking(timon), page.get_by_role("navigation", name="Pages")
    visit(page, "/chat/1")

    agent.proposals.nav(hidden=["/graph", "/agents"])
    expect(page.get_by_role("article", name="Apply this menu")).to_be_visible()
    expect(menu.get_by_role("link", name="Graph")).to_be_visible()
    press(page, "Apply")

    expect(menu.get_by_role("link", name="Graph")).to_have_count(0)
    expect(menu.get_by_role("link", name="Agents")).to_have_attribute("href", "/skills")
    agent.proposals.navigate("/graph")
    expect(page.get_by_role("article", name="Go to Graph")).to_be_visible()
    assert page.evaluate("window.unreloaded")
    press(page, "Go there")
    page.wait_for_url("**/graph")
    press(menu, "Customize the menu")
    expect(page.get_by_label("Hide Graph")).to_be_checked()
    assert serious_flaws(page) == []
    press(page, "Show every page")
    expect(menu.get_by_role("link", name="Graph")).to_be_visible()


def test_setup_then_the_tour_is_offered_once_and_leads_through_the_pages(timon, page):
    press(page, "Set up main")
    page.wait_for_url("**/chat/1")
    main = handle_of(timon, 1)
    main.setup.set_soul(content="Calm.", objective="Keep the board moving.")
    main.setup.request_avatar()
    picture = {"name": "me.png", "mimeType": "image/png", "buffer": page.screenshot()}
    page.get_by_label("A PNG").set_input_files(picture)
    press(page, "Use this picture")
    expect(page.get_by_role("log")).to_contain_text("Picture set")
    main.setup.finish()

    expect(page.get_by_text("Take a quick tour?")).to_be_visible()
    assert serious_flaws(page) == []
    press(page, "Not now")
    expect(page.get_by_text("The tour stays under the palette")).to_be_visible()
    expect(page.get_by_text("Take a quick tour?")).to_have_count(0)
    page.goto("/cockpit")
    expect(page.get_by_role("region", name="Assistant")).to_contain_text("Keep the board moving.")
    expect(page.get_by_text("Take a quick tour?")).to_have_count(0)

    from_appearance(page, "Guided tour")
    expect(page.locator(".dock .conversation")).to_be_visible()
    guide = handle_of(timon, 2)
    guide.proposals.navigate("/agents")
    page.wait_for_url("**/agents")
    expect(page.locator(".dock")).to_contain_text("Opened Agents")
    assert serious_flaws(page) == []
    press(page, "End tour")
    expect(page.locator(".dock")).to_have_count(0)
