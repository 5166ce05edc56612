"""What a mission is given for each turn, beside its prompt."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from timon_core.foundation import turn_secrets
from timon_core.foundation.home import Home
from timon_core.foundation.sealing import unseal
from timon_core.host.missions.jobs import Job
from timon_core.host.missions.spool_redaction import wipe
from timon_core.host.team.chromium import Chromium
from timon_core.host.team.devtools import server_program
from timon_core.host.team.semantic_index import IndexFile, grepai_server
from timon_core.host.team.skills import SkillFolder
from timon_core.operations.team.toolsets import grants_of, servers_of, skills_of
from timon_core.rules.cards.questions import FORMER_NAMES
from timon_core.rules.conversations import memory
from timon_core.rules.missions.turns import Ending
from timon_core.rules.team import identity
from timon_core.rules.team.mcp_servers import ALWAYS_GIVEN
from timon_core.rules.team.redaction import distinctive
from timon_core.rules.team.skills import instructions
from timon_core.store.board.tasks import is_review
from timon_core.store.board.usage import SpendRow
from timon_core.store.conversations.memory import rules_for
from timon_core.store.missions.missions import MissionRow
from timon_core.store.team.secrets import granted_to


@frozen(kw_only=True)
class TurnTools:
    instructions: str
    grants: Sequence[str]
    mcp_servers: Mapping[str, Mapping[str, Any]]
    declared_by_agents: Sequence[str]
    env: Mapping[str, str]
    copies: Mapping[Path, SkillFolder]

    def copy_skills(self) -> list[Path]:
        """An agent that could edit a skill in place could allow itself any command."""
        for copy, skill in self.copies.items():
            skill.copy_to(copy)
        return [*self.copies]


def tools_for(
    home: Home, mission: MissionRow, skills: Sequence[str], way_in: dict[str, str], folder: Path
) -> TurnTools:
    """For inside a transaction. `skills` are the product's own that this mission needs."""
    agent = mission.agent()
    docs = {doc.name: doc.content for doc in agent.docs()}
    parts = [identity.instructions(agent.name, agent.system_prompt, docs, agent.excluded_tools)]
    copies = {}
    for id in skills_of(mission, skills):
        skill = SkillFolder(home, id)
        parts += [instructions(skill.usable().content or "")]
        if skill.has_other_files():
            copies[copy := folder / "skills" / id] = skill
            parts += [f"The files of the skill {id} are in {copy}"]
    servers, known = _added_servers(home, mission)
    injected = {
        row.name: unseal(home, row.sealed) for row in granted_to(mission) if row.mode == "inject"
    }
    turn_secrets.note_known(home, mission.id, [*known, *injected.values()])
    remembered = rules_for(agent, mission.project_id, mission.permission_mode)
    if is_review(mission.task_id):  # Or a coder could instruct whoever judges its work.
        remembered = [rule for rule in remembered if rule.for_reviews]
    parts += [memory.instructions([rule.text for rule in remembered])]
    if mission.task_id is None:  # Those tools ask a person, and a task has none to ask.
        parts += [FORMER_NAMES]
    return TurnTools(
        instructions="\n\n".join(filter(None, parts)),
        grants=grants_of(home, mission, skills),
        mcp_servers=servers | _own_servers(home, mission, way_in),
        declared_by_agents=[row.name for row in servers_of(mission) if row.agent_id],
        env=injected,
        copies=copies,
    )


def wipe_secrets(home: Home, turn: SpendRow, ending: Ending) -> Ending:
    """Leave no secret in what an ended turn left: neither in its folder, nor in its ending."""
    scrub = turn_secrets.scrubber(home, turn.mission_id)
    wipe(job := Job(home.run(turn.task_id, turn.run_id)), scrub)
    shutil.rmtree(job.folder / "skills", ignore_errors=True)
    turn_secrets.forget(home, turn.mission_id, turn.run_id)
    return evolve(
        ending,
        answer=scrub(ending.answer),
        error=ending.error and scrub(ending.error),
        refused=tuple(map(scrub, ending.refused)),
    )


def _added_servers(home: Home, mission: MissionRow) -> tuple[dict[str, Any], list[str]]:
    """In the usual `mcpServers` form, and the secrets in it."""
    servers: dict[str, Any] = {}
    known: list[str] = []
    for row in servers_of(mission):
        values = {name: unseal(home, sealed) for name, sealed in row.sealed.items()}
        known += values.values()
        if row.url:
            servers[row.name] = {"type": "http", "url": row.url, "headers": values}
            known += [value.rpartition(" ")[2] for value in values.values()]  # Without "Bearer".
        else:
            command = {"command": row.command, "args": row.args}
            servers[row.name] = {"type": "stdio", **command, "env": values}
    return servers, distinctive(known)


def _own_servers(home: Home, mission: MissionRow, way_in: dict[str, str]) -> dict[str, Any]:
    servers = {name: _built_in(home, name, way_in) for name in ALWAYS_GIVEN}
    if project := mission.project():
        devtools = Chromium(home, project.slug).devtools()
        if devtools and (program := server_program()):
            servers["timon-browser"] = devtools.mcp_server(program)
        if real := grepai_server(project.cwd):
            servers["grepai"] = real
        elif IndexFile(home, project.slug).exists():
            servers["grepai"] = _built_in(home, "grepai", way_in)
    return servers


def _built_in(home: Home, name: str, way_in: dict[str, str]) -> dict[str, Any]:
    if url := way_in.get("TIMON_URL"):
        bearer = {"Authorization": f"Bearer {way_in['TIMON_TOKEN']}"}
        return {"type": "http", "url": f"{url}/mcp/{name}", "headers": bearer}
    arguments = ["mcp", "serve", "--server", name]
    return {"type": "stdio", "command": str(home.bin / "timon"), "args": arguments, "env": way_in}
