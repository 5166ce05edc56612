"""All that leaves Timon by itself: the triggers' webhooks, and forwarded notifications.

Each is stored with the change that causes it, and is sent at least once. Every destination has a
thread of its own, so one that is down holds up no other.
"""

from functools import partial

from timon_core.engine.automation import webhooks
from timon_core.engine.conversations import notifications
from timon_core.engine.threads import Threads
from timon_core.foundation.session import Session

_SOURCES = (webhooks, notifications)


def attend(session: Session, threads: Threads) -> bool:
    """Says whether anything is on its way."""
    with session.reading() as tx:
        due = [(source, destination) for source in _SOURCES for destination in source.due(tx)]
    for source, destination in due:
        threads.submit((source, destination), partial(source.send_next, session, destination))
    return bool(due) or any(isinstance(key, tuple) and key[0] in _SOURCES for key in threads.busy())
