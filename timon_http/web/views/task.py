"""A task's own page."""

from timon_core import Timon
from timon_core.records import Review
from timon_core.rules.board.readiness import ENDED
from timon_core.rules.delivery.chains import PUBLISHED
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
        "offers": _offers(timon, review, ids),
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


def _offers(timon: Timon, review: Review, chain: list[int]) -> set[str]:
    """What the chain's state allows. It only decides which buttons to show."""
    head, why = review.task, review.why
    if head.merged_sha:
        return {"follow_up"}
    if why.kind in ENDED:
        return set()
    offers = {"cancel"}
    if head.attempts and all(each.state != "picked" for each in head.attempts):
        return offers
    if head.taken_by:
        return offers | {"hand_back"}
    offers |= {"take_over", "send_back"} if review.commit else set()
    offers |= {"send_back"} if any(each.state == "open" for each in review.comments) else set()
    # A member of a group waits for an approval too, but of work that this page does not show.
    if any(it.operation == "tasks.approve" and it.arguments["id"] in chain for it in why.actions):
        offers.add("approve")
    at_gate = "approve" in offers or (why.kind in PUBLISHED and head.pipeline != "code-group")
    if at_gate and head.project and timon.projects.get(head.project).landing == "manual":
        offers.add("merge")
    return offers
