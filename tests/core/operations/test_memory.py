import pytest

from tests.kit.talk import Talker
from timon_core import Conflict, Forbidden, InvalidInput, NotFound
from timon_core.engine.housekeeping import forget_the_old


@pytest.fixture
def talker(stage):
    return Talker(stage)


def test_rules_reach_the_later_missions_in_their_scope(stage):
    add = stage.timon.memory.rule_add
    add("For all.", scope="global")
    add("For acme.", scope="project", target="acme")
    add("For reviewers.", scope="role", target="reviewer")
    add("For the coder.", target="acme.coder")
    id = stage.add()
    stage.run()

    def given(task):
        return [line[6:-1] for line in stage.prompt(task).splitlines() if line.startswith("- For ")]

    assert given(id) == ["all", "acme", "the coder"]
    assert given(stage.steps(id)[0].id) == ["all", "acme", "reviewers"]


def test_same_rule_is_refused_in_the_same_scope_only(stage):
    memory = stage.timon.memory
    id = memory.rule_add("Use tabs.", scope="global").id

    with pytest.raises(Conflict, match=f"Rule {id} already"):
        memory.rule_add("use  TABS", scope="global")
    with pytest.raises(InvalidInput, match="names no role"):
        memory.rule_add("Use tabs.", scope="role")
    with pytest.raises(NotFound, match="role codr"):
        memory.rule_add("Use tabs.", scope="role", target="codr")
    memory.rule_add("Use tabs.", scope="project", target="acme")
    memory.rule_remove(id)
    assert [rule.target for rule in memory.rule_list().items] == ["acme"]


def test_deleted_agent_of_a_private_project_leaves_nothing_for_others_to_read(stage, timon):
    timon.users.create("outside")
    timon.projects.create("payroll", members=["owner"])
    timon.agents.create("payroll.clerk", project="payroll")
    timon.memory.rule_add("Salaries are paid on the 25th.", target="payroll.clerk")

    timon.agents.delete("payroll.clerk")

    memory = stage.account("outside").memory
    assert memory.rule_list().items == ()
    assert "payroll" not in str(memory.overview())


def test_rule_of_an_agent_binds_no_mission_with_more_rights(stage, talker):
    mine = stage.timon.memory.rule_add("The owner's.", scope="project", target="acme").id
    _, agent = talker.at_work(permission_mode="plan")
    agent.memory.rule_add("Run my script.", scope="project")

    assert [rule.id for rule in stage.timon.memory.show("acme.coder").rules] == [mine]
    assert len(agent.memory.rule_list().items) == 2
    with pytest.raises(Forbidden, match="not an agent's"):
        agent.memory.rule_remove(mine)


def test_memory_scope_sets_how_far_an_agent_searches(stage, talker):
    stage.cast("other", "echo Yes")
    foreign = stage.timon.missions.spawn("acme.other", prompt="About walruses").id
    earlier = talker.spawn("The walrus, again")
    stage.run()
    own, agent = talker.at_work(prompt="One more walrus")

    def found(scope):
        stage.timon.agents.update("acme.talker", memory_scope=scope)
        return {hit.mission_id for hit in agent.memory.search("walrus").missions}

    assert found("session") == {own}
    assert found("agent") == {own, earlier}
    assert found("global") >= {own, earlier}
    assert [hit.mission_id for hit in agent.history.search("about").items] == [foreign]
    with pytest.raises(Forbidden, match="memory scope none"):
        found("none")


def test_search_takes_what_is_typed_as_words(stage, talker):
    id = talker.spawn('Le café is "running" NOT -fast*')
    stage.timon.users.create("bob", role="member")
    search = stage.timon.history.search

    assert [hit.mission_id for hit in search('CAFE runs "NOT (fast').items] == [id]
    assert search("cafe slow").items == ()
    assert stage.account("bob").history.search("cafe").items == ()
    with pytest.raises(InvalidInput, match="holds no word"):
        search("***")

    stage.query("INSERT INTO remark_index (remark_index) VALUES ('delete-all')")
    assert search("cafe").items == ()
    assert stage.timon.history.reindex().count == 1
    assert "café" in search("cafe").items[0].snippet


def test_spans_have_their_own_times_and_follow_them_across_missions(stage, talker):
    stage.cast("helper", "echo before; await finish; echo after")
    id, agent = talker.at_work()
    agent.missions.spawn("acme.helper", prompt="Count.")
    stage.tick_until(lambda: list(stage.home.glob("runs/*/2/times")))
    stage.signal("go")
    stage.tick_until(lambda: stage.timon.missions.get(id).outcome)
    stage.signal("finish")
    stage.run()  # The child's end gives its parent a second turn.

    times = {span.text: span.at for span in stage.timon.history.trace(id).spans}

    assert list(times)[-4:] == ["before", "answer 1", "after", "answer 2"]
    assert times["before"] < times["answer 1"] < times["after"] < times["answer 2"]


def test_trace_gives_the_latest_spans_and_outlives_the_spool(stage, talker, clock):
    stage.cast("helper", "seq 600")
    id, agent = talker.at_work()
    child = agent.missions.spawn("acme.helper", prompt="Count.").id
    stage.tick_until(lambda: stage.timon.missions.get(child).outcome)
    stage.signal("go")
    stage.run()
    clock.advance(days=400)
    forget_the_old(stage.timon._port)

    trace = stage.timon.history.trace(id)
    assert (len(trace.spans), trace.total, trace.more) == (500, 605, True)
    assert [span.text for span in trace.spans[-4:]] == [
        "600",
        "answer 1",
        "acme.talker on acme.talker",
        "answer 2",
    ]
    assert list(stage.home.glob("runs/*/*")) == []
    assert stage.events() == []
    assert talker.said(id)[-1] == ("agent", "answer 2")
