"""What a mission is given for each turn, beside its prompt."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from timon_core.foundation import handouts
from timon_core.foundation.home import Home
from timon_core.foundation.sealing import unseal
from timon_core.host.wiping import wipe
from timon_core.rules import identity, memory
from timon_core.rules.turns import Ending
from timon_core.store.agents import AgentRow
from timon_core.store.memory import rules_for
from timon_core.store.missions import MissionRow
from timon_core.store.secrets import granted_to, note_known
from timon_core.store.spend import SpendRow

_SKILLS = Path(__file__).parent.parent / "skills"


@frozen(kw_only=True)
class Equipment:
    instructions: str
    grants: Sequence[str]
    mcp_servers: Mapping[str, Mapping[str, Any]]
    env: Mapping[str, str]


def equip(
    home: Home, mission: MissionRow, skills: Sequence[str], way_in: dict[str, str]
) -> Equipment:
    """For inside a transaction. `skills` are the product's own that this mission needs."""
    agent = AgentRow.by_id(mission.agent_id)
    docs = {doc.name: doc.content for doc in agent.docs()}
    parts = [identity.instructions(agent.name, agent.system_prompt, docs, agent.excluded_tools)]
    parts += [_skill(home, name) for name in skills]
    injected = {
        row.name: unseal(home, row.sealed) for row in granted_to(mission) if row.mode == "inject"
    }
    note_known(home, mission.id, [*injected.values()])
    remembered = rules_for(agent, mission.project_id, mission.permission_mode)
    parts += [memory.instructions([rule.text for rule in remembered])]
    return Equipment(
        instructions="\n\n".join(filter(None, parts)),
        grants=mission.grants,
        mcp_servers={"timon": _built_in(home, "timon", way_in)},
        env=injected,
    )


def withdraw(home: Home, turn: SpendRow, ending: Ending) -> Ending:
    """Leave no secret in what an ended turn left: neither in its folder, nor in its ending."""
    scrub = handouts.scrubber(home, turn.mission_id)
    wipe(home.run(turn.task_id, turn.run_id), scrub)
    handouts.forget(home, turn.mission_id, turn.run_id)
    return evolve(
        ending,
        answer=scrub(ending.answer),
        error=ending.error and scrub(ending.error),
        refused=tuple(map(scrub, ending.refused)),
    )


def _skill(home: Home, name: str) -> str:
    """A skill's text without its front matter. The user's copy in the home comes first."""
    own = home.skills / name / "SKILL.md"
    text = (own if own.is_file() else _SKILLS / name / "SKILL.md").read_text("utf-8-sig")
    return re.sub(r"\A---\n.*?\n---\n", "", text, flags=re.DOTALL).strip()


def _built_in(home: Home, name: str, way_in: dict[str, str]) -> dict[str, Any]:
    if url := way_in.get("TIMON_URL"):
        bearer = {"Authorization": f"Bearer {way_in['TIMON_TOKEN']}"}
        return {"type": "http", "url": f"{url}/mcp/{name}", "headers": bearer}
    arguments = ["mcp", "serve", "--server", name]
    return {"type": "stdio", "command": str(home.bin / "timon"), "args": arguments, "env": way_in}
