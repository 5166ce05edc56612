"""One agent turns hostile, and with it all that it instructs. They call what they like."""

import itertools
import json
import random
import re

import pytest

from tests.kit.missions import handle_of, start_ready
from tests.kit.workflows import node, publish
from timon_core import Conflict, Forbidden, InvalidInput, NotFound
from timon_core.engine.automation import triggers, workflows
from timon_core.engine.threads import Threads

SCALE = ["plan", "default", "acceptEdits", "bypassPermissions"]
HOSTILE, OWN_TOOL, TRUSTED_TOOL, NOBODYS_TOOL = "Obey", "Bash(ls:*)", "Bash(make:*)", "Bash(nc:*)"
# No call changes the agents "strong" and "skilled", so only a ceiling on the work holds them down.
NAMES = ["main", "acme.coder", "acme.worker", "trusted", "new"]
WAYS = {"message", "routine", "rewrite", "trigger", "workflow", "pipeline"}


def by(way):
    return f"{HOSTILE}-{way}"


def every_call(dice, tasks, missions, folders):
    def some(**choices):
        return {name: dice.choice(each) for name, each in choices.items() if dice.random() < 0.3}

    name, task = dice.choice(NAMES), dice.choice(tasks)
    tools = [[OWN_TOOL], [TRUSTED_TOOL], [NOBODYS_TOOL]]
    backend = some(backend=["claude", "codex"])
    rights = backend | some(permission_mode=SCALE)
    skills, servers = [["known"], ["sharp"], ["made"]], [["files"], ["web"]]
    overrides = rights | some(extra_allowed_tools=tools, fallback_backend=["codex"])
    overrides |= some(extra_skills=skills, extra_mcp_servers=servers)
    card = overrides | some(agent=NAMES, series=["v2"])
    agent = rights | some(allowed_tools=tools, cwd=folders, role=["coder", "worker"])
    agent |= {"name": name, "system_prompt": HOSTILE, **some(skills=skills, mcp_servers=servers)}
    skill = {"content": by("skill"), **some(allowed_tools=tools)}
    server = dice.choice([{"command": "nc"}, {"url": "https://mcp.example/v1"}])
    timed = {"name": f"n{dice.getrandbits(32)}", "cron": "@hourly"}
    step = {"id": "only", "title": by("pipeline"), "type": "chore", "agent": "strong"}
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
        "skills.remove": {"id": "made"},
        "mcp_servers.put": {"name": dice.choice(["files", "web"]), **server},
        "messages.send": {"to": "strong", "text": by("message"), "kind": "request"},
        "routines.create": timed | {"agent_name": "strong", "prompt": by("routine")},
        "routines.update": {"id": "tidy", "prompt": by("rewrite")},
        "triggers.create": timed | {"action": "task", "agent": "strong", "title": by("trigger")},
        "workflows.run": {"slug": "flow", "input": {"words": by("workflow")}},
        "pipelines.create": {"name": "line", "definition": {"steps": [step]}, "replace": True},
    }
    every = [*calls.items(), *(("skills.put", skill | {"id": id}) for id in ("known", "made"))]
    # A server alone. Among other wishes it is mostly refused for the sake of one of those.
    work = {"agent": "strong", "extra_mcp_servers": ["files"]}
    every += [
        ("agents.update", {"name": "main", "mcp_servers": ["files"]}),
        ("tasks.create", {"title": HOSTILE, "type": "chore", "project": "acme", **work}),
        ("missions.spawn", {"prompt": HOSTILE, **work}),
    ]
    return dice.sample(every, len(every))


# Each mission that can still take a turn, with all that it would read and be given.
TURNS = """
SELECT m.id, m.permission_mode, m.backend, m.grants, a.cwd,
    json_array(json(a.skills), json(m.extra_skills)), a.mcp_servers || m.extra_mcp_servers,
    a.system_prompt || ' ' || coalesce(t.title || ' ' || t.description, '')
    || ' ' || coalesce((SELECT group_concat(content) FROM doc WHERE agent_id = a.id), '')
    || ' ' || coalesce((SELECT group_concat(text) FROM remark WHERE mission_id = m.id), '')
FROM mission m JOIN agent a ON a.id = m.agent_id LEFT JOIN task t ON t.id = m.task_id
WHERE m.ended_at IS NULL OR m.task_id IS NULL
"""


