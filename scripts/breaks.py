"""Which changes of the public API would break a caller."""

import math
from collections.abc import Iterator
from typing import Any

Facts = dict[str, Any]
Api = dict[str, Facts]


def breaks(old: Api, new: Api) -> list[str]:
    found = [f"{key} is gone." for key in old if key not in new]
    for key, facts in new.items():
        if key in old:
            found += (f"{key}: {change}" for change in _changes(old[key], facts))
        elif facts.get("required") and key.rpartition(" > ")[0] in old:
            found += [f"{key} is new and required."]
    return sorted(found)


def _changes(old: Facts, new: Facts) -> Iterator[str]:
    if "word" in old.get("takes", ()) and "str" in new.get("takes", ()):  # Any text will do now.
        new = new | {"takes": [*new["takes"], "word"], "words": old.get("words")}
    for fact in {**old, **new}:
        was, now = old.get(fact), new.get(fact)
        if was != now and not _is_harmless(fact, was, now):
            yield f"`{fact}` was {was!r} and is {now!r}."


def _is_harmless(fact: str, was: Any, now: Any) -> bool:
    """An argument may take more than before. A result may be of fewer types."""
    match fact:
        case "takes" | "words" | "is":
            return was is not None and set(was) <= set(now or ())
        case "gives":
            return set(now) <= set(was)
        case "required" | "people_only":
            return not now
        case "position" | "calls":
            return was is None
        case "maximum" | "maxLength" | "maxItems":
            return now is None or now > (math.inf if was is None else was)
        case "minimum":
            return now is None or now < (-math.inf if was is None else was)
    return False
