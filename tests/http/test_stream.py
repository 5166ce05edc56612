import contextlib
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.kit.clock import wait_for
from tests.kit.server import gunicorn


def block(stream):
    """The fields of the next block. A comment's name is empty, and the end has no fields."""
    lines = iter(lambda: stream.readline().decode().rstrip("\n"), "")
    return dict(line.split(": ", 1) for line in lines)


def next_event(stream):
    while "data" not in (fields := block(stream)):
        assert fields, "The stream has ended."
    event = json.loads(fields["data"])
    assert fields["id"] == str(event["id"])
    return event


def add(server, title):
    server.connect().tasks.create(title=title, project="acme")


def long_wait(server):
    """With events to give, it returns at once if it gets a seat."""
    return server.request("GET", "/api/events/next?cursor=0&seconds=60")


def test_stream_starts_from_now_and_keeps_text_as_text(server):
    add(server, "Before")
    with server.open("GET", "/api/events") as stream:
        add(server, "data: <b>\u2028id: 0")

        assert stream.headers["Content-Type"] == "text/event-stream"
        assert next_event(stream)["message"].endswith("data: <b>\u2028id: 0")


def test_stream_resumes_with_nothing_lost_or_repeated(server):
    with server.open("GET", "/api/events") as stream:
        last = block(stream)["id"]
    add(server, "One")
    add(server, "Two")

    for title in ("One", "Two"):
        with server.open("GET", "/api/events?cursor=0", headers={"Last-Event-ID": last}) as stream:
            event = next_event(stream)
        assert event["message"].endswith(title)
        last = str(event["id"])


def test_quiet_stream_has_a_heartbeat(server):
    with server.open("GET", "/api/events") as stream:
        assert "retry" in block(stream)
        assert block(stream) == {"": "heartbeat"}


def test_stream_ends_when_its_token_is_revoked(server):
    token = server.connect().tokens.create()
    bearer = {"Authorization": f"Bearer {token.token}"}
    with server.open("GET", "/api/events", headers=bearer) as stream:
        server.connect().tokens.revoke(token.id)
        add(server, "Secret")

        assert b"Secret" not in stream.read()


def test_waiters_leave_a_thread_for_other_calls_and_give_their_seats_back(home):
    with gunicorn(home, "--threads=4") as server:
        with contextlib.ExitStack() as streams:
            for _ in range(3):
                block(streams.enter_context(server.open("GET", "/api/events")))

            refused = long_wait(server)
            assert (refused.status, refused.json["code"]) == (503, "unavailable")
            with server.open("GET", "/api/events?cursor=0") as unseated:
                assert b"token.created" in unseated.read()
            assert server.request("GET", "/api/tasks").status == 200

        # Each change makes the server write, which is how it learns that the clients have gone.
        wait_for(lambda: server.connect().tokens.create() and long_wait(server).status == 200)


def test_stream_does_not_take_the_only_thread_of_plain_gunicorn(home):
    with (
        gunicorn(home, "--workers=1") as server,
        server.open("GET", "/api/events?cursor=0") as stream,
    ):
        assert next_event(stream)["kind"] == "token.created"
        assert stream.read() == b""


@pytest.mark.parametrize("preload", [[], ["--preload"]], ids=["loaded by worker", "preloaded"])
def test_streams_and_waits_do_not_hold_up_shutdown(home, preload):
    with (
        gunicorn(home, "--threads=3", "--graceful-timeout=3600", *preload) as server,
        server.open("GET", "/api/events") as stream,
        ThreadPoolExecutor() as pool,
    ):
        block(stream)
        waits = [pool.submit(server.request, "GET", "/api/events/next?seconds=60") for _ in "ab"]
        wait_for(lambda: any(wait.done() for wait in waits))  # So the other has the last seat.

        server.process.terminate()

        assert b"data" not in stream.read()
        assert sorted(wait.result(30).status for wait in waits) == [200, 503]
        assert server.process.wait(30) == 0
