"""The nodes that start agents and tasks."""

import pytest

from tests.kit.missions import handle_of, talking
from tests.kit.talk import Talker
from tests.kit.workflows import node, path_of, publish, say
from timon_core import Conflict, Forbidden, InvalidInput


@pytest.fixture
def talker(stage):
    return Talker(stage)


def ask(prompt="Look", **settings):
    return node("agent", agent="acme.talker", prompt=prompt, **settings)


def finished(stage, **input):
    id = stage.timon.workflows.run("flow", input=input).id
    stage.run()
    return stage.timon.workflows.status(id)


def at_work(stage, talker):
    talker.play("await go")
    id = stage.timon.workflows.run("flow").id
    stage.tick_until(lambda: stage.signalled("talking-1"))
    return id, stage.timon.acting_as((stage.folder / "token-1").read_text().strip())


def test_answer_becomes_a_task_that_lands(timon, stage, talker):
    talker.play("echo Add a cache")
    publish(
        timon,
        "start > plan, plan > build",
        project="acme",
        plan=ask("Plan {{input.goal}}"),
        build=node("task", title="{{nodes.plan.output}}"),
    )

    run = finished(stage, goal="speed")

    task = stage.task(run.nodes[-1].task_id)
    assert "Plan speed" in talker.prompt(1, turn=1)
    assert (run.state, task.title) == ("done", "Add a cache")
    assert run.nodes[-1].output["merged_sha"] == stage.repo.tip() == task.merged_sha


def test_agent_picks_a_route_from_its_own_environment(timon, stage, talker):
    talker.play("timon workflow node done --route bug --output 'It crashes'")
    edges = "start > sort, sort.bug > bug, sort.idea > idea"
    sort = ask(routes=["bug", "idea"])
    publish(timon, edges, sort=sort, bug=say("{{nodes.sort.output}}"), idea=say("No"))

    run = finished(stage)

    assert path_of(timon, run.id) == ["start.done", "sort.bug", "bug.done"]
    assert run.nodes[-1].output == "It crashes"


def test_agent_that_picks_no_route_is_reminded_once(timon, stage, talker):
    publish(timon, "start > sort", sort=ask(routes=["bug"]))

    run = finished(stage)

    assert "Your node is still open" in talker.prompt(1, turn=2)
    assert (run.state, stage.runs()) == ("failed", ["talk", "talk"])


def test_crash_takes_the_port_failed(timon, stage, talker):
    talker.play("echo Out of luck >&2; exit 3")
    publish(timon, "start > try, try.failed > tell", **{"try": ask()}, tell=say("Failed"))

    run = finished(stage)

    assert (run.state, path_of(timon, run.id)[1:]) == ("done", ["try.failed", "tell.done"])


def test_only_its_owner_closes_a_node_and_only_once(timon, stage, talker):
    publish(timon, "start > sort, sort.bug > tell", sort=ask(routes=["bug"]), tell=say("Bug"))
    id, owner = at_work(stage, talker)

    with pytest.raises(Forbidden, match="does not own that node"):
        talking(timon, "acme.talker").workflow_nodes.done(run_id=id, node_id="sort", route="bug")
    with pytest.raises(Forbidden, match="does not own that node"):
        owner.workflow_nodes.done(run_id=id, node_id="tell")
    with pytest.raises(InvalidInput, match="Give one of bug, failed"):
        owner.workflow_nodes.done()
    owner.workflow_nodes.done(route="bug", output={"line": 3})
    with pytest.raises(Conflict, match="closed already"):
        owner.workflow_nodes.done(route="failed")
    timon.engine.tick()
    assert timon.workflows.status(id).at == ("sort",), "Its turn has not ended."

    stage.signal("go")
    stage.run()
    assert timon.workflows.status(id).nodes[1].output == {"line": 3}
    assert timon.workflows.status(id).state == "done"


