"""What holds for every page that manages records."""

import html
import itertools
import json
import re
from typing import get_args
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.kit.missions import talking
from tests.kit.workflows import graph, node, publish
from tests.web.visitor import expect, press, serious_flaws
from timon_core import InvalidInput, Timon
from timon_core.rules.access.permissions import Permission
from timon_core.rules.screen.routes import ROUTES
from timon_http.web.forms import arguments_from
from timon_http.web.screen import Screen
from timon_http.web.site import MENU
from timon_http.web.views.accounts import MEANINGS

TRAP = "\"'></textarea><script>hit()</script>"
LISTS = ["/projects", *(item.path for item in MENU if item.section)]
DETAILS = {
    "/projects/{slug}": {"slug": "acme"},
    "/agents/{name}": {"name": "acme.coder"},
    "/pipelines/{id}": {"id": "1"},
    "/workflows/{slug}": {"slug": "flow"},
    "/workflows/{slug}/proposals/{proposal_id}": {"slug": "flow", "proposal_id": "1"},
}


@pytest.fixture
def furnished(stage, timon):
    """One record of each kind, with markup wherever it takes free text."""
    timon.users.create("ada", role="viewer")
    timon.tokens.create(label=TRAP)
    stage.configure(check=TRAP, workspace=TRAP, create_workspace=True, members=["ada"])
    timon.skills.put("release", content=TRAP, description=TRAP)
    timon.mcp_servers.put("db", command="dbmcp", args=[TRAP], env={"KEY": "hunter22"})
    timon.agents.update("acme.coder", system_prompt=TRAP, skills=["release"], mcp_servers=["db"])
    timon.identity.put("acme.coder", "SOUL.md", content=TRAP)
    timon.secrets.set("API_KEY", value="hunter22", note=TRAP)
    timon.secrets.grant("API_KEY", project="acme")
    timon.notifications.send(TRAP)
    steps = [{"id": "one", "title": TRAP + "{{input.x}}"}]
    timon.pipelines.create(name=TRAP, description=TRAP, definition={"steps": steps})
    timon.pipelines.run(1, input={"x": TRAP}, project="acme")
    timon.routines.create(name=TRAP, agent_name="acme.coder", cron="@daily", prompt=TRAP)
    timon.triggers.create(name="hook", webhook="github", action="idea", title=TRAP, text=TRAP)
    publish(timon, "start > ask", ask=node("approval", question=TRAP))
    timon.workflows.update("flow", description=TRAP)
    other = graph("start > ask", ask=node("notify", message=TRAP))
    talking(timon).workflow_proposals.create("flow", definition=other, rationale=TRAP)
    return stage


def drawn(timon):
    """Every page that the account is offered, and every dialog that those open."""
    screen = Screen(timon)
    offered = [route.path for route in timon.nav.get().entries]
    pages = {path: {} for path in LISTS if path in offered} | DETAILS
    found = {path: screen.page(path, given) for path, given in pages.items()}
    found["agenda"] = screen.content("agenda", {})
    for address in set(re.findall(r'data-open="/ui/fragments/([^"]+)"', "".join(found.values()))):
        parts = urlsplit(html.unescape(address))
        found[address] = screen.content(parts.path, dict(parse_qsl(parts.query)))
        assert "<dialog" in found[address], address
    return found


def test_markup_stays_text_and_no_secret_is_drawn(furnished, timon):
    found = drawn(timon)

    assert len([text for text in found.values() if "hit()" in text]) > 15
    for place, text in found.items():
        assert not re.search("<script>hit|hunter22", text), place
        for arguments in re.findall(r"data-with='([^']*)'", text):
            assert isinstance(json.loads(arguments), dict)


def test_viewer_is_offered_nothing_but_her_own_tokens_and_screen(furnished):
    ada = furnished.account("ada")

    everything = "".join(drawn(ada).values())

    # The agent's form is there to be read: its fields are disabled, and it has no button.
    calls = set(re.findall(r'data-call="([\w.]+)"', everything))
    own_screen = {"layouts.reset", "islands.preset_save", "nav.set"}
    assert calls == {"tokens.create", "tokens.revoke", "agents.update", *own_screen}
    assert not re.search(r'href="/(secrets|users|audit)"', everything)
    assert "lacks the permission secrets:manage" in Screen(ada).page("/secrets", {})


def test_member_gets_no_switch_for_the_routine_of_another(furnished, timon):
    timon.users.update("ada", role="member")
    ada = furnished.account("ada")
    ada.routines.create(name="Hers", agent_name="acme.coder", cron="@daily", prompt="Go")

    page = Screen(ada).content("routines", {})

    assert re.findall(r'role="switch"[^>]* aria-label="([^"]*)"', page) == ["Hers"]


def test_every_permission_is_explained():
    assert tuple(MEANINGS) == get_args(Permission)


def test_pairs_are_read_as_people_type_them_and_never_repeated():
    def read(text):
        return arguments_from(Timon.operation("mcp_servers.put"), {"headers": text})["headers"]

    assert read("Authorization: Bearer a=b\r\n\r\n X = c:d \n") == {
        "Authorization": "Bearer a=b",
        "X": "c:d",
    }
    for text, said in (("A=b\nhunter22", "has no value"), ("A=b\nA=hunter22", "repeats a name")):
        with pytest.raises(InvalidInput, match=f"Entry 2 of headers {said}") as refusal:
            read(text)
        assert "hunter22" not in str(refusal.value)


def test_agents_can_name_every_page():
    assert {*LISTS, *DETAILS} <= {route.path for route in ROUTES}


@pytest.mark.parametrize(
    ("section", "others", "dialog"),
    [
        ("Agents", ["/agents/acme.coder"], "Rename"),
        ("Automation", ["/pipelines/1"], "Edit"),
        ("Settings", ["/projects", "/projects/acme"], "Edit"),
    ],
)
def test_axe_finds_nothing_serious_and_nothing_overflows(furnished, page, section, others, dialog):
    """The pages share their parts, so each is looked at in one theme."""
    schemes = itertools.cycle(("light", "dark"))

    def assert_sound():
        page.emulate_media(color_scheme=next(schemes))
        assert serious_flaws(page) == [], page.url
        assert page.evaluate("document.documentElement.scrollWidth") == 375, page.url

    page.set_viewport_size({"width": 375, "height": 900})
    for path in [*(item.path for item in MENU if item.section == section), *others]:
        page.goto(path)
        assert_sound()
    press(page, dialog)
    expect(page.locator("dialog")).to_be_visible()
    assert_sound()
