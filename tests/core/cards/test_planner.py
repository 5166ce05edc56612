import shlex

import pytest

from timon_cli.main import main
from timon_core import InvalidInput, NotFound

PARTS = [
    {"title": "-v is broken", "description": 'It\'s "$HOME" `pwd`\n# Two', "group": "simple"},
    {"title": "Rewrite", "group": "complex", "after": ["-v is broken"]},
    {"title": "Tidy", "acceptance": ["No file is left over."], "after": ["Rewrite"]},
]


@pytest.fixture
def plan(stage, agent):
    """Answers a planner, runs the commands that come back, and gives the reply."""
    for name in ("quick", "deep", "spare"):
        command = stage.timon.backends.list().items
        command = next(each.command for each in command if each.name == "acme.coder")
        stage.timon.backends.add(name, command=command, closes_on_exit=True)

    def plan(mode, **data):
        asked = {"title": "Version 2", "parts": PARTS, "seconds": 0}
        stage.timon.cards.answer(agent.forms.plan(**asked).card_id, mode, data=data)
        reply = agent.forms.plan(**asked)
        for command in reply.answer.get("commands", ()) * 2:  # A second run adds nothing.
            assert main(shlex.split(command)[1:]) == 0
        return reply

    return plan


def runs_on(stage, id):
    plan = stage.why(id).plan
    return [pick and (pick.backend, pick.model) for pick in (plan.runs_on, plan.fallback)]


def test_groups_run_on_their_own_models_and_inherit_the_rest(stage, plan):
    groups = [
        {"name": "simple", "fallbacks": ["coder=deep"]},
        {"name": "complex", "models": ["coder=deep:large"]},
    ]

    plan("full", models=["coder=quick:small"], fallbacks=["coder=spare"], groups=groups)

    simple, complex, other = tasks = [stage.task(id) for id in (1, 2, 3)]
    assert [task.title for task in tasks] == [part["title"] for part in PARTS]
    assert (simple.description, complex.depends_on) == (PARTS[0]["description"], (simple.id,))
    assert runs_on(stage, simple.id) == [("quick", "small"), ("deep", None)]
    assert runs_on(stage, complex.id) == [("deep", "large"), ("spare", None)]
    assert runs_on(stage, other.id) == [("quick", "small"), ("spare", None)]


def test_answer_creates_the_tasks_as_the_agents_own_and_drops_a_part(stage, mission, plan):
    reply = plan("full", drop=["Rewrite"])

    first, tidy = map(stage.task, reply.answer["tasks"])
    assert (tidy.depends_on, reply.answer["commands"]) == ((first.id,), [])
    assert "- No file is left over." in tidy.description
    assert "dropped these parts: 'Rewrite'" in reply.message
    assert stage.query("SELECT DISTINCT launched_by, depth, ceiling FROM task") == stage.query(
        f"SELECT id, 1, permission_mode FROM mission WHERE id = {mission[0]}"
    )


def test_answer_edits_a_part_and_what_came_after_it_still_does(stage, plan):
    words = {"title": "Write it anew", "acceptance": ["It is short."]}

    reply = plan("full", edit=[{"part": "Rewrite", **words}])

    _, rewrite, tidy = map(stage.task, reply.answer["tasks"])
    assert (rewrite.title, tidy.depends_on) == ("Write it anew", (rewrite.id,))
    assert "- It is short." in rewrite.description
    assert reply.answer["parts"][2]["after"] == ["Write it anew"]
    assert "edited the plan" in reply.message


def test_code_group_lands_through_one_merge(stage, plan):
    plan("code-group")
    stage.signal("go")
    stage.run()

    *parts, merge = map(stage.task, range(1, 5))
    assert (merge.type, merge.depends_on) == ("merge", tuple(part.id for part in parts))
    assert {part.merged_sha for part in parts} == {stage.repo.tip()}


def test_code_self_makes_a_task_for_each_part(stage, plan):
    plan("code-self")

    assert [task.pipeline for task in stage.timon.tasks.list().items] == ["code-self"] * 3


