"""What holds for any JSON object of a free form, so that it can always be written again."""

import json
import math
from collections.abc import Iterator
from typing import Any

from timon_core.rules.errors import InvalidInput, show

DEEPEST = 50


def check_nesting(what: str, value: dict[str, Any]) -> None:
    for _ in _contents(what, value):
        pass


def check_plain(what: str, value: dict[str, Any]) -> None:
    """Python reads more than JSON can say: NaN, and half a surrogate pair."""
    for each in _contents(what, value):
        broken_text = isinstance(each, str) and each.encode(errors="replace").decode() != each
        if broken_text or (isinstance(each, float) and not math.isfinite(each)):
            raise InvalidInput(
                f"The {what} is not plain JSON: it holds {show(each)}.",
                "Give finite numbers, and text in valid UTF-8.",
            )


def check_size(what: str, value: object, most: int) -> None:
    """`most` counts the characters of its JSON."""
    check_nesting(what, {what: value})
    try:
        size = len(json.dumps(value, allow_nan=False, ensure_ascii=False).encode().decode())
    except (TypeError, ValueError) as error:
        raise InvalidInput(f"The {what} is not plain JSON: {error}.", "Give JSON.") from None
    if size > most:
        raise InvalidInput(
            f"The {what} has {size:,} characters, and may have {most:,}.",
            "Put long texts in a file of the project, and give its path.",
        )


def _contents(what: str, value: dict[str, Any]) -> Iterator[object]:
    level: list[Any] = [value]
    for _ in range(DEEPEST):
        held = [
            x
            for each in level
            for x in ((*each, *each.values()) if isinstance(each, dict) else each)
        ]
        yield from held
        # By identity: with aliases, a small YAML file holds one list a billion times.
        level = [*{id(each): each for each in held if isinstance(each, dict | list)}.values()]
    if level:
        raise InvalidInput(f"The {what} is nested more than {DEEPEST} deep.", "Send a flatter one.")
