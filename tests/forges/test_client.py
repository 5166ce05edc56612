"""The client that the adapters share, against a small server."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from timon_core.host.forges.client import MOST_PAGES, Client
from timon_core.rules.forges.failures import ForgeFailed, ForgeRefused
from timon_core.rules.forges.locations import Place

TOKEN = "s3cret-0123456789"
NOON, NOON_AS_NUMBER = "Wed, 01 Jan 2025 12:00:00 GMT", 1735732800
NEXT = {"link": '<http://127.0.0.1/elsewhere>; rel="next"'}


class Handler(BaseHTTPRequestHandler):
    """The server's `answer(request)` gives a status, headers, and bytes or what JSON can hold."""

    def do_GET(self):
        self.rfile.read(int(self.headers.get("content-length", 0)))
        self.page = int(dict(parse_qsl(urlsplit(self.path).query)).get("page", 1))
        self.server.seen.append(self)
        status, headers, body = self.server.answer(self)
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response_only(status)
        for name, value in ({"content-length": len(body)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        with contextlib.suppress(ConnectionError):  # The client may have read enough.
            self.wfile.write(body)

    do_POST = do_GET  # noqa: N815


@contextlib.contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture
def server():
    with serving() as server:
        yield server


@pytest.fixture
def client(server, tmp_path):
    """Gives a new client, and has the server answer like this from now on."""
    with contextlib.ExitStack() as stack:

        def client(answer, token=TOKEN):
            server.answer = answer if callable(answer) else lambda _: answer
            place = Place("github", server.url, "acme/app")
            made = Client(place, server.url, token, "GH_TOKEN", tmp_path / "replies")
            return stack.enter_context(contextlib.closing(made))

        yield client


def tagged(body, headers=None):
    tag = f'"{hash(json.dumps(body))}"'
    return lambda request: (
        (304, {}, b"")
        if request.headers["if-none-match"] == tag
        else (200, {"etag": tag} | (headers or {}), body)
    )


def test_new_client_asks_only_whether_a_reply_has_changed(client, server):
    assert client(tagged([1])).get("/pulls") == [1]
    assert client(tagged([1])).get("/pulls") == [1]
    assert client(tagged([2])).get("/pulls") == [2]
    assert client(tagged([2])).get("/pulls", state="all") == [2]

    assert ["if-none-match" in each.headers for each in server.seen] == [False, True, True, False]


def test_kept_reply_that_a_crash_cut_short_is_fetched_again(client, tmp_path):
    client(tagged([1])).get("/pulls")
    [file] = (tmp_path / "replies").iterdir()
    file.write_text(file.read_text()[:9])

    assert client(tagged([1])).get("/pulls") == [1]


@pytest.mark.parametrize(
    ("headers", "requests"),
    [
        (lambda page: NEXT if page < 3 else {}, 3),
        (lambda page: {"x-total-count": 3}, 3),
        (lambda page: {"x-total-count": 9}, 4),  # It counts what this account may not see.
    ],
)
def test_list_is_read_to_its_end(client, server, headers, requests):
    def answer(request):
        return 200, headers(request.page), {"jobs": [request.page] if request.page <= 3 else None}

    assert client(answer).pages("/jobs", "jobs") == [1, 2, 3]
    assert len(server.seen) == requests


def test_list_that_miscounts_is_read_until_a_page_is_empty(client):
    def answer(request):
        return 200, {"x-total-count": 1}, [request.page] if request.page <= 3 else []

    assert client(answer).uncounted_pages("/events") == [1, 2, 3]


def test_list_that_ignores_paging_is_given_once(client):
    whole = client((200, {"x-total-count": 5}, [1, 2]))

    assert whole.pages("/comments") == whole.uncounted_pages("/comments") == [1, 2]


def test_page_after_an_unchanged_full_one_is_found(client):
    assert client(tagged([1, 2])).pages("/pulls", per_page=2) == [1, 2]

    grown = client(lambda request: tagged([[1, 2], [3]][request.page - 1])(request))

    assert grown.pages("/pulls", per_page=2) == [1, 2, 3]


def test_endless_list_is_refused(client, server):
    with pytest.raises(ForgeRefused, match=f"more than {MOST_PAGES} pages"):
        client(lambda request: (200, NEXT, [request.page])).pages("/pulls")

    assert len(server.seen) == MOST_PAGES


@pytest.mark.parametrize(
    ("status", "headers", "body", "cause", "seconds"),
    [
        (429, {"retry-after": 90}, b"", "rate_limit", 90),
        (429, {"retry-after": "Wed, 01 Jan 2025 12:02:00 GMT"}, b"", "rate_limit", 120),
        (429, {"retry-after": 10**9}, b"", "rate_limit", 3700),
        (429, {"retry-after": "soon", "date": "today"}, b"", "rate_limit", 0),
        (
            403,
            {"x-ratelimit-remaining": 0, "x-ratelimit-reset": NOON_AS_NUMBER + 600},
            {},
            "rate_limit",
            600,
        ),
        (
            429,
            {"ratelimit-remaining": 0, "ratelimit-reset": NOON_AS_NUMBER + 30},
            b"Retry later",
            "rate_limit",
            30,
        ),
        (403, {}, {"message": "You have exceeded a secondary rate limit"}, "rate_limit", 0),
        (401, {}, {"message": "Bad credentials"}, "token", 0),
        (502, {}, b"<h1>Bad gateway</h1>", "outage", 0),
        (503, {"retry-after": 300}, b"", "outage", 300),
        (200, {}, b"<h1>Sign in to the hotel's network</h1>", "outage", 0),
        (200, {"content-length": 99}, b"[1", "outage", 0),
    ],
)
def test_failure_has_a_cause_and_is_not_retried(
    client, server, status, headers, body, cause, seconds
):
    with pytest.raises(ForgeFailed) as failure:
        client((status, {"date": NOON} | headers, body)).find("/pulls")

    assert (failure.value.cause, failure.value.seconds) == (cause, seconds)
    assert len(server.seen) == 1


def test_refusal_has_the_forges_own_words(client):
    refusing = client((403, {"x-ratelimit-remaining": 7}, {"message": "Not\nfor you."}))

    with pytest.raises(ForgeRefused, match="GET /pulls with 403: Not for you") as refusal:
        refusing.find("/pulls")

    assert (refusal.value.status, refusal.value.said) == (403, "Not for you")
    assert client((404, {}, b"<h1>Gone</h1>")).find("/pulls") is None


def test_token_is_in_no_reply_error_or_file(client, server, tmp_path):
    echo = {"message": f"Got {TOKEN}"}

    assert client(tagged(echo)).get("/user") == {"message": "Got ***"}
    assert client((200, {}, TOKEN.encode())).tail("/log") == "***"
    for status in (401, 422):
        with pytest.raises((ForgeFailed, ForgeRefused), match=r"Got \*\*\*"):
            client((status, {}, echo)).send("POST", "/pulls", {})

    assert server.seen[0].headers["authorization"] == f"Bearer {TOKEN}"
    [file] = (tmp_path / "replies").iterdir()
    assert TOKEN not in file.read_text()


@pytest.mark.parametrize("token", ["s3cret\nsecond line", "s3cret…", ""])
def test_token_that_no_header_can_hold_is_named_but_not_shown(client, token):
    with pytest.raises(ForgeFailed, match="GH_TOKEN") as failure:
        client((200, {}, {}), token).get("/user")

    assert failure.value.cause == "token"
    assert "s3cret" not in str(failure.value)


def test_token_pasted_with_a_line_end_works(client, server):
    client((200, {}, {}), f" {TOKEN}\r\n").get("/user")

    assert server.seen[0].headers["authorization"] == f"Bearer {TOKEN}"


def test_token_does_not_follow_a_redirect_to_another_origin(client):
    with serving() as storage:
        storage.answer = lambda _: (200, {}, b"The log")

        assert client((302, {"location": f"{storage.url}/1"}, b"")).tail("/log") == "The log"

    assert "authorization" not in storage.seen[0].headers


def test_write_is_not_redirected(client, server):
    with pytest.raises(ForgeRefused, match="301"):
        client((301, {"location": "/moved"}, b"")).send("POST", "/pulls", {})

    assert len(server.seen) == 1


def test_huge_log_gives_its_end_and_a_huge_reply_is_refused(client):
    huge = client((200, {}, b"Compiling\n" * 4_000_000 + b"\xff FAILED"))

    tail = huge.tail("/log")

    assert tail.endswith("Compiling\n\ufffd FAILED")
    assert 500_000 < len(tail) <= 1 << 20
    with pytest.raises(ForgeFailed, match="does not end"):
        huge.get("/log")


def test_cut_of_a_log_leaves_no_half_of_the_token(client):
    log = TOKEN.encode() + b"." * ((1 << 20) - 10)

    assert TOKEN[-10:] not in client((200, {}, log)).tail("/log")
