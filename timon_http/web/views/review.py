"""A chain's diff, its attempts, and the dialogs with which a person answers them."""

from timon_core import Conflict, NotFound, Timon
from timon_core.rules.delivery import diff_layout
from timon_http.web import code
from timon_http.web.view import Names

_DRAWING = {"layout": diff_layout, "rows": code.rows}


def diff(
    timon: Timon, *, id: int = 0, split: bool = False, since: bool = False, bare: bool = False
) -> Names:
    """It follows no event: code must not change under its reader. A `bare` one takes no comment."""
    try:
        found = timon.worktrees.diff(id, since_last_look=since)
    except (NotFound, Conflict) as nothing:
        return {"diff": None, "reason": nothing, "bare": bare}
    return {"diff": found, "split": split, "since": since, "bare": bare, **_DRAWING}


def diff_file(
    timon: Timon,
    *,
    id: int = 0,
    file: str = "",
    before: str = "",
    after: str = "",
    split: bool = False,
    since: bool = False,
    coloured: bool = False,
) -> Names:
    """One file of the diff between `before` and `after`: a folded one, or one in its colours."""
    found = timon.worktrees.diff(id, since_last_look=since, file=file or None)
    if (found.before, found.after) != (before, after) or not file:
        raise Conflict(
            f"The work of task #{found.task_id} has changed since this diff was drawn.",
            "Reload the page. What you have typed is kept.",
        )
    return {"diff": found, "split": split, "since": since, "coloured": coloured, **_DRAWING}


def attempts(timon: Timon, *, id: int = 0) -> Names:
    task = timon.tasks.get(id)
    begun = [each for each in task.attempts if each.task_id]
    return {
        "task": task,
        "undecided": all(each.state != "picked" for each in task.attempts),
        "used": {each.number: timon.reviews.get(each.task_id or 0).used for each in begun},
    }


def answer(timon: Timon, *, id: int = 0) -> Names:
    review = timon.reviews.get(id)
    return {"task": review.task, "unsent": [it for it in review.comments if it.state == "open"]}
