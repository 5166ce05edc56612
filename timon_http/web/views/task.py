"""A task's own page."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from timon_core import Conflict, NotFound, Timon
from timon_http.web.view import Names
from timon_http.web.views import lookups

_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")
_LATEST_EVENTS = 8


class DiffLine(NamedTuple):
    kind: str
    text: str
    old: int | None = None
    new: int | None = None


def page(timon: Timon, *, id: int = 0) -> Names:
    return {"task": timon.tasks.get(id)}


def task(timon: Timon, *, id: int = 0) -> Names:
    chain = timon.board.chain(id).items
    ids = [tile.task.id for tile in chain]
    return {
        "chain": chain,
        "tile": chain[ids.index(id)],
        "why": timon.tasks.why(id),
        "budget": timon.budgets.chain_get(id),
        "events": {
            each: list(lookups.every(timon.events.list, task_id=each))[-_LATEST_EVENTS:]
            for each in ids
        },
    }


def log(
    timon: Timon, *, id: int = 0, checks: bool = False, cursor: str = "", seen: int = 0
) -> Names:
    """A log at rest gives no cursor, so its reader asks again and says how much it has `seen`."""
    found = timon.tasks.log(id, checks=checks, cursor=cursor or None)
    onward = {"cursor": found.follow_cursor}
    return {
        "entries": found.items[seen:],
        "checks": checks,
        "pace": "now" if found.next_cursor else "soon" if found.follow_cursor else "on-event",
        "next": {"id": id, "checks": checks}
        | (onward if found.follow_cursor else {"cursor": cursor, "seen": len(found.items)}),
    }


def diff(timon: Timon, *, id: int = 0) -> Names:
    try:
        return {"diff": timon.worktrees.diff(id), "lines_of": _lines}
    except (NotFound, Conflict) as nothing:
        return {"diff": None, "reason": nothing}


def _lines(patch: str) -> Iterator[DiffLine]:
    old = new = 0
    in_hunk = False
    for line in patch.split("\n"):
        if hunk := _HUNK.match(line):
            old, new, in_hunk = int(hunk[1]), int(hunk[2]), True
            yield DiffLine("hunk", line)
        elif not in_hunk or line.startswith("diff "):
            in_hunk = False
        elif line.startswith("+"):
            yield DiffLine("added", line, new=new)
            new += 1
        elif line.startswith("-"):
            yield DiffLine("removed", line, old=old)
            old += 1
        elif line.startswith("\\"):
            yield DiffLine("hunk", line)
        else:
            yield DiffLine("same", line, old, new)
            old, new = old + 1, new + 1
