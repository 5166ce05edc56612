"""Which entries of a backlog wait for a person, and why."""

from timon_core.rules.board.backlogs.dependencies import Links
from timon_core.rules.board.backlogs.items import Backlog, is_cancelled, letters, one_line

_DEEPEST = 100  # Parents may go in a circle.


def holds(backlog: Backlog, links: Links) -> dict[int, str]:
    """By position. The reason is empty where the entry's own status says it."""
    items = backlog.items
    own = {
        at: reason
        for at, item in enumerate(items)
        if item.state != "done" and (reason := _own_hold(backlog, links, at)) is not None
    }
    held = dict(own)
    for at in links.parents.keys() - own.keys():
        above = at
        for _ in range(_DEEPEST if items[at].state != "done" else 0):
            if (above := links.parents.get(above, -1)) < 0:
                break
            if above in own or is_cancelled(items[above].status):
                held[at] = f"it is part of one that is {'blocked' if above in own else 'cancelled'}"
                break
    return held


def _own_hold(backlog: Backlog, links: Links, at: int) -> str | None:
    item = backlog.items[at]
    if item.hold:
        return one_line(item.hold)
    if at in links.circles:
        return "it would wait for itself"
    # A tool's id may be that of a deleted task. What a person has typed may be a slip.
    typed = backlog.format in ("csv", "checklist") and not backlog.tracker
    if at in links.outside and (typed or backlog.left_out):
        return "it depends on an entry that was not found"
    if backlog.left_out and at in links.orphans:
        return "it is part of an entry that was not found"
    # One that is blocked by another task needs no person to free it.
    waits = any(backlog.items[need].state != "done" for need in links.blockers(at))
    if item.state == "held" and not (waits and letters(item.status) == "blocked"):
        return ""
    return None
