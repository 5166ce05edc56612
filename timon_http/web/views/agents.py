"""The reporting tree, and an agent's editor."""

from timon_core import Timon
from timon_core.records import Agent
from timon_core.rules.board.agent_choice import ROLE_OF_TYPE
from timon_core.rules.team.mcp_servers import BUILT_IN
from timon_http.web.view import Names
from timon_http.web.views import lookups


def tree(timon: Timon) -> Names:
    """An agent whose superior is closed to this account stands at the top."""
    agents = {each.name: each for each in lookups.every(timon.agents.list)}
    below: dict[str | None, list[Agent]] = {}
    for _, each in sorted(agents.items()):
        below.setdefault(each.reports_to if each.reports_to in agents else None, []).append(each)
    return {
        "below": below,
        "working": lookups.agents_at_work(timon),
        "default_backend": timon.config.get("default_backend").value,
    }


def agent(timon: Timon, *, name: str = "") -> Names:
    return {"agent": timon.agents.get(name)}


def new(timon: Timon) -> Names:
    roles = list(ROLE_OF_TYPE.values())
    return {**lookups.staff(timon), "roles": roles, "backends": lookups.backends(timon)}


def form(timon: Timon, *, name: str = "") -> Names:
    return new(timon) | {
        "agent": timon.agents.get(name),
        "skills": {each.id: each.description for each in timon.skills.list().items},
        "servers": {each.name: each.url or each.command for each in timon.mcp_servers.list().items},
        "built_in": BUILT_IN,
    }


def identity(timon: Timon, *, name: str = "") -> Names:
    return {"agent": name, "docs": timon.identity.list(name).items}


def identity_form(timon: Timon, *, name: str = "", doc: str = "") -> Names:
    return {
        "agent": name,
        "doc": timon.identity.get(name, doc) if doc else None,
        "taken": [each.name for each in timon.identity.list(name).items],
    }
