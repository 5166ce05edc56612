import time
from datetime import UTC, datetime, timedelta


class Clock:
    """The time of day, which a test can put forward."""

    def __init__(self):
        self._ahead = timedelta()

    def __call__(self):
        return datetime.now(UTC) + self._ahead

    def advance(self, **span):
        self._ahead += timedelta(**span)

    def set(self, moment):
        self._ahead = datetime.fromisoformat(moment) - datetime.now(UTC)


def zone_at_noon():
    """A time zone whose day will not end during a test, for processes on the real clock."""
    return f"Etc/GMT{datetime.now(UTC).hour - 12:+}"


def wait_for(condition, seconds=60):
    """Give the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Waited {seconds} s for {condition}"
        time.sleep(0.02)
    return value
