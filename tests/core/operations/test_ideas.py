from concurrent.futures import ThreadPoolExecutor

import pytest

from timon_core import Conflict, Forbidden, InvalidInput, NotFound


@pytest.fixture
def idea(stage):
    return stage.timon.ideas.add(title="Dark mode", description="Private", project="acme").id


def test_idea_starts_no_work_and_knows_its_author(stage, timon, idea):
    _, agent = stage.agent_at_work()

    noted = agent.ideas.add(title="Noticed", urgency="bug", reference="TIM-0007")

    assert (noted.author, noted.project, noted.progress) == ("acme.worker", "acme", "todo")
    assert timon.ideas.get(idea).author == "owner"
    assert len(timon.tasks.list().items) == 1
    for filters in {"urgency": ["bug", "critical"]}, {"search": "tim-0007"}, {"search": "#2"}:
        assert timon.ideas.list(**filters).items == (noted,)


def test_idea_without_a_project_is_its_accounts_alone(stage, timon):
    timon.users.create("dev")
    mine = stage.account("dev").ideas.add(title="Mine")

    with pytest.raises(NotFound):
        timon.ideas.get(mine.id)
    assert "Mine" not in repr(stage.events())


def test_link_must_be_a_web_address(timon):
    with pytest.raises(InvalidInput, match="http or https"):
        timon.ideas.add(title="T", links=["javascript:alert(1)"])


def test_racing_promotions_make_one_task(timon, idea):
    def promote(_):
        try:
            return timon.ideas.promote(idea).id
        except Conflict as refusal:
            return refusal.message

    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(promote, range(8)))

    assert results.count(1) == 1
    assert results.count("Idea #1 was already promoted, to task #1.") == 7
    promoted, (task,) = timon.ideas.get(idea), timon.tasks.list().items
    assert (promoted.state, promoted.promoted_task_id, promoted.task_ids) == ("promoted", 1, (1,))
    assert (task.title, task.status, task.todo_id) == ("Dark mode", "PENDING", idea)
    assert timon.ideas.list(state="open").items == ()


def test_refused_promotion_leaves_the_idea_open(timon, idea):
    with pytest.raises(NotFound):
        timon.ideas.promote(idea, agent="nobody")

    assert timon.ideas.get(idea).state == "open"


def test_idea_closes_with_the_last_merge_and_not_with_the_code(stage, timon, idea):
    stage.cast("reviewer", "signal reviewing; await go; close verdict=approved")
    stage.cast("researcher", "true")
    stage.add(todo_id=idea)
    sibling = stage.add(todo_id=idea)
    timon.tasks.block(sibling, reason="Later.")
    research = stage.add(type="research", todo_id=idea)
    stage.tick_until(lambda: stage.signalled("reviewing") and stage.task(research).status == "DONE")
    assert timon.ideas.get(idea).progress == "analyzed"

    stage.signal("go")
    stage.run()
    partial = timon.ideas.get(idea)
    timon.tasks.update(sibling, status="PENDING")
    stage.run()

    assert (partial.progress, partial.landed, partial.linked) == ("partial", 1, 2)
    assert "1/2" in stage.events("idea.progressed")[-1].message
    assert (timon.ideas.get(idea).progress, timon.ideas.get(idea).done) == ("done", True)


def test_deleting_the_last_open_sibling_closes_the_idea(stage, timon, idea):
    done, dropped = stage.add(type="chore", todo_id=idea), stage.add(todo_id=idea)
    timon.tasks.done(done)

    timon.tasks.delete(dropped)

    assert timon.ideas.get(idea).done


def test_only_a_person_reopens_an_idea(stage, timon, idea):
    _, agent = stage.agent_at_work()
    agent.ideas.update(idea, done=True)

    with pytest.raises(Forbidden):
        agent.ideas.update(idea, progress="to test")
    assert timon.ideas.update(idea, progress="to test").done is False


def test_outcomes_need_their_plugin_and_each_new_one_fires_once(stage, timon, idea):
    with pytest.raises(Conflict, match="switched off"):
        timon.ideas.update(idea, resolution="fixed")
    timon.plugins.set_enabled("todo-outcomes")
    with pytest.raises(InvalidInput, match="500"):
        timon.ideas.update(idea, public_note="x" * 501)
    with pytest.raises(InvalidInput, match="only with the outcome duplicate"):
        timon.ideas.update(idea, resolution="fixed", duplicate_of="TIM-0007")

    assert not timon.ideas.update(idea, resolution="planned").done
    timon.ideas.update(idea, resolution="planned", public_note="Soon.")
    assert timon.ideas.update(idea, resolution="duplicate", duplicate_of="TIM-0007").done
    cleared = timon.ideas.update(idea, resolution=None)

    assert (cleared.resolution, cleared.duplicate_of, cleared.done) == (None, None, True)
    first, second = stage.events("todo_resolved")
    assert first.data["resolution"] == "planned"
    assert (second.data["duplicate_of"], second.data["public_note"]) == ("TIM-0007", "Soon.")
    assert "Private" not in repr(stage.events())
