from datetime import date

import pytest

from tests.kit.missions import mission_of, talking
from timon_core import Conflict, Forbidden, InvalidInput, NotFound

BUILD = {"id": "build", "title": "Build {{input.what}}", "description": "In {{input.where.0}}."}
POLISH = {"id": "polish", "title": "Polish", "depends_on": ["build"]}
INPUT = {"what": "the\nbasket", "where": ["shop.py"]}


def save(timon, *steps, **fields):
    return timon.pipelines.create(name="feature", definition={"steps": steps}, **fields)


def test_run_wires_its_tasks_and_is_done_when_they_have_landed(stage, timon):
    assert save(timon, POLISH, BUILD, project="acme").inputs == ("what", "where.0")

    run = timon.pipelines.run("Feature", input=INPUT)

    build, polish = (stage.task(step.task_id) for step in run.steps)
    assert (build.title, build.description) == ("Build the basket", "In shop.py.")
    assert (polish.depends_on, run.status) == ((build.id,), "running")
    stage.run()
    assert timon.pipelines.run_status(run.run_id).status == "done"
    assert stage.task(polish.id).merged_sha


@pytest.mark.parametrize(
    ("steps", "refusal"),
    [
        ([], "no steps"),
        ([BUILD, BUILD], "Two steps have the id build"),
        ([POLISH], "polish depends on 'build', which is no step"),
        ([POLISH, BUILD | {"depends_on": ["polish"]}], "polish → build → polish"),
        ([BUILD | {"title": "{{inputs.what}}"}], "step build has '{{inputs.what}}'"),
        ([BUILD | {"agent": "nobody"}], "Step build: There is no agent 'nobody'"),
        ([BUILD | {"needs": []}], "without 'needs'"),
        ([BUILD] * 101, "at most 100"),
    ],
)
def test_bad_definition_is_refused_and_stores_nothing(timon, steps, refusal):
    with pytest.raises((InvalidInput, NotFound), match=refusal):
        save(timon, *steps)

    assert timon.pipelines.list().items == ()


def test_run_that_is_refused_at_its_last_step_leaves_no_task(stage, timon):
    save(timon, BUILD | {"project": "acme"}, POLISH)

    with pytest.raises(InvalidInput, match=r"lacks what, where\.0"):
        timon.pipelines.run("feature")
    with pytest.raises(InvalidInput, match="Step polish: This code task names no project"):
        timon.pipelines.run("feature", input=INPUT)

    assert timon.tasks.list().items == timon.pipelines.runs("feature").items == ()


def test_tasks_are_kept_for_as_long_as_the_runs_history(stage, timon):
    pipeline = save(timon, BUILD)
    run = timon.pipelines.run(pipeline.id, input=INPUT, project="acme")
    id = run.steps[0].task_id
    timon.tasks.block(id, reason="Not now")
    save(timon, POLISH | {"depends_on": []}, replace=True)

    assert [each.status for each in timon.pipelines.runs("feature").items] == ["blocked"]
    with pytest.raises(Conflict, match=f"timon pipeline delete {pipeline.id}"):
        timon.tasks.delete(id)
    timon.pipelines.delete(pipeline.id)
    assert timon.tasks.delete(id).task_ids == (id,)


def test_agents_pipeline_runs_no_higher_than_it_whoever_starts_it(stage, timon):
    save(talking(timon, permission_mode="plan"), BUILD)

    run = timon.pipelines.run("feature", input=INPUT, project="acme")

    assert mission_of(timon, run.steps[0].task_id).permission_mode == "plan"


def test_member_neither_changes_anothers_pipeline_nor_sees_a_closed_projects_run(stage, timon):
    timon.users.create("ann", role="member")
    save(timon, BUILD)
    run = timon.pipelines.run("feature", input=INPUT, project="acme")
    stage.configure(members=["owner"])
    ann = stage.account("ann")

    with pytest.raises(Forbidden, match="another account"):
        save(ann, BUILD, replace=True)
    with pytest.raises(NotFound):
        ann.pipelines.run_status(run.run_id)


def test_input_that_cannot_be_kept_is_refused_and_makes_no_task(timon):
    steps = [{"id": "look", "title": "Look", "type": "research"}]
    timon.pipelines.create(name="look", definition={"steps": steps})

    for value, fault in [(date(2030, 1, 31), "not plain JSON"), ("x" * 10**6, "have 1,000,000")]:
        with pytest.raises(InvalidInput, match=fault):
            timon.pipelines.run("look", input={"what": value})
    assert timon.tasks.list().items == ()
