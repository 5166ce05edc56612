"""Events in the server-sent format."""

import contextlib
import json
from collections.abc import Iterator

from timon_core import Timon, TimonError
from timon_core.foundation.json_values import to_json
from timon_core.records import Event, Page
from timon_http.waits import Waiters, next_events, stopping

_HEARTBEAT = 5  # Seconds. Only a write shows that the client has gone.
_RECONNECT_MS = 1000


def open_stream(timon: Timon, waiters: Waiters, cursor: str | None) -> Iterator[bytes]:
    """Not a generator itself: a bad cursor must be refused before the status is sent."""
    return _stream(timon, waiters, cursor, timon.events.wait(cursor=cursor, seconds=0))


def _stream(
    timon: Timon, waiters: Waiters, cursor: str | None, page: Page[Event]
) -> Iterator[bytes]:
    # Without a seat the stream ends after what is there, and the client comes back for more.
    # A 503 would make a browser give up. After an error, its next request is told the reason.
    with waiters.seat() as seated, contextlib.suppress(TimonError):
        # A stream that starts from now says where that is, or a break before its first event
        # would lose events.
        start = "" if cursor or page.items else f"id: {page.next_cursor}\n"
        yield f"retry: {_RECONNECT_MS}\n{start}\n".encode() + _frames(page)
        while seated and not stopping():
            page = next_events(timon, page.next_cursor, _HEARTBEAT)
            yield _frames(page) or b": heartbeat\n\n"


def _frames(page: Page[Event]) -> bytes:
    frames = (f"id: {event.id}\ndata: {json.dumps(to_json(event))}\n\n" for event in page.items)
    return "".join(frames).encode()
