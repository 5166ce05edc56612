"""From the names of skills and MCP servers to what they allow."""

from collections.abc import Sequence

from attrs import evolve

from timon_core.foundation.home import Home
from timon_core.host.team.skills import SkillFolder
from timon_core.rules.access.escalation import Rights
from timon_core.rules.team.mcp_servers import BUILT_IN
from timon_core.rules.team.skills import grants
from timon_core.store.missions.missions import MissionRow
from timon_core.store.team.mcp_servers import ServerRow, server_named


def looked_up(home: Home, asked: Rights, held: Rights) -> Rights:
    """With the tools of each new skill. What is new must exist."""
    skills = [SkillFolder(home, id).usable() for id in asked.skills if id not in held.skills]
    servers = [name for name in asked.mcp_servers if name not in (*held.mcp_servers, *BUILT_IN)]
    for name in servers:
        server_named(name)
    allowed = {skill.id: grants(skill.allowed_tools) for skill in skills}
    return evolve(asked, skills=allowed, mcp_servers=servers)


def skills_of(mission: MissionRow, product: Sequence[str] = ()) -> list[str]:
    own = mission.agent().skills
    return [*dict.fromkeys([*product, *own, *mission.extra_skills])]


def servers_of(mission: MissionRow) -> list[ServerRow]:
    own = mission.agent().mcp_servers
    return ServerRow.having(name=[*own, *mission.extra_mcp_servers])


def grants_of(home: Home, mission: MissionRow, product: Sequence[str] = ()) -> list[str]:
    skills = (SkillFolder(home, id).look() for id in skills_of(mission, product))
    return [*mission.grants, *(tool for skill in skills for tool in grants(skill.allowed_tools))]
