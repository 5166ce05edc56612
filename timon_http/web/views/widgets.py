"""The widgets. Each reads all that it shows, so it can stand on any page."""

from datetime import UTC, datetime, timedelta
from typing import Annotated

import attrs

from timon_core import Timon
from timon_core.rules.values import Between, Limit
from timon_http.web.view import Names
from timon_http.web.views import lookups


def engine(timon: Timon) -> Names:
    """Done is counted as on the board, where a chain is one card."""
    status, done = timon.queue.status(), timon.board.column(status="DONE", limit=1).total
    return {"status": status, "counts": attrs.asdict(status.counts) | {"done": done}}


def tasks(timon: Timon, *, project: str = "", pinned: bool = False, limit: Limit = 6) -> Names:
    """A `pinned` widget has no project selector, as inside an agent's chat."""
    projects, slug = lookups.projects(timon, project)
    return {
        "projects": [] if pinned else projects,
        "project": slug,
        "running": timon.board.column(status="IN_PROGRESS", project=slug).items,
        "conversations": timon.missions.list(project=slug, conversations=True, live=True).items,
        "waiting": timon.board.column(status="PENDING", project=slug, limit=limit),
    }


def quotas(timon: Timon) -> Names:
    """A command has no quota, so it is listed only while it is closed."""
    listed = lookups.backends(timon)
    return {"backends": [each for each in listed if each.command is None or each.closed_for]}


def spend(timon: Timon, *, days: Annotated[int, Between(1, 366)] = 1) -> Names:
    usage = timon.budgets.usage(since=datetime.now(UTC) - timedelta(days=days), limit=1)
    today = [timon.budgets.day_get(project=each.project) for each in usage.projects[:5]]
    return {"days": days, "usage": usage, "budgets": today}