def test_one_mission_coordinates_several_nodes(timon, stage, talker):
    talker.play(
        '[ "$TURN" = 1 ] || timon workflow node done --run-id 1 --node-id two --output Second'
    )
    publish(timon, "start > one, one > two", one=ask(), two=ask("Again", continues="one"))

    run = finished(stage)

    assert [visit.mission_id for visit in run.nodes[1:]] == [1, 1]
    assert (run.state, run.nodes[-1].output) == ("done", "Second")


def test_stopped_agent_waits_for_a_person(timon, stage, talker):
    publish(timon, "start > do", do=ask())
    id, _ = at_work(stage, talker)
    timon.missions.kill(1)
    stage.run()
    (waiting,) = timon.workflow_nodes.waiting().items
    assert "`timon mission send 1 --message 'Go on'`" in waiting.hint

    stage.signal("go")
    timon.missions.send(1, message="Go on")
    stage.run()

    assert timon.workflows.status(id).state == "done"


def test_cancel_stops_the_agent_and_blocks_the_task(timon, stage, talker):
    stage.cast("coder", "await never")
    publish(
        timon, "start > do, start > build", project="acme", do=ask(), build=node("task", title="B")
    )
    id, _ = at_work(stage, talker)

    run = timon.workflows.cancel(id)
    stage.run()

    assert timon.missions.get(1).outcome == "stopped"
    assert "Run 1 of the workflow flow" in stage.task(run.nodes[-1].task_id).blocked_reason
    assert stage.query("SELECT id FROM run WHERE ended_at IS NULL") == []


def test_blocked_task_is_waited_for_unless_failed_leads_somewhere(timon, stage):
    stage.cast(
        "coder", 'if first try; then call tasks.block "$TIMON_TASK_ID" reason=Stuck; fi; touch a'
    )
    publish(timon, "start > build", project="acme", build=node("task", title="Build"))
    patient = finished(stage)
    assert patient.state == "running"
    timon.tasks.update(patient.nodes[-1].task_id, status="PENDING")
    stage.run()
    assert timon.workflows.status(patient.id).state == "done"

    (stage.folder / "try").rmdir()
    edges = "start > build, build.failed > tell"
    publish(timon, edges, build=node("task", title="Build"), tell=say("Failed"))
    assert path_of(timon, finished(stage).id)[1:] == ["build.failed", "tell.done"]


def test_deleted_task_fails_its_node(timon, stage):
    publish(timon, "start > build", project="acme", build=node("task", title="Build"))
    stage.cast("coder", "exit 1")
    task_id = finished(stage).nodes[-1].task_id

    timon.worktrees.dispose(task_id)
    timon.tasks.delete(task_id)
    stage.run()

    assert timon.workflows.status(1).reason == f"Node build: Task #{task_id} was deleted."


def test_run_of_an_agent_has_no_more_rights_than_that_agent(timon, stage, talker):
    publish(timon, "start > do", do=ask())
    timid = timon.missions.spawn("acme.talker", prompt="Hello", permission_mode="plan").id

    id = handle_of(timon, timid).workflows.run("flow").id
    stage.run()

    mission_id = timon.workflows.status(id).nodes[-1].mission_id
    assert timon.missions.get(mission_id).permission_mode == "plan"


def test_workflow_whose_agent_runs_it_again_comes_to_an_end(timon, stage, talker):
    talker.play("timon workflow run flow")
    publish(timon, "start > do", do=ask())

    finished(stage)

    runs = timon.workflows.runs().items
    assert 1 < len(runs) < 10
    assert runs[0].state == "failed"


def test_work_of_one_run_is_limited(timon, stage, talker, monkeypatch):
    monkeypatch.setattr("timon_core.operations.automation.nodes.work.MOST_WORK", 2)
    edges = "start > round, round.again > do, do > round, do.failed > round"
    publish(timon, edges, round=node("loop", times=4), do=ask())

    run = finished(stage)

    assert stage.runs() == ["talk", "talk"]
    assert "which is the limit" in run.nodes[-2].note
