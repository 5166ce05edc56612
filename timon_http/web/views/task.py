"""A task's own page."""

from timon_core import Conflict, NotFound, Timon
from timon_core.rules.delivery.diffs import lines_of
from timon_http.web.view import Names
from timon_http.web.views import lookups

_LATEST_EVENTS = 8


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
        "steering": timon.tasks.steers(id),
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
        "partial": found.partial,
        "checks": checks,
        "pace": "now" if found.next_cursor else "soon" if found.follow_cursor else "on-event",
        "next": {"id": id, "checks": checks}
        | (onward if found.follow_cursor else {"cursor": cursor, "seen": len(found.items)}),
    }


def diff(timon: Timon, *, id: int = 0) -> Names:
    try:
        return {"diff": timon.worktrees.diff(id), "lines_of": lines_of}
    except (NotFound, Conflict) as nothing:
        return {"diff": None, "reason": nothing}
