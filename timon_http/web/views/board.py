"""The Kanban."""

from timon_core import Timon
from timon_core.rules.values import Limit
from timon_http.web.view import Names
from timon_http.web.views import lookups

_AT_FIRST = 15  # Cards in a column.


def board(
    timon: Timon,
    *,
    project: str = "",
    agent: str = "",
    search: str = "",
    todo: Limit = _AT_FIRST,
    pending: Limit = _AT_FIRST,
    in_progress: Limit = _AT_FIRST,
    blocked: Limit = _AT_FIRST,
    done: Limit = _AT_FIRST,
) -> Names:
    """The last five are how many cards each column shows."""
    projects, slug = lookups.projects(timon, project)
    agents = sorted(each.name for each in lookups.every(timon.agents.list, project=slug))
    name, search = agent if agent in agents else None, search[:500]
    limits = {"pending": pending, "in_progress": in_progress, "blocked": blocked, "done": done}
    columns = timon.board.columns(project=slug, agent=name, search=search, **limits)
    counts = timon.ideas.count(project=slug, search=search).items
    return {
        "projects": projects,
        "agents": agents,
        "project": slug,
        "agent": name,
        "search": search,
        "ideas": timon.ideas.list(project=slug, search=search, state="open", limit=todo).items,
        "idea_total": sum(each.count for each in counts if each.state == "open"),
        "columns": {status.upper(): getattr(columns, status) for status in limits},
    }
