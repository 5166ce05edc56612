"""A task's preview."""

from timon_core import Conflict, Forbidden, NotFound, Timon
from timon_http.web.view import Names


def preview(timon: Timon, *, id: int = 0) -> Names:
    """Nothing is drawn for a viewer, or where there is nothing to run."""
    try:
        found = timon.previews.status(id)
        can_run = found.command and timon.worktrees.info(id).path
    except (Forbidden, Conflict, NotFound):
        return {"preview": None}
    return {"preview": found if can_run else None}
