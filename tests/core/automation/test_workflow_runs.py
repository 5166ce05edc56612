import pytest

from tests.kit.workflows import node, path_of, publish, say
from timon_core import Conflict, Forbidden, InvalidInput, NotFound, RateLimited


def run(timon, **input):
    id = timon.workflows.run("flow", input=input).id
    timon.engine.tick()
    return id


def state(timon, id):
    return timon.workflows.status(id).state


@pytest.mark.parametrize(("env", "said"), [("prod", "Careful with prod"), ("test", "Easy")])
def test_condition_takes_one_branch(timon, alerts, env, said):
    publish(
        timon,
        "start > live, live.then > warn, live.else > calm",
        live=node("condition", when="input.env=prod"),
        warn=say("Careful with {{input.env}}"),
        calm=say("Easy"),
    )

    id = run(timon, env=env)

    assert alerts() == [f"Workflow flow, run {id}, says: {said}"]
    assert state(timon, id) == "done"


def test_condition_skips_no_approval(timon):
    gate = node("condition", when="input.env=prod or input.env=staging or input.sum>1000")
    publish(timon, "start > gate, gate.then > ask", gate=gate, ask=node("approval", question="Go?"))

    asked = run(timon, env="staging ", sum=1)
    unclear = run(timon, env="test", sum="1,500")

    assert path_of(timon, asked)[-1] == "ask:active"
    assert state(timon, unclear) == "failed"
    assert "input.sum is '1,500'" in timon.workflows.status(unclear).reason


def test_wait_ends_on_time_and_the_queue_knows_when(timon, clock):
    publish(timon, "start > nap", nap=node("wait", seconds=3600))
    id = run(timon)
    due = timon.workflows.status(id).nodes[-1].due_at

    clock.advance(minutes=50)
    timon.engine.run(until_idle=True, max_wait=1)
    assert (state(timon, id), timon.queue.status().next_at) == ("running", due)

    clock.advance(minutes=10)
    assert timon.queue.status().busy
    timon.engine.run(until_idle=True)
    assert state(timon, id) == "done"


def test_approval_is_announced_and_answered_once(timon, alerts):
    ask = node("approval", question="Ship {{input.tag}}?")
    publish(
        timon, "start > ask, ask.approved > ok", ask=ask, ok=say("{{nodes.ask.output.comment}}")
    )
    id = run(timon, tag="v2")

    assert [visit.note for visit in timon.workflow_nodes.waiting().items] == ["Ship v2?"]
    assert f"`timon workflow approve {id} ask`" in timon.notifications.list().items[0].message
    timon.workflow_nodes.approve(id, comment="Go ahead")
    with pytest.raises(Conflict, match="not at any approval"):
        timon.workflow_nodes.reject(id)
    timon.engine.tick()

    assert alerts() == [f"Workflow flow, run {id}, says: Go ahead"]
    assert timon.workflow_nodes.waiting().items == ()


def test_rejection_that_leads_nowhere_fails_the_run(timon):
    publish(timon, "start > ask", ask=node("approval", question="Ship?"))

    ended = timon.workflow_nodes.reject(run(timon), comment="Not today")

    assert (ended.state, ended.reason) == ("failed", "Node ask: owner has rejected it: Not today")
    assert timon.notifications.list().items[0].kind == "workflow.failed"


def test_approval_expires_and_holds_no_engine_meanwhile(timon, clock):
    ask = node("approval", question="Ship?", seconds=3600)
    publish(timon, "start > ask, ask.expired > late", ask=ask, late=say("Late"))
    id = run(timon)
    timon.engine.run(until_idle=True)

    clock.advance(hours=1)
    with pytest.raises(Conflict, match="ask is up"):
        timon.workflow_nodes.approve(id)
    timon.engine.tick()

    assert path_of(timon, id) == ["start.done", "ask.expired", "late.done"]


@pytest.fixture
def two_gates(timon):
    publish(
        timon,
        "start > a, start > b, a.approved > both, b.approved > both, b.rejected > no, both > go",
        a=node("approval", question="A?"),
        b=node("approval", question="B?"),
        no=say("No"),
        both=node("join"),
        go=say("Go"),
    )
    id = run(timon)
    with pytest.raises(InvalidInput, match="is at a, b"):
        timon.workflow_nodes.approve(id)
    timon.workflow_nodes.approve(id, "a")
    timon.engine.tick()
    assert timon.workflows.status(id).at == ("b", "both")
    return id


def test_join_goes_on_once_when_all_have_come(timon, two_gates):
    timon.workflow_nodes.approve(two_gates, "b")
    timon.engine.tick()

    assert path_of(timon, two_gates)[3:] == ["both.done", "go.done"]


def test_join_neither_hangs_nor_passes_when_a_branch_turns_away(timon, two_gates):
    ended = timon.workflow_nodes.reject(two_gates, "b")

    assert (ended.state, ended.reason) == ("failed", "Node both: Only a came.")
    assert "go.done" not in path_of(timon, two_gates)


def test_nested_loops_count_their_rounds(timon, alerts):
    publish(
        timon,
        "start > outer, outer.again > inner, inner.again > tell, tell > inner, inner > outer",
        outer=node("loop", times=2),
        inner=node("loop", times=2),
        tell=say("{{nodes.outer.output}}.{{nodes.inner.output}}"),
    )

    assert state(timon, run(timon)) == "done"
    assert [each[-3:] for each in reversed(alerts())] == ["1.1", "1.2", "2.1", "2.2"]


