"""Which ways of stepping into a chain its state allows. The operation itself has the last word."""

from collections.abc import Callable, Collection

from timon_core.rules.board.wait_reasons import ENDED
from timon_core.rules.delivery.merge_holds import PUBLISHED
from timon_core.rules.delivery.reviews import Review


def ways_to_step_in(
    review: Review, chain: Collection[int], lands_manually: Callable[[str], bool]
) -> set[str]:
    """`chain` has the ids of the head and its steps."""
    head, why = review.task, review.why
    if head.merged_sha:
        return {"follow_up"}
    if why.kind in ENDED:
        return set()
    ways = {"cancel"}
    if head.attempts and all(each.state != "picked" for each in head.attempts):
        return ways
    if head.taken_by:
        return ways | {"hand_back"}
    ways |= {"take_over", "send_back"} if review.commit else set()
    ways |= {"send_back"} if any(each.state == "open" for each in review.comments) else set()
    # A member of a group waits for an approval too, but of work that is not its own.
    if any(it.operation == "tasks.approve" and it.arguments["id"] in chain for it in why.actions):
        ways.add("approve")
    at_gate = "approve" in ways or (why.kind in PUBLISHED and head.pipeline != "code-group")
    if at_gate and head.project and lands_manually(head.project):
        ways.add("merge")
    return ways
