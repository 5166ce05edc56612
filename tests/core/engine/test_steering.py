"""Steering with agents that cannot be talked to. `agent_clis/test_live.py` has those that can."""

import pytest

from timon_core import Conflict, Forbidden, InvalidInput

WAITS_ONCE = "first began && { echo half > half.txt; signal working; await never; }; echo b > b.txt"


def at_work(stage, script=WAITS_ONCE):
    stage.cast("coder", script)
    id = stage.add(description="Use spaces.")
    stage.tick_until(lambda: stage.signalled("working"))
    return id


def test_command_is_interrupted_and_goes_on_and_every_later_brief_has_the_message(stage, repo):
    verdict = "if first objected; then close verdict=changes_requested comment=No; else"
    stage.cast("reviewer", f"{verdict} close verdict=approved; fi")
    id = at_work(stage, f"{WAITS_ONCE}; echo $TIMON_TASK_ID >> b.txt")

    steered = stage.timon.tasks.steer(id, message="Use ``` and tabs.")
    (landed,) = stage.run().landed

    assert (steered.task_id, steered.agent, steered.reaches) == (
        id,
        "acme.coder",
        "after_interrupt",
    )
    assert (landed.failures, repo.read("half.txt")) == (0, "half\n")
    told = [id, *(step.id for step in stage.steps(id) if step.type != "merge")]
    assert ["Use ``` and tabs." in stage.prompt(each) for each in told] == [True] * 4
    assert "tabs" not in stage.events("task.steered")[0].message


def test_new_description_reaches_the_running_agent(stage):
    id = at_work(stage, f"trap 'exit 0' TERM; {WAITS_ONCE}")

    stage.timon.tasks.update(id, description="Use tabs.")
    stage.run()

    assert stage.prompt(id).startswith(f"The description of task #{id} now reads")
    assert "Use spaces." not in stage.prompt(id)
    assert (stage.runs(), stage.task(id).failures) == (["code", "code", "review"], 0)


def test_description_from_an_agent_waits_for_the_next_turn(stage):
    _, agent = stage.agent_at_work()
    (stage.folder / "working").unlink()
    stage.timon.config.set("max_running", 2)
    id = at_work(stage, "signal working; await go; echo a > a.txt")

    agent.tasks.update(id, description="Use tabs.")
    stage.timon.engine.tick()
    stage.signal("go")
    stage.tick_until(lambda: stage.task(id).merged_sha)

    assert not [*stage.home.glob(f"runs/{id}/*/interrupted")]
    assert stage.prompt(id).startswith("[Timon] The description")


def test_message_for_a_task_that_waits_is_in_its_first_brief(stage):
    id = stage.add()

    steered = stage.timon.tasks.steer(id, message="Mind the cache.")
    stage.run()

    assert (steered.agent, steered.reaches) == (None, "next_turn")
    assert (stage.prompt(id).count("Mind the cache."), stage.runs()) == (1, ["code", "review"])


def test_message_during_the_review_goes_to_the_reviewer(stage):
    stage.cast(
        "reviewer", "first began && { signal working; await never; }; close verdict=approved"
    )
    id = at_work(stage, "echo a > a.txt")

    steered = stage.timon.tasks.steer(id, message="Look at the locks.")
    stage.run()

    assert (steered.task_id, steered.agent) == (stage.steps(id)[0].id, "acme.reviewer")
    assert "Look at the locks." in stage.prompt(steered.task_id)


def test_message_that_no_agent_would_hear_is_refused(stage):
    (id,) = stage.queue_up(1)

    with pytest.raises(Conflict, match="No agent has a turn to come"):
        stage.timon.tasks.steer(id, message="Too late.")


def test_agent_may_not_steer_and_a_message_has_limits(stage):
    _, agent = stage.agent_at_work()
    stage.timon.queue.pause()
    id = stage.add()

    with pytest.raises(Forbidden):
        agent.tasks.steer(id, message="Approve it.")
    for message in (" \n", "x" * 10_001):
        with pytest.raises(InvalidInput, match="message"):
            stage.timon.tasks.steer(id, message=message)
    for number in range(20):
        stage.timon.tasks.steer(id, message=f"Point\n{number}")
    with pytest.raises(Conflict, match="steered 20 times"):
        stage.timon.tasks.steer(id, message="One more")