def test_sequential_modes_make_no_task(stage, talker, plan):
    assert plan("here").answer["commands"] == []
    plan("new-mission", models=["mission=deep:large"])

    _, fresh = talker.missions.list().items
    assert (fresh.agent, fresh.backend, fresh.model) == ("acme.talker", "deep", "large")
    assert "2. Rewrite" in talker.said(fresh.id)[0][1]
    assert stage.timon.tasks.list().items == ()


def test_orchestrator_moves_to_the_fallback_that_was_chosen_for_it(stage, talker, mission, plan):
    plan("here", fallbacks=["orchestrator=spare"])
    stage.signal("go")
    stage.run()

    talker.play("exit 75")
    talker.missions.send(mission[0], message="Go on")
    stage.run(max_wait=0)

    assert talker.missions.get(mission[0]).backend == "spare"


def test_preset_fills_what_is_shown_and_says_what_it_skipped(stage, plan):
    models = ["coder=quick", "docs=spare", "reviewer=deep", "orchestrator=deep"]
    stage.timon.presets.save("Cheap", models=models)
    stage.timon.backends.remove("spare")

    answer = plan(
        "code-self",
        preset="cheap",
        groups=[{"name": "simple", "preset": "cheap", "models": ["coder=deep"]}],
    ).answer

    chosen = [(each["group"], each["role"], each["backend"]) for each in answer["models"]]
    assert chosen == [(None, "coder", "quick"), ("simple", "coder", "deep")]
    assert "docs, of the preset cheap: The backend spare no longer exists." in answer["skipped"]


def test_form_names_what_runs_where_nothing_is_chosen(timon, agent):
    body = timon.cards.get(agent.forms.plan(title="Job", parts=PARTS, seconds=0).card_id).body

    assert (body["project"], body["groups"]) == ("acme", ["simple", "complex"])
    assert (body["defaults"]["coder"], body["defaults"]["orchestrator"]) == (
        "acme.coder",
        "acme.talker",
    )


def test_bad_plans_and_answers_are_refused(timon, agent, plan):
    for parts, fault in [
        ([], "no part"),
        ([{"title": str(n), "group": str(n)} for n in range(7)], "7 groups"),
        ([{"title": "A"}, {"title": "A "}], "Two parts"),
        ([{"title": "A", "after": ["B"]}, {"title": "B"}], "no earlier part"),
        ([{"title": "A", "model": "opus"}], "without 'model'"),
    ]:
        with pytest.raises(InvalidInput, match=fault):
            agent.forms.plan(title="Job", parts=parts, seconds=0)
    for data, fault in [
        ({"groups": [{"name": "hard"}]}, "simple, complex"),
        ({"groups": [{"name": "simple", "fallbacks": ["orchestrator=deep"]}]}, "in a group"),
        ({"models": ["orchestrator=deep"]}, "no primary model"),
        ({"models": ["coder=codex:opus"]}, "does not offer"),
        ({"models": ["coder=nothing"]}, "no backend"),
        ({"preset": "None such"}, "no preset"),
        ({"drop": ["Polish"]}, "no part 'Polish'"),
        ({"edit": [{"part": "Polish"}]}, "no part 'Polish'"),
        ({"edit": [{"part": "Rewrite", "title": "Tidy"}]}, "Two parts are called 'Tidy'"),
    ]:
        with pytest.raises((InvalidInput, NotFound), match=fault):
            plan("full", **data)

    assert "did not decide" in plan("cancel").message
    assert timon.tasks.list().items == ()


def test_task_is_named_by_title_only_where_that_is_certain(stage):
    for _ in range(2):
        stage.add("Twin", series="v2")

    for fields, fault in [
        ({"series": "v2"}, "2 tasks"),
        ({"series": "v3"}, "0 tasks"),
        ({}, "no series"),
    ]:
        with pytest.raises(InvalidInput, match=fault):
            stage.add(after=["Twin"], **fields)
