"""How a forge can fail Timon, and how long Timon then leaves it alone."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from typing import Literal

from timon_core.rules.board.wait_reasons import Why
from timon_core.rules.errors import Unavailable
from timon_core.rules.forges.locations import Place
from timon_core.rules.lazy import frozen

Cause = Literal["outage", "rate_limit", "token", "refused"]
NEED_A_PERSON = ("token", "refused")

_FIRST_PAUSE = timedelta(minutes=1)
_LONGEST_PAUSE = timedelta(minutes=15)
_LONGEST_ASKED = 3700  # Seconds. GitHub's limit is by the hour.


@frozen(kw_only=True)
class ForgeWait:
    """Why a project's forge is not being followed in full, and when Timon asks it again."""

    project: str
    cause: Cause
    reason: str
    hint: str
    retry_at: datetime | None


def is_told(wait: ForgeWait, whys: Iterable[Why]) -> bool:
    """Whether a task of its project is held by it, and so says the same."""
    kind = "forge_refused" if wait.cause in NEED_A_PERSON else "forge_unreachable"
    return any((why.project, why.kind) == (wait.project, kind) for why in whys)


class ForgeFailed(Unavailable):
    """No other request would fare better now. `seconds` is how long the forge asks to be left."""

    def __init__(self, cause: Cause, message: str, hint: str, seconds: float = 0) -> None:
        super().__init__(message, hint)
        self.cause, self.seconds = cause, seconds


class ServerError(ForgeFailed):
    """It may be of the whole forge, or of just the thing that was asked for."""


class ForgeRefused(Unavailable):
    """The forge will not do this one thing. `said` is its own explanation."""

    def __init__(self, status: int, said: str, message: str, hint: str) -> None:
        super().__init__(message, hint)
        self.status, self.said = status, said


def not_understood(place: Place, error: Exception) -> ForgeFailed:
    message = f"Timon cannot follow {place.name} at {place.url}: {type(error).__name__}."
    return ForgeFailed(
        "refused", message, "Check --forge and --forge-url. The engine's log has more."
    )


def is_rate_limit(status: int, headers: Mapping[str, str], said: str) -> bool:
    """GitHub answers 403 at its limits too."""
    signs = headers.get("x-ratelimit-remaining") == "0" or "retry-after" in headers
    return status == 429 or (status == 403 and (signs or "rate limit" in said.lower()))


def http_time(text: str) -> datetime | None:
    from email.utils import parsedate_to_datetime

    try:
        return parsedate_to_datetime(text).replace(tzinfo=UTC)  # HTTP has no other zone.
    except ValueError:
        return None


def seconds_asked(headers: Mapping[str, str], now: datetime) -> float:
    """`now` is best the forge's own time, in which it says when its limit is reset."""
    if (after := headers.get("retry-after", "")).isdecimal():
        return min(int(after), _LONGEST_ASKED)
    if until := http_time(after):
        return min(max((until - now).total_seconds(), 0), _LONGEST_ASKED)
    for prefix in ("x-ratelimit", "ratelimit"):
        reset = headers.get(f"{prefix}-reset", "")
        if reset.isdecimal() and headers.get(f"{prefix}-remaining") == "0":
            return min(max(int(reset) - now.timestamp(), 0), _LONGEST_ASKED)
    return 0


def pause_after(failures: int, asked: float) -> timedelta:
    doubled: timedelta = _FIRST_PAUSE * 2 ** min(failures - 1, 10)
    return max(min(doubled, _LONGEST_PAUSE), timedelta(seconds=asked))
