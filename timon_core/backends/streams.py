"""Reading the JSON that a CLI prints. A value of another shape is passed over, never an error."""

import json
import re
from datetime import UTC, datetime
from typing import Any

from timon_core.rules.missions.turns import Entry
from timon_core.rules.team.agents import Closure

# An escaped backslash or a whole surrogate pair, which stay. Or else half a pair, or a NUL.
_ESCAPES = re.compile(r"(?i)\\(?:(\\|ud[89ab]\w\w\\ud[c-f]\w\w)|ud[89a-f]\w\w|u0000)")


def event_of(line: str) -> Any:
    """The line's JSON. Drivers take it apart with `match`, which passes over any other shape."""
    # A CLI that shortens a text may cut an emoji in two, and no column takes the half.
    line = _ESCAPES.sub(lambda escape: escape[0] if escape[1] else "\ufffd", line)
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


def tool_call(name: object, arguments: object) -> Entry:
    match arguments:
        case {"command": str(command)}:
            return Entry("tool", f"$ {command}")
    return Entry("tool", f"{name} {json.dumps(arguments, ensure_ascii=False)}")


def text_of(content: object) -> str:
    """A tool's result, which is text or a list of blocks."""
    if isinstance(content, list):
        return "\n".join(str(block.get("text", "")) for block in content if isinstance(block, dict))
    return content if isinstance(content, str) else ""


def closure_of(status: object) -> Closure | None:
    """What the HTTP status of a failed model call says about the whole backend."""
    if not isinstance(status, int):
        return None
    by_status: dict[int, Closure] = {401: "signed_out", 402: "no_credit", 429: "usage_limit"}
    return "unavailable" if status >= 500 else by_status.get(status)


def count(figures: object, *names: str) -> int:
    found = [figures.get(name) for name in names] if isinstance(figures, dict) else []
    return sum(each for each in found if isinstance(each, int) and 0 <= each < 2**48)


def price(figure: object) -> float | None:
    return figure if isinstance(figure, int | float) and 0 <= figure < 10**9 else None


def time_of(seconds: object) -> datetime | None:
    if isinstance(seconds, int) and 0 < seconds < 2**35:
        return datetime.fromtimestamp(seconds, UTC)
    return None
