"""The TO DO widget, and an idea's dialogs."""

from collections import Counter
from typing import Literal, get_args

from timon_core import Timon
from timon_core.rules.board.ideas import OUTCOMES_PLUGIN, IdeaState, Urgencies
from timon_core.rules.board.task_types import TaskType
from timon_core.rules.values import Limit
from timon_http.web.view import Names
from timon_http.web.views import lookups

# A promoted idea is no longer open: the task that it became stands for it.
_STATES: dict[str, tuple[IdeaState, ...]] = {"open": ("open",), "done": ("promoted", "done")}


def todo(
    timon: Timon,
    *,
    project: str = "",
    pinned: bool = False,
    state: Literal["open", "done"] = "open",
    urgency: Urgencies = (),
    shown: str = "number author",
    limit: Limit = 10,
) -> Names:
    """`shown` names the badges. A `pinned` widget has no project selector."""
    projects, slug = lookups.projects(timon, project)
    counts = timon.ideas.count(project=slug).items
    selected = [each for each in counts if not urgency or each.urgency in urgency]
    kinds: Counter[str | None] = Counter()
    for each in counts:
        kinds[each.urgency] += each.count if each.state in _STATES[state] else 0
    pages = (
        timon.ideas.list(project=slug, state=each, urgency=urgency, limit=limit)
        for each in _STATES[state]
    )
    return {
        "projects": [] if pinned else projects,
        "project": slug,
        "state": state,
        "urgency": urgency,
        "shown": shown.split(),
        "kinds": kinds,
        "totals": {
            name: sum(each.count for each in selected if each.state in states)
            for name, states in _STATES.items()
        },
        "ideas": [idea for page in pages for idea in page.items][:limit],
    }


def idea(timon: Timon, *, id: int = 0, project: str = "") -> Names:
    found = timon.ideas.get(id) if id else None
    plugins = timon.plugins.list().items
    return {
        "idea": found,
        "project": found.project if found else project,
        "projects": lookups.slugs(timon),
        "tasks": lookups.readable(timon, found.task_ids if found else ()),
        "outcomes": any(each.name == OUTCOMES_PLUGIN and each.enabled for each in plugins),
    }


def promote(timon: Timon, *, id: int = 0) -> Names:
    return {
        "idea": timon.ideas.get(id),
        "projects": lookups.slugs(timon),
        "agents": [each.name for each in lookups.every(timon.agents.list)],
        "types": [each for each in get_args(TaskType) if each != "merge"],
    }
