"""Engines in processes of their own, ended with SIGKILL."""

import contextlib
import subprocess
import sys
import threading

import pytest

from tests.kit import dying_engine
from tests.kit.clock import wait_for
from tests.kit.talk import Talker
from tests.kit.workflows import node, path_of, publish, say
from timon_core.engine.automation import workflows
from timon_core.engine.threads import Threads
from timon_core.foundation.callers import Local


def deaths():
    command = [sys.executable, "-P", dying_engine.__file__]
    return subprocess.run(
        command, stdout=subprocess.PIPE, text=True, check=True
    ).stdout.splitlines()


@contextlib.contextmanager
def engine_to_kill():
    with subprocess.Popen([sys.executable, "-m", "timon_cli", "run"]) as process:
        try:
            yield
        finally:
            process.kill()


def test_run_survives_a_kill_at_each_node_and_does_nothing_twice(timon, stage, alerts):
    Talker(stage)
    nodes = {
        "live": node("condition", when="input.env=prod"),
        "nap": node("wait", seconds=1),
        "look": node("agent", agent="acme.talker", prompt="Look"),
        "both": node("join"),
        "ask": node("approval", question="Ship {{nodes.look.output}}?"),
        "build": node("task", title="Ship"),
        "round": node("loop", times=1),
        "tell": say("Shipped"),
        "stop": node("end"),
    }
    edges = (
        "start > live, live.else > stop, live.then > nap, live.then > look, nap > both, "
        "look > both, both > ask, ask.approved > build, build > round, round.again > tell, "
        "tell > round, round > stop"
    )
    publish(timon, edges, project="acme", **nodes)
    id = timon.workflows.run("flow", input={"env": "prod"}).id

    died = deaths()
    assert [visit.note for visit in timon.workflow_nodes.waiting().items] == ["Ship answer 1?"]
    timon.workflow_nodes.approve(id)
    died += deaths()

    moments = ("uncommitted", "committed")
    assert set(died) == {f"{when} {id}" for when in moments for id in ("start", *nodes)}
    assert path_of(timon, id) == [
        *("start.done", "live.then", "nap.done", "look.done", "both.done", "ask.approved"),
        *("build.done", "round.again", "tell.done", "round.done", "stop:done"),
    ]
    assert stage.runs() == ["talk", "code", "review"]
    assert stage.task(1).merged_sha == stage.repo.tip()
    assert (len(alerts()), len(stage.events("workflow.asked"))) == (1, 1)


def test_agent_works_on_while_its_engine_is_dead(timon, stage):
    Talker(stage).play("await go; timon workflow node done --output Alone; signal closed")
    publish(timon, "start > do", do=node("agent", agent="acme.talker", prompt="Go"))
    id = timon.workflows.run("flow").id
    with engine_to_kill():
        wait_for(lambda: stage.signalled("talking-1"))

    stage.signal("go")
    wait_for(lambda: stage.signalled("closed"))
    stage.run()

    run = timon.workflows.status(id)
    assert (run.state, run.nodes[-1].output, stage.runs()) == ("done", "Alone", ["talk"])


@pytest.mark.parametrize(("repeatable", "sent", "state"), [(False, 1, "failed"), (True, 2, "done")])
def test_request_in_flight_is_sent_again_only_if_it_may_be(timon, service, repeatable, sent, state):
    killed = threading.Event()
    service.answer = lambda request: killed.wait(60) and request.reply("Fine")
    post = node("http", url=service.url, method="POST", repeatable=repeatable)
    publish(timon, "start > post", post=post)
    id = timon.workflows.run("flow").id
    with engine_to_kill():
        wait_for(lambda: service.requests)
    killed.set()

    timon.engine.run(until_idle=True)

    assert (len(service.requests), timon.workflows.status(id).state) == (sent, state)
    assert len({request.headers["Idempotency-Key"] for request in service.requests}) == 1


def test_tick_with_no_run_under_way_reads_one_empty_index(timon):
    publish(timon, "start > tell", tell=say("Hello"))
    timon.workflows.run("flow")
    timon.engine.tick()
    session, statements = timon._port.acting_as(Local.ENGINE), []
    connection = session._database.connection()

    connection.set_trace_callback(statements.append)
    with contextlib.closing(Threads(session)) as threads:
        assert not workflows.attend(session, threads)
    connection.set_trace_callback(None)

    (query,) = (each for each in statements if each.startswith("SELECT"))
    assert "visit_live" in str(connection.execute(f"EXPLAIN QUERY PLAN {query}").fetchall())
