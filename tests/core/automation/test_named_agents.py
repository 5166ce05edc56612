"""The agents that pipelines, workflows and routines name."""

import pytest

from tests.kit.workflows import node, publish
from timon_core import Conflict, InvalidInput

ASK = node("approval", question="Go?")
STEP = {"id": "a", "title": "Tidy", "type": "chore", "agent": "Scout"}
CHORE = node("task", title="Tidy", type="chore", agent="scout")


@pytest.fixture(autouse=True)
def scout(timon):
    timon.projects.create("notes")
    timon.agents.create("scout", project="notes")


def test_pipeline_and_a_run_under_way_follow_a_new_name(timon):
    timon.pipelines.create(name="tidy", definition={"steps": [STEP]})
    publish(timon, "start > ask, ask.approved > work", ask=ASK, work=CHORE)
    run = timon.workflows.run("flow").id
    timon.engine.tick()
    timon.queue.pause()

    timon.agents.rename("scout", "ranger")
    timon.pipelines.run("tidy")
    timon.workflow_nodes.approve(run)
    timon.queue.resume()
    timon.engine.tick()

    assert [task.agent for task in timon.tasks.list().items] == ["ranger", "ranger"]


def test_node_that_asks_the_main_agent_by_default_follows_it_there_and_back(timon):
    publish(timon, "start > ask", ask=node("agent", prompt="Well?"))

    def settings():
        return timon.workflows.get("flow").draft.node("ask").settings

    timon.agents.rename("main", "chief")
    assert settings() == {"prompt": "Well?", "agent": "chief"}
    timon.agents.rename("chief", "main")
    assert settings() == {"prompt": "Well?"}


def test_agent_is_not_deleted_while_it_is_named(timon):
    timon.pipelines.create(name="tidy", definition={"steps": [STEP]})
    publish(timon, "start > ask, ask.approved > work", ask=ASK, work=CHORE)
    run = timon.workflows.run("flow").id

    with pytest.raises(Conflict, match=r"the pipeline tidy.* the workflow flow"):
        timon.agents.delete("scout")
    timon.pipelines.delete("tidy")
    publish(timon, "start > ask", ask=ASK)
    with pytest.raises(Conflict, match="the workflow flow"):
        timon.agents.delete("scout")
    timon.workflows.cancel(run)

    assert timon.agents.delete("scout").name == "scout"


def test_nothing_is_saved_that_would_run_as_another_agent(timon):
    timon.projects.create("other")
    routine = {"name": "Tidy", "cron": "0 3 * * *", "prompt": "Tidy", "task_type": "chore"}
    outside = "scout is not an agent of other"

    with pytest.raises(InvalidInput, match=outside):
        timon.routines.create(agent_name="scout", project="other", **routine)
    with pytest.raises(InvalidInput, match=outside):
        timon.pipelines.create(name="tidy", project="other", definition={"steps": [STEP]})
    with pytest.raises(InvalidInput, match=outside):
        publish(timon, "start > work", project="other", work=CHORE)
    id = timon.routines.create(agent_name="scout", **routine).id
    with pytest.raises(InvalidInput, match=outside):
        timon.routines.update(id, project="other")
