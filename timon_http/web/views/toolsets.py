"""What agents are given: skills, MCP servers and secrets."""

from typing import Literal

from timon_core import Timon
from timon_core.rules.team.mcp_servers import ALWAYS_GIVEN
from timon_http.web.view import Names
from timon_http.web.views import lookups


def skills(timon: Timon) -> Names:
    return {"skills": timon.skills.list().items, "carriers": _carriers(timon, "skills")}


def skill(timon: Timon, *, id: str = "") -> Names:
    taken = [each.id for each in timon.skills.list().items]
    return {"skill": timon.skills.get(id) if id else None, "taken": taken}


def servers(timon: Timon) -> Names:
    return {
        "servers": timon.mcp_servers.list().items,
        "carriers": _carriers(timon, "mcp_servers"),
        "built_in": ALWAYS_GIVEN,
    }


def server(timon: Timon, *, name: str = "") -> Names:
    taken = [each.name for each in timon.mcp_servers.list().items]
    return {"server": timon.mcp_servers.get(name) if name else None, "taken": taken}


def secrets(timon: Timon, *, name: str = "", cursor: str = "") -> Names:
    return {
        "secrets": timon.secrets.list().items,
        "journal": timon.secrets.journal(name=name or None, limit=20, cursor=cursor or None),
        "name": name,
        "cursor": cursor,
    }


def secret_form(timon: Timon, *, name: str = "") -> Names:
    listed = timon.secrets.list().items
    found = lookups.named(listed, name, "secret") if name else None
    return {"secret": found, "taken": [each.name for each in listed]}


def secret(timon: Timon, *, name: str = "") -> Names:
    found = lookups.named(timon.secrets.list().items, name, "secret")
    return {"secret": found, **lookups.staff(timon)}


def _carriers(timon: Timon, field: Literal["skills", "mcp_servers"]) -> dict[str, list[str]]:
    carriers: dict[str, list[str]] = {}
    for agent in lookups.every(timon.agents.list):
        for item in getattr(agent, field):
            carriers.setdefault(item, []).append(agent.name)
    return carriers
