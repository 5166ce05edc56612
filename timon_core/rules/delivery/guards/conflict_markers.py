"""Conflict markers that a change leaves behind."""

import re
from collections import Counter

from timon_core.rules.delivery.guards.change import Change, listed
from timon_core.rules.delivery.guards.flags import Flag

# A row of equals signs alone is also an underline, so only the outer markers count.
_MARKER = re.compile(r"^\ufeff?(<{7}|>{7}|\|{7})(?: ([^\r\n]*))?\r?$", re.MULTILINE)


def flags(change: Change) -> list[Flag]:
    left = {path: found for path in change.paths if (found := _markers(change.after.get(path)))}
    if not left:
        return []
    had = {path: _markers(change.before.get(path)) for path in change.paths}
    moved: Counter[str] = Counter()
    for path, markers in had.items():
        moved += markers - left.get(path, Counter())
    paths = tuple(path for path, markers in left.items() if markers - had[path] - moved)
    if not paths:
        return []
    message = (
        f"Conflict markers are left in {listed(paths)}. "
        "Resolve each conflict, keeping what both sides meant, and remove the markers."
    )
    return [Flag(code="conflict_markers", message=message, paths=paths)]


def _markers(text: str | None) -> Counter[str]:
    if not text or "\0" in text:
        return Counter()
    found = _MARKER.findall(text)
    # Git labels its markers. Bare ones may be an underline or a deep quotation, unless paired.
    paired = {"<" * 7, ">" * 7} <= {sign for sign, _ in found}
    return Counter(
        f"{sign} {label}"
        for sign, label in found
        if paired or re.fullmatch(r"\w\S*( \(.*\))?|Updated upstream|Stashed changes", label)
    )
