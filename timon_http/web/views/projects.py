"""The projects, and one project with its roles and members."""

from collections import Counter

from timon_core import Timon
from timon_core.records import Card, Project
from timon_core.rules.board.task_types import TaskType
from timon_http.web.view import Names
from timon_http.web.views import lookups


def projects(timon: Timon) -> Names:
    workspaces: dict[str, list[Project]] = {}
    for each in sorted(lookups.every(timon.projects.list), key=lambda p: (p.workspace, p.slug)):
        workspaces.setdefault(each.workspace, []).append(each)
    waiting: dict[str | None, list[Card]] = {}
    for card in lookups.waiting_cards(timon):
        waiting.setdefault(card.project, []).append(card)
    staff = Counter(agent.project for agent in lookups.every(timon.agents.list))
    return {"workspaces": workspaces, "waiting": waiting, "staff": staff}


def project(timon: Timon, *, slug: str = "") -> Names:
    return {"project": timon.projects.get(slug), "roles": timon.roles.list(slug).items}


def new(timon: Timon) -> Names:
    return {"workspaces": [each.name for each in timon.workspaces.list().items]}


def form(timon: Timon, *, slug: str = "") -> Names:
    return new(timon) | {"project": timon.projects.get(slug), "backends": lookups.backends(timon)}


def role(timon: Timon, *, slug: str = "", type: TaskType = "code") -> Names:
    (held,) = (each for each in timon.roles.list(slug).items if each.type == type)
    agents = lookups.every(timon.agents.list)
    return {
        "slug": slug,
        "type": type,
        "pins": {
            "agent": held.agent if held.pinned else None,
            "backend": held.backend,
            "model": held.model,
        },
        "agents": sorted(each.name for each in agents if each.project in (slug, None)),
        "backends": lookups.backends(timon),
    }


def members(timon: Timon, *, slug: str = "") -> Names:
    accounts = {each.name: each.role for each in lookups.accounts(timon)}
    return {"project": timon.projects.get(slug), "accounts": accounts}
