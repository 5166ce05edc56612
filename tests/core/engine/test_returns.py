from tests.kit.talk import Talker


def batches(stage, id):
    remarks = stage.timon.missions.transcript(id).items
    return [each.data["returns"] for each in remarks if each.data.get("kind") == "task_returns"]


def test_orchestrator_is_woken_once_after_the_reviews_and_merges(stage):
    talker = Talker(stage)
    id, agent = talker.at_work()
    idea = stage.timon.ideas.add(title="Two files", project="acme").id
    first = agent.tasks.create(title="One", todo_id=idea).id
    second = agent.tasks.create(title="Two", depends_on=[first]).id
    agent.tasks.create(title="Some day", start_at="2099-01-01T00:00")
    stage.add("Not the orchestrator's")
    stage.signal("go")
    stage.run(max_wait=0)

    (cards,) = batches(stage, id)
    assert sorted((card["type"], card["outcome"], card["agent"]) for card in cards) == [
        *[("code", "done", "acme.coder")] * 2,
        *[("merge", "done", None)] * 2,
        *[("review", "approved", "acme.reviewer")] * 2,
    ]
    assert (cards[0]["todo_id"], cards[0]["todo_progress"]) == (idea, "done")
    assert stage.timon.missions.get(id).turns == 2
    assert f"merged as {stage.task(second).merged_sha}" in talker.prompt(id, turn=2)


def test_blocked_task_returns_with_its_reason_and_again_once_restarted(stage):
    stage.cast("coder", 'if first try; then call tasks.block 1 reason="No key"; else touch new; fi')
    talker = Talker(stage)
    id, agent = talker.at_work()
    blocked = agent.tasks.create(title="One").id
    held = agent.tasks.create(
        title="Two", type="chore", agent="acme.coder", depends_on=[blocked]
    ).id
    stage.signal("go")
    stage.run()

    assert [(card["outcome"], card["attention"]) for card in batches(stage, id)[0]] == [
        ("blocked", "No key")
    ]
    assert f"- #{held}: " in talker.prompt(id, turn=2)
    stage.timon.tasks.update(blocked, status="PENDING")
    stage.run()
    assert [len(cards) for cards in batches(stage, id)] == [1, 4]


def test_return_does_not_wake_a_stopped_orchestrator(stage):
    id, agent = Talker(stage).at_work()
    task = agent.tasks.create(title="One").id
    stage.timon.missions.kill(id)
    stage.run()

    assert stage.task(task).merged_sha
    assert (len(batches(stage, id)), stage.timon.missions.get(id).turns) == (1, 1)