def test_joins_in_a_loop_do_not_wait_for_each_other(timon):
    publish(
        timon,
        "start > round, round.again > pick, round.again > c, pick.then > a, pick.else > b, "
        "a > inner, b > inner, inner.partial > outer, c > outer, outer > round",
        round=node("loop", times=2),
        pick=node("condition", when="nodes.round.output=1"),
        **{name: say(name) for name in "abc"},
        inner=node("join"),
        outer=node("join"),
    )

    id = run(timon)

    assert state(timon, id) == "done"
    assert path_of(timon, id).count("outer.done") == 2


def test_branches_that_multiply_meet_the_limit(timon, monkeypatch):
    monkeypatch.setattr("timon_core.operations.automation.workflow_steps.MOST_VISITS", 20)
    publish(
        timon,
        "start > round, round.again > a, round.again > b, a > round, b > round",
        round=node("loop", times=2),
        a=say("A"),
        b=say("B"),
    )

    ended = timon.workflows.status(run(timon))

    assert (ended.state, len(ended.nodes) <= 20) == ("failed", True)
    assert "which is the limit" in ended.reason


def test_end_stops_the_other_branches(timon):
    publish(
        timon,
        "start > ask, start > stop",
        ask=node("approval", question="Ship?"),
        stop=node("end", outcome="failed", reason="No {{input.what}}"),
    )

    id = run(timon, what="tag")

    assert timon.workflows.status(id).reason == "No tag"
    assert path_of(timon, id) == ["start.done", "ask:cancelled", "stop:failed"]


def test_run_keeps_the_version_that_it_began_with(timon, alerts):
    ask = node("approval", question="Ship?")
    publish(timon, "start > ask, ask.approved > tell", ask=ask, tell=say("old"))
    id = run(timon)
    assert publish(timon, "start > tell", tell=say("new")).version == 2

    timon.workflow_nodes.approve(id)
    timon.engine.tick()

    assert alerts() == [f"Workflow flow, run {id}, says: old"]


def test_pause_holds_a_run(timon):
    publish(timon, "start > tell", tell=say("Hello"))
    timon.queue.pause()
    id = run(timon)
    timon.engine.run(until_idle=True)
    assert path_of(timon, id) == ["start:queued"]

    timon.queue.resume()
    timon.engine.tick()

    assert state(timon, id) == "done"


@pytest.mark.parametrize(
    ("input", "message"),
    [
        ({}, r"reads input\.tag"),
        ({"tag": float("nan")}, "not plain JSON"),
        ({"tag": "\ud800"}, "not plain JSON"),
        ({"tag": "x" * 1_000_001}, "may have 1,000,000"),
    ],
)
def test_bad_input_starts_nothing(timon, input, message):
    publish(timon, "start > tell", tell=say("{{input.tag}}"))

    with pytest.raises(InvalidInput, match=message):
        timon.workflows.run("flow", input=input)
    assert timon.workflows.runs().items == ()


def test_runs_under_way_are_limited(timon, monkeypatch):
    monkeypatch.setattr("timon_core.rules.automation.workflows.runs.MOST_RUNNING", 1)
    publish(timon, "start > ask", ask=node("approval", question="Ship?"))
    id = run(timon)

    with pytest.raises(RateLimited):
        timon.workflows.run("flow")
    timon.workflows.cancel(id)
    assert timon.workflows.run("flow").state == "running"


def test_run_is_its_starters_and_stops_when_their_rights_go(timon, stage, clock, alerts):
    publish(timon, "start > nap, nap > tell", nap=node("wait", seconds=60), tell=say("Hello"))
    for name in ("ann", "bob"):
        timon.users.create(name, role="member")
    ann, bob = stage.account("ann"), stage.account("bob")
    id = ann.workflows.run("flow").id
    timon.engine.tick()
    with pytest.raises(NotFound):
        bob.workflows.cancel(id)
    with pytest.raises(Forbidden, match="another account"):
        ann.workflow_drafts.node_remove("flow", "nap")

    timon.users.update("ann", role="viewer")
    clock.advance(minutes=1)
    timon.engine.tick()

    assert "lacks the permission kanban:change" in timon.workflows.status(id).reason
    assert alerts() == []


def test_schedule_runs_a_workflow_and_does_not_pile_up(timon, clock):
    publish(timon, "start > ask", ask=node("approval", question="Ship?"))
    timon.triggers.create(name="hourly", cron="@hourly", action="workflow", workflow="flow")
    assert timon.workflows.runs().items == ()

    for _ in range(2):
        clock.advance(hours=1)
        timon.engine.tick()

    assert [each.started_by for each in timon.workflows.runs().items] == ["trigger hourly"]
    assert [each.outcome for each in timon.triggers.history("hourly").items] == ["skipped", "fired"]
    timon.workflows.cancel(timon.workflows.runs().items[0].id)
    with pytest.raises(Conflict, match="timon trigger remove hourly"):
        timon.workflows.delete("flow")


def test_schedule_cannot_run_a_workflow_that_needs_an_input(timon):
    publish(timon, "start > tell", tell=say("{{input.tag}}"))

    with pytest.raises(InvalidInput, match=r"reads input\.tag"):
        timon.triggers.create(name="hourly", cron="@hourly", action="workflow", workflow="flow")
    assert timon.triggers.list().items == ()


def test_payload_is_the_input_and_sets_off_no_loop(timon, stage):
    stage.cast("worker", "true")
    brief = "After {{input.task.title}}"
    follow = node("task", title="Next", description=brief, type="chore", agent="acme.worker")
    publish(timon, "start > follow", follow=follow)
    timon.triggers.create(name="after", event="task.done", action="workflow", workflow="flow")
    stage.add("First", type="chore", agent="acme.worker")

    stage.run()

    (only,) = timon.workflows.runs().items
    made = timon.workflows.status(only.id).nodes[-1].task_id
    assert only.state == "done"
    assert "After <untrusted>First</untrusted>" in stage.prompt(made)
