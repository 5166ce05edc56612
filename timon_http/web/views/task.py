"""A task's own page."""

from functools import partial

from timon_core import Timon
from timon_core.rules.delivery.stepping_in import ways_to_step_in
from timon_http.web.view import Names
from timon_http.web.views import lookups

_LATEST_EVENTS = 8


def page(timon: Timon, *, id: int = 0) -> Names:
    return {"task": timon.tasks.get(id)}


def task(timon: Timon, *, id: int = 0) -> Names:
    chain = timon.board.chain(id).items
    ids = [tile.task.id for tile in chain]
    review = timon.reviews.get(id)
    rivals = timon.tasks.get(review.task.attempt_of).attempts if review.task.attempt_of else ()
    return {
        "review": review,
        "offers": ways_to_step_in(review, ids, partial(_lands_manually, timon)),
        "rivals": rivals,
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


def _lands_manually(timon: Timon, project: str) -> bool:
    return timon.projects.get(project).landing == "manual"
