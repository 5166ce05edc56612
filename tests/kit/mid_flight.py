"""A home with a task at each stage, and most tables filled. The signal `go` lets it all finish."""

import base64

from tests.kit.calendars import calendar
from tests.kit.clock import wait_for
from tests.kit.missions import talking
from tests.kit.pictures import PNG
from tests.kit.workflows import graph, node, publish, say
from timon_core.pools.coordinator import WorkerApi
from timon_core.pools.messages import CheckIn

_CODER = """
echo "Working on $TIMON_TASK_ID"
[ ! -e "$STAGE/hold-coder" ] || { signal coding; await coded; }
[ -e "task-$TIMON_TASK_ID.txt" ] || echo "$TIMON_MISSION_ID" > "task-$TIMON_TASK_ID.txt"
"""
_REVIEWER = """
[ ! -e "$STAGE/hold-reviewer" ] || { signal reviewing; await go; }
close verdict=approved
"""
_CHECK = "cd {}; [ ! -e hold-check ] || {{ touch checking; until [ -e go ]; do sleep 0.05; done; }}"


def build(stage):
    """Gives the ids of the tasks by their stage, and what else a test needs to go on."""
    timon = stage.timon
    timon.config.set("max_running", 8)
    stage.cast("coder", _CODER)
    stage.cast("reviewer", _REVIEWER)
    stage.cast("expert", "echo It will do")
    timon.config.set("default_backend", "acme.expert")
    stage.configure(check=_CHECK.format(stage.folder))

    tasks = {"landed": stage.add("Landed: Grüße 🎉", description="Two\nlines, 'quoted'.")}
    timon.missions.spawn("acme.expert", prompt="Will it do?")
    stage.run()
    facts = _people(timon) | _automation(stage)
    _team(timon)
    _board(timon, tasks["landed"])
    stage.run()

    for name, held, signal in [
        ("merging", "check", "checking"),
        ("in review", "reviewer", "reviewing"),
    ]:
        stage.signal(f"hold-{held}")
        tasks[name] = stage.add(name.capitalize())
        stage.tick_until(lambda signal=signal: stage.signalled(signal))
    stage.signal("hold-coder")
    tasks["coded"] = coded = stage.add("Coded")
    tasks["waiting"] = stage.add("Waiting", depends_on=[coded], series="Spring")
    stage.tick_until(lambda: stage.signalled("coding"))
    stage.signal("coded")  # Its agent ends while no engine runs.
    wait_for(lambda: list(stage.home.glob(f"runs/{coded}/*/exit")))

    tasks["ready"] = timon.ideas.promote(1).id
    _talk(timon)
    workers = timon.tokens.create(pool="farm").token
    WorkerApi.open(stage.home).check_in(
        workers, CheckIn(pool="farm", name="w", slots=1, backends=[])
    )
    return {"tasks": tasks, **facts}


def _people(timon):
    timon.users.role_create("lead", like="member", grant=["audit:read"])
    timon.users.create("guest", role="lead")
    timon.signins.create(user="guest", url="https://timon.example")
    timon.projects.create("notebook", members=["guest"])
    timon.queue.pause(project="notebook")
    timon.widgets.arrange("chat", columns=[{"name": "aside", "side": "left"}])
    timon.widgets.preset_save("chat", name="Mine")
    timon.nav.set(hidden=["/graph"])
    return {"guest_token": timon.tokens.create(user="guest").token}


def _team(timon):
    timon.identity.put("acme.coder", "SOUL.md", content="Be brief.")
    timon.avatars.set(
        "acme.coder", data_url=f"data:image/png;base64,{base64.b64encode(PNG).decode()}"
    )
    timon.skills.put("style", content="Write short lines.")
    timon.mcp_servers.put("docs", command="true", env={"KEY": "made-up"})
    timon.secrets.create("SAMPLE", value="made-up-value")
    timon.secrets.grant("SAMPLE", project="notebook")
    timon.roles.set("acme", "doc", agent="acme.expert")
    timon.config.set("host.binaries.codex", "no-such-program")
    timon.backends.refresh("codex")
    timon.plugins.set_enabled("todo-outcomes")
    timon.memory.rule_add(text="Add a file with care.", scope="project", target="acme")


def _board(timon, task):
    timon.attachments.add(task, name="shot.png", content=PNG)
    timon.ideas.add(title="Dark mode", project="acme", idempotency_key="once")
    timon.series.role_set(series="Spring", role="coder", backend="acme.coder")
    timon.presets.save("Strong", models=["coder=claude:opus"])
    timon.budgets.day_set(project="acme", turns=5000)
    timon.transfer.import_file(
        name="todo.md", content=b"- [ ] Tea\n", project="notebook", into="ideas"
    )
    timon.notifications.forward(command="true")
    timon.notifications.send("Look here", project="acme")


def _automation(stage):
    timon = stage.timon
    timon.pipelines.create(
        name="look", definition={"steps": [{"id": "a", "title": "Look", "type": "research"}]}
    )
    timon.pipelines.run("look", project="notebook")
    timon.routines.create(
        name="Leap day",
        agent_name="acme.expert",
        cron="0 9 29 2 *",
        prompt="Tidy",
        timezone="Europe/Paris",
        enabled=False,
    )
    timon.triggers.create(
        name="lab",
        webhook="gitlab",
        secret="a-made-up-secret",
        action="notification",
        text="{{payload.title}}",
    )
    timon.triggers.receive(
        "lab", headers={"X-Gitlab-Token": "a-made-up-secret"}, body=b'{"title": "Hi"}'
    )
    (feed := stage.folder / "work.ics").write_text(
        calendar("SUMMARY:Plan DTSTART:20200106T090000Z")
    )
    timon.calendars.add("work", path=str(feed))
    nodes = {"ask": node("approval", question="Go?"), "tell": say("Gone")}
    publish(timon, "start > ask, ask.approved > tell", slug="gate", **nodes)
    return {"workflow_run": timon.workflows.run("gate").id}


def _talk(timon):
    timon.setup.start()
    agent = talking(timon)
    agent.exhibits.render(title="A table", html="<table></table>")
    agent.forms.question(questions=[{"question": "Go on?"}], seconds=0)
    shorter = graph("start > tell", tell=say("Gone"))
    agent.workflow_proposals.create("gate", definition=shorter, rationale="Shorter")
    agent.messages.send("acme.expert", text="Will it still do?", kind="request")


_WHOLE = """
    agents.list budgets.day_get budgets.usage calendars.list cards.list
    events.list ideas.list board.graph layouts.list mcp_servers.list memory.rule_list messages.list
    missions.list nav.get notifications.list pipelines.list presets.list projects.list routines.list
    secrets.list tokens.list triggers.list users.list workflow_proposals.list workflows.list
    workflows.runs workspaces.list
"""


def questions(timon):
    """The calls that read it all back."""
    yield from ((name, {}) for name in _WHOLE.split())
    yield "attachments.read", {"id": 1}
    yield "avatars.read", {"name": "acme.coder"}
    yield "identity.get", {"name": "acme.coder", "doc": "SOUL.md"}
    yield "config.get", {"key": "max_running"}
    yield "history.search", {"query": "will"}
    yield "roles.list", {"slug": "acme"}
    yield "secrets.reveal", {"name": "SAMPLE"}
    yield "series.role_list", {"series": "Spring"}
    yield "skills.get", {"id": "style"}
    yield "triggers.history", {"id": "lab"}
    yield "missions.transcript", {"id": timon.missions.list(conversations=True).items[0].id}
    yield "tasks.log", {"id": 1}
    yield from (("tasks.get", {"id": task.id}) for task in timon.tasks.list().items)
