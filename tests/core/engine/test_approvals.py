"""What becomes of work in which the guards find something."""

import sys

import pytest

from timon_core import TimonError

CI = 'echo "job: $TIMON_TASK_ID" > .gitlab-ci.yml'
KEY = "AKIA" + "Q3EGRIYT5ZLW7MNB"
TESTS = "def test_sum():\n    assert add(1, 2) == 3\n    assert add(2, 2) == 4\n"
RUN_TESTS = (
    """{python} -Bc 'exec(open("add.py").read() + open("test_add.py").read()); test_sum()'"""
)


def codes(flags):
    return [flag.code for flag in flags]


def test_held_work_is_shown_told_once_holds_up_nobody_and_lands_once_approved(stage, timon, repo):
    stage.cast("coder", f"if [ $TIMON_TASK_ID = 1 ]; then {CI}; else touch other; fi")
    held, other = stage.add(), stage.add()

    stage.run(), stage.run()

    task = stage.task(held)
    assert (task.delivery, stage.task(other).delivery) == ("awaiting_approval", "landed")
    assert [(flag.code, flag.paths) for flag in task.flags] == [("ci_changed", (".gitlab-ci.yml",))]
    row = next(row for row in timon.queue.report().items if row.task_id == held)
    assert (row.outcome, row.flags, stage.why(held).flags) == ("needs_you", task.flags, task.flags)
    assert "ci_changed (.gitlab-ci.yml)" in stage.prompt(stage.steps(held)[0].id)
    assert len(stage.events("task.awaiting_approval")) == 1

    timon.tasks.approve(held)
    stage.run()

    assert repo.holds(stage.task(held).merged_sha)


def test_only_a_person_approves_and_only_the_commit_that_waits(stage, timon):
    stage.cast("coder", CI)
    id = stage.add()
    stage.run()
    _, agent = stage.agent_at_work()

    with pytest.raises(TimonError) as by_agent:
        agent.tasks.approve(id)
    with pytest.raises(TimonError, match="not 1234567"):
        timon.tasks.approve(id, commit="1234567")

    assert (by_agent.value.code, stage.task(id).delivery) == ("forbidden", "awaiting_approval")


def test_approval_does_not_cover_a_repair(stage, timon):
    stage.configure(check="! ls bug")
    stage.cast("coder", f"{CI}; if first try; then touch bug; else rm bug; fi")
    id = stage.add()
    stage.run()

    timon.tasks.approve(id)
    stage.run()

    assert (stage.task(id).delivery, stage.rounds(id)) == ("awaiting_approval", 2)
    assert len(stage.events("task.awaiting_approval")) == 2


def test_held_work_can_be_sent_back(stage, timon):
    stage.cast("coder", f"if first try; then {CI}; else git rm -q .gitlab-ci.yml; touch ok; fi")
    id = stage.add()
    stage.run()

    timon.rounds.send_back(id, comment="Leave CI alone.")
    stage.run()

    assert (stage.task(id).delivery, stage.task(id).flags) == ("landed", ())


@pytest.mark.parametrize(
    ("settings", "coder", "delivery"),
    [
        ({"approval": "none"}, CI, "landed"),
        ({"approval": "all"}, "touch plain", "awaiting_approval"),
        ({"protect": ["db/*.sql"]}, "mkdir db; touch db/schema.sql", "awaiting_approval"),
    ],
)
def test_project_says_what_needs_approval(stage, settings, coder, delivery):
    stage.configure(**settings)
    stage.cast("coder", coder)
    id = stage.add()

    stage.run()

    assert stage.task(id).delivery == delivery


@pytest.mark.parametrize("pipeline", ["code-self", "code-group"])
def test_pipelines_without_a_review_are_guarded_too(stage, repo, pipeline):
    start = repo.tip()
    stage.cast("coder", CI)
    id = stage.add(pipeline=pipeline)
    if pipeline == "code-group":
        stage.add(type="merge", depends_on=[id])

    left = stage.run().left

    assert (repo.tip(), {why.kind for why in left}) == (start, {"awaiting_approval"})


def test_key_in_timons_own_commit_goes_back_and_reaches_no_history(stage, repo):
    mend = "git reset -q --hard main; touch clean"
    stage.cast("coder", f"if first try; then echo 'id: {KEY}' > aws.yml; else {mend}; fi")
    id = stage.add()

    stage.run()

    repair = stage.steps(id)[0]
    assert "AWS Access Key in aws.yml" in repair.description
    assert KEY not in repair.description + repo.git("log", "-p", "main")
    assert stage.task(id).delivery == "landed"


def test_key_that_is_meant_goes_to_a_person_without_another_round(stage):
    stage.configure(approval="none")
    stage.cast("coder", f"echo 'id: {KEY}' > fixture.yml; close meant=fixture.yml")
    id = stage.add()

    stage.run()

    task = stage.task(id)
    assert (task.delivery, stage.rounds(id), codes(task.flags)) == (
        "awaiting_approval",
        1,
        ["credential"],
    )


def test_key_in_a_proposed_message_is_not_committed(stage, repo):
    message = f'$(first try && echo "Use {KEY}" || echo "Use the key")'
    stage.cast(
        "coder",
        f'touch work; git add work; git commit -qm Work || :; close "commit_message={message}"',
    )
    id = stage.add()

    stage.run()

    assert KEY not in repo.git("log", "main")
    assert (stage.task(id).delivery, stage.rounds(id)) == ("landed", 1)


@pytest.mark.parametrize(
    ("code", "delivery"), [("b + a", "landed"), ("a + b if a != b else 0", "awaiting_approval")]
)
def test_thinned_test_is_held_only_if_the_bases_version_fails(stage, repo, code, delivery):
    repo.commit({"add.py": "def add(a, b): return a + b\n", "test_add.py": TESTS})
    stage.configure(check=RUN_TESTS.format(python=sys.executable))
    stage.cast(
        "coder", f"echo 'def add(a, b): return {code}' > add.py; sed -i.x 3d test_add.py; rm *.x"
    )
    id = stage.add()

    stage.run()

    assert stage.task(id).delivery == delivery
    assert codes(stage.task(id).flags) == ([] if delivery == "landed" else ["assertions_removed"])
