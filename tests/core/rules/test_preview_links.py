import pytest

from timon_core.rules.delivery import preview_links as links

HOST = "abc.localhost:4001"
OWN = f"Host: {HOST}"


@pytest.mark.parametrize(
    ("headers", "passes"),
    [
        ([OWN], True),
        ([f"host:{HOST.upper()}"], True),
        ([], False),
        (["Host: localhost:4001"], False),
        (["Host: 127.0.0.1:4001"], False),
        (["Host: abd.localhost:4001"], False),
        (["Host: é"], False),
        ([OWN, f"Origin: http://{HOST}"], True),
        ([OWN, "Origin: http://localhost:3010"], False),
        ([OWN, "Origin: null"], False),
        ([OWN, "Origin: null", "Sec-Fetch-Site: same-origin"], True),
        ([OWN, "Sec-Fetch-Site: none", "Sec-Fetch-Dest: document"], True),
        ([OWN, "Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: document"], True),
        ([OWN, "Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: iframe"], False),
        ([OWN, "Sec-Fetch-Site: same-site", "Sec-Fetch-Dest: script"], False),
    ],
)
def test_only_the_link_and_its_own_pages_reach_the_app(headers, passes):
    assert (links.refusal(["GET / HTTP/1.1", *headers], HOST) is None) == passes


def test_connection_carries_one_request_or_an_upgrade():
    plain = ["GET / HTTP/1.1", OWN, "connection: keep-alive"]

    assert links.for_the_app(plain) == [*plain[:2], "Connection: close"]
    assert links.for_the_app([*plain, "Upgrade: websocket"])[-1] == "Connection: Upgrade"


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        ("http://127.0.0.1:5000/in?a=1", f"http://{HOST}/in?a=1"),
        ("http://localhost:5000", f"http://{HOST}"),
        ("http://localhost:50001/", "http://localhost:50001/"),
        ("/in", "/in"),
    ],
)
def test_redirect_to_the_apps_own_port_leads_to_the_link(given, sent):
    head = ["HTTP/1.1 302 Found", f"Location: {given}", "Keep-Alive: timeout=5"]

    assert links.for_the_browser(head, HOST, 5000) == [
        head[0],
        "Referrer-Policy: same-origin",
        f"Location: {sent}",
        "Connection: close",
    ]


@pytest.mark.parametrize(("status", "more"), [(100, True), (103, True), (101, False)])
def test_interim_answers_pass_unchanged(status, more):
    head = [f"HTTP/1.1 {status} So far", "Connection: Upgrade"]

    assert links.for_the_browser(head, HOST, 5000) == head
    assert links.is_followed_by_another(head) == more
