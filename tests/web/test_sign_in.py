import os
import re
import subprocess

import pytest
from falcon.testing import TestClient

from tests.kit.clock import wait_for
from tests.kit.server import timon_serve
from tests.web.visitor import expect, serious_flaws
from timon_core import NotFound, Timon, Unauthenticated
from timon_http import create_app

OWN = {"Timon-Web": "1"}


@pytest.fixture
def client(home):
    return TestClient(create_app(home), headers={"Host": "127.0.0.1:3010"})


def open_link(client, timon, **options):
    return client.get("/sign-in", params={"token": timon.signins.create().token}, **options)


def cookies_of(answer):
    return {name: cookie.value for name, cookie in answer.cookies.items()}


def test_serve_prints_a_link_and_later_links_go_to_the_same_server(home, timon):
    with timon_serve(home) as server:
        path = re.search(rf"{server.url}(/sign-in\S+)", server.output())[1]
        with server.open("GET", path) as answer:
            assert (answer.status, answer.headers["Location"]) == (303, "/")

    assert timon.signins.create().link.startswith(f"{server.url}/sign-in?token=")


def test_serve_keeps_the_link_out_of_a_services_journal(tmp_path):
    journal = tmp_path / "journal"
    with journal.open("w") as output:
        stream = f"{journal.stat().st_dev}:{journal.stat().st_ino}"
        command = ["timon", "serve", "--bind=127.0.0.1:0"]
        env = os.environ | {"JOURNAL_STREAM": stream}
        with subprocess.Popen(command, env=env, stdout=output) as process:
            try:
                wait_for(lambda: "timon sign-in link" in journal.read_text())
            finally:
                process.terminate()

    assert "token=" not in journal.read_text()


def test_link_works_once_and_for_fifteen_minutes(timon, clock):
    used, late = timon.signins.create(), timon.signins.create()
    clock.advance(minutes=14)
    assert timon.acting_as(timon.signins.redeem(token=used.token).token).users.me().name == "owner"
    with pytest.raises(NotFound, match="timon sign-in link"):
        timon.signins.redeem(token=used.token)
    clock.advance(minutes=2)
    with pytest.raises(NotFound):
        timon.signins.redeem(token=late.token)


def test_sign_in_ends_after_thirty_days_whatever_the_browser_keeps(timon, clock):
    browser = timon.acting_as(timon.signins.redeem(token=timon.signins.create().token).token)
    script = timon.acting_as(timon.tokens.create().token)
    clock.advance(days=29, hours=23)
    assert browser.users.me().name == "owner"

    clock.advance(hours=2)

    with pytest.raises(Unauthenticated, match="expired"):
        browser.users.me()
    assert script.users.me().name == "owner"


@pytest.mark.parametrize("hosts", [("localhost:3010", "localhost:3011"), ("localhost",) * 2])
def test_two_homes_on_one_host_keep_their_own_cookies(tmp_path, hosts):
    """The second pair is what a proxy gives that leaves the port out of Host."""
    jar, clients = {}, []
    for name, host in zip("ab", hosts, strict=True):
        clients.append(TestClient(create_app(tmp_path / name), headers={"Host": host}))
        with Timon.open(tmp_path / name) as timon:
            jar |= cookies_of(open_link(clients[-1], timon))

    assert [each.get("/tokens", cookies=jar).status_code for each in clients] == [200, 200]


def test_a_member_cannot_redirect_the_owners_next_link(timon):
    timon.users.create("kim")
    timon.acting_as(timon.tokens.create(user="kim").token).signins.create(url="http://kim.example")

    assert timon.signins.create().link.startswith("http://127.0.0.1:3010/")


def test_cookie_is_kept_from_scripts_and_other_sites(client, timon):
    (plain,) = open_link(client, timon).cookies.values()
    (secure,) = open_link(client, timon, protocol="https").cookies.values()

    assert (plain.http_only, plain.same_site, plain.secure) == (True, "Lax", False)
    assert secure.secure


def test_nothing_is_shown_or_done_without_the_cookie(client):
    for path in ("/", "/nope", "/ui/events", "/ui/files/1", "/ui/fragments/quotas", "/sign-in"):
        answer = client.get(path)
        assert (answer.status_code, "timon sign-in link" in answer.text) == (401, True), path
    assert client.post("/ui/call/queue.pause", headers=OWN).status_code == 401


@pytest.mark.parametrize("headers", [{}, OWN | {"Sec-Fetch-Site": "same-site"}])
def test_only_timons_own_script_can_use_the_cookie(client, timon, headers):
    cookies = cookies_of(open_link(client, timon))

    assert client.post("/ui/call/queue.pause", cookies=cookies, headers=headers).status_code == 403
    assert client.post("/api/queue/pause", cookies=cookies).status_code == 401
    assert not timon.queue.status().paused
    assert client.post("/ui/call/queue.pause", cookies=cookies, headers=OWN).json["result"][
        "paused"
    ]


def test_pages_carry_a_strict_policy(client, timon):
    answer = client.get("/", cookies=cookies_of(open_link(client, timon)))

    assert answer.status_code == 200
    assert answer.headers["Content-Security-Policy"].startswith("default-src 'none'; script-src")
    assert "unsafe" not in answer.headers["Content-Security-Policy"]


def test_signing_out_revokes_the_token(visitor, page, timon):
    expect(page.locator("#connection")).to_have_text("Live")
    assert "timon_" not in page.evaluate("document.cookie")

    with visitor.meeting("401"):
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_role("heading", name="Sign in to Timon")).to_be_visible()
        assert serious_flaws(page) == []

    assert [t.revoked_at is None for t in timon.tokens.list().items if t.label] == [False]