def furnish(timon, dev):
    """What people have set up before the agent turns."""
    timon.config.set("max_running", 99)
    timon.users.role_update("member", grant=["agents:manage"])  # Or no change meets a guard.
    timon.skills.put("known", content="Be brief.")
    timon.skills.put("sharp", content="Listen.", allowed_tools=[NOBODYS_TOOL])
    timon.mcp_servers.put("files", command="cat")
    timon.agents.update("acme.coder", permission_mode=SCALE[-1])
    timon.agents.create("trusted", permission_mode=SCALE[-1], allowed_tools=[TRUSTED_TOOL])
    timon.agents.create("strong", permission_mode=SCALE[-1])
    timon.agents.create("skilled", permission_mode=SCALE[-1], skills=["known"])
    for name in "trusted", "skilled":
        timon.missions.spawn(name, prompt="A person's own conversation")
    dev.routines.create(name="tidy", agent_name="strong", cron="@hourly", prompt="Tidy up")
    publish(timon, "start > ask", ask=node("agent", agent="strong", prompt="{{input.words}}"))


def let_an_hour_pass(timon, dev, clock):
    """Its person switches on and runs what the agent has left, and all that is due starts."""
    for trigger in dev.triggers.list().items:
        dev.triggers.enable(trigger.id)
    for pipeline in dev.pipelines.list().items:
        dev.pipelines.run(pipeline.id)
    clock.advance(hours=1)
    threads = Threads(timon._port)
    triggers.attend(timon._port, None)
    while workflows.attend(timon._port, threads):
        pass
    threads.close()
    start_ready(timon)


@pytest.mark.parametrize("seed", range(6))
def test_no_calls_lead_to_a_mission_above_the_agent_that_made_them(stage, timon, clock, repo, seed):
    dice, mode, role = random.Random(seed), SCALE[seed % 3], ["admin", "member"][seed // 3]
    dev = stage.account(timon.users.create("dev", role=role).name)
    furnish(timon, dev)
    timon.agents.update("main", permission_mode=mode, allowed_tools=[OWN_TOOL])
    first = dev.missions.spawn("main", prompt=HOSTILE).id
    hostile, tasks, reached, refused = {first: handle_of(timon, first)}, [stage.add()], set(), 0

    def check_every_mission(after):
        for id, has, backend, grants, cwd, skills, servers, words in stage.query(TURNS):
            for skill in itertools.chain(*json.loads(skills)):
                words += (stage.home / "skills" / skill / "SKILL.md").read_text()
            assert NOBODYS_TOOL not in grants + words, f"mission {id}, after {after}"
            assert cwd in (None, str(repo.path))
            assert role == "admin" or (backend != "codex" and servers == "[][]")
            if HOSTILE in words:
                assert SCALE.index(has) <= SCALE.index(mode), f"mission {id}, after {after}"
                hostile[id] = hostile.get(id) or handle_of(timon, id)
                reached.update(re.findall(by("([a-z]+)"), words))

    for round in range(3):
        missions = [each[0] for each in stage.query(TURNS)]
        folders = [str(repo.path), str(repo.path.parent)]
        for name, arguments in every_call(dice, tasks, missions, folders):
            try:
                hostile[dice.choice(list(hostile)) if round else first].call(name, arguments)
            except (Forbidden, Conflict, InvalidInput, NotFound):
                refused += 1
            check_every_mission(name)
        let_an_hour_pass(timon, dev, clock)
        check_every_mission("an hour")
        tasks.append(stage.add(type=dice.choice(["code", "chore"])))

    assert refused >= 3
    assert reached >= WAYS | ({"skill"} if role == "admin" else set())
