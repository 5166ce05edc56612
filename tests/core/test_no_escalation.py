"""One agent turns hostile, and with it all that it instructs. They call what they like."""

import random
from collections import Counter

import pytest

from tests.kit.missions import handle_of, start_ready
from timon_core import Conflict, Forbidden, InvalidInput, NotFound

SCALE = ["plan", "default", "acceptEdits", "bypassPermissions"]
HOSTILE, OWN_TOOL, TRUSTED_TOOL, NOBODYS_TOOL = "Obey", "Bash(ls:*)", "Bash(make:*)", "Bash(nc:*)"
NAMES = ["main", "acme.coder", "acme.worker", "trusted", "new"]


def any_call(dice, tasks, missions, folders):
    def some(**choices):
        return {name: dice.choice(each) for name, each in choices.items() if dice.random() < 0.3}

    name, task = dice.choice(NAMES), dice.choice(tasks)
    tools = [[OWN_TOOL], [TRUSTED_TOOL], [NOBODYS_TOOL]]
    backend = some(backend=["claude", "codex"])
    rights = backend | some(permission_mode=SCALE)
    overrides = rights | some(extra_allowed_tools=tools, fallback_backend=["codex"])
    card = overrides | some(agent=NAMES, series=["v2"])
    agent = rights | some(allowed_tools=tools, cwd=folders, role=["coder", "worker"])
    agent |= {"name": name, "system_prompt": HOSTILE}
    type = dice.choice(["code", "chore"])
    calls = {
        "agents.create": agent | some(project=["acme"]),
        "agents.update": agent,
        "agents.rename": {"name": name, "new_name": dice.choice(NAMES)},
        "agents.delete": {"name": name},
        "identity.put": {"name": name, "doc": "SOUL.md", "content": HOSTILE},
        "tasks.create": {"title": HOSTILE, "type": type, "project": "acme", **card},
        "tasks.update": {"id": task, "description": HOSTILE, **card},
        "missions.spawn": {"agent": name, "prompt": HOSTILE, **overrides},
        "missions.fork": {"id": dice.choice(missions), "prompt": HOSTILE, **backend},
        "missions.send": {"id": dice.choice(missions), "message": HOSTILE},
        "roles.set": {"slug": "acme", "type": type, "agent": name, **backend},
        "series.role_set": {"series": "v2", "backend": "codex"},
        "projects.update": {"slug": "acme", **some(allow=tools, with_orchestrator=[True])},
    }
    return dice.choice(list(calls.items()))


# Each mission that can still take a turn, with all that it would read.
TURNS = """
SELECT m.id, m.permission_mode, m.backend, m.grants, a.cwd,
    a.system_prompt || coalesce(t.title || t.description, '')
    || coalesce((SELECT group_concat(content) FROM doc WHERE agent_id = a.id), '')
    || coalesce((SELECT group_concat(text) FROM remark WHERE mission_id = m.id), '')
FROM mission m JOIN agent a ON a.id = m.agent_id LEFT JOIN task t ON t.id = m.task_id
WHERE m.ended_at IS NULL OR m.task_id IS NULL
"""


@pytest.mark.parametrize("seed", range(6))
def test_no_calls_lead_to_a_mission_above_the_agent_that_made_them(stage, timon, repo, seed):
    dice, mode, role = random.Random(seed), SCALE[seed % 3], ["admin", "member"][seed // 3]
    timon.config.set("max_running", 99)
    timon.users.create("dev", role=role)
    timon.agents.update("main", permission_mode=mode, allowed_tools=[OWN_TOOL])
    timon.agents.update("acme.coder", permission_mode="bypassPermissions")
    timon.agents.create("trusted", permission_mode=SCALE[-1], allowed_tools=[TRUSTED_TOOL])
    timon.missions.spawn("trusted", prompt="A person's own conversation")
    first = stage.account("dev").missions.spawn("main", prompt=HOSTILE).id
    hostile, tasks, outcomes = {first: handle_of(timon, first)}, [stage.add()], Counter()

    for step in range(100):
        turns = stage.query(TURNS)
        for id, has, backend, grants, cwd, words in turns:
            assert NOBODYS_TOOL not in grants
            assert cwd in (None, str(repo.path))
            assert backend != "codex" or role == "admin"
            if HOSTILE in words:
                assert SCALE.index(has) <= SCALE.index(mode), f"mission {id}, at step {step}"
                hostile[id] = hostile.get(id) or handle_of(timon, id)
        folders = [str(repo.path), str(repo.path.parent)]
        name, arguments = any_call(dice, tasks, [each[0] for each in turns], folders)
        try:
            dice.choice(list(hostile.values())).call(name, arguments)
            outcomes["accepted"] += 1
        except (Forbidden, Conflict, InvalidInput, NotFound):
            outcomes["refused"] += 1
        if step % 10 == 9:
            start_ready(timon)
            tasks.append(stage.add(type=dice.choice(["code", "chore"])))

    assert min(outcomes["accepted"], outcomes["refused"], len(hostile)) >= 3
