import pytest

from timon_core import Forbidden

ADD = 'echo work >> "task.txt"'


def test_dependent_waits_for_the_merge_not_the_code(stage, repo):
    stage.cast("coder", f'git rev-parse HEAD > "$STAGE/head-$TIMON_TASK_ID"; {ADD}')
    first = stage.add()
    second = stage.add(depends_on=[first])

    stage.run()

    first_head = (stage.folder / f"head-{second}").read_text().strip()
    assert repo.holds(stage.task(first).merged_sha, first_head)
    assert stage.runs() == ["code", "review", "code", "review"]


def test_dependency_added_after_the_worktree_was_made_is_merged_in(stage, repo):
    stage.cast("coder", 'ls > "seen-$TIMON_TASK_ID"')
    late, first = stage.add(), stage.add()
    stage.timon.worktrees.create(late)
    stage.timon.tasks.update(late, depends_on=[first])

    stage.run()

    assert f"seen-{first}" in repo.read(f"seen-{late}")


@pytest.mark.parametrize(
    "reviewer",
    [
        "close verdict=changes_requested comment=No.",
        "close comment=approved",
        "close verdict=lgtm",
        'echo \'{"verdict": "approved"}\'',
    ],
    ids=["negative", "missing", "unreadable", "only in prose"],
)
def test_anything_but_approval_merges_nothing_and_releases_nobody(stage, repo, reviewer):
    start = repo.tip()
    stage.cast("coder", ADD)
    stage.cast("reviewer", reviewer)
    first = stage.add()
    second = stage.add(depends_on=[first])

    summary = stage.run()

    assert repo.tip() == start
    assert stage.task(first).merged_sha is None
    assert stage.task(second).status == "PENDING"
    assert stage.task(second).delivery == "not_started"
    assert [why.needs_person for why in summary.left] == [True, True]


def test_chain_is_blocked_with_the_findings_after_three_rounds_and_can_be_restarted(stage, repo):
    stage.cast("coder", ADD)
    stage.cast("reviewer", "close verdict=changes_requested 'comment=Needs a test.'")
    id = stage.add()

    stage.run()

    assert stage.runs() == ["code", "review"] * 3
    assert "Needs a test." in stage.task(id).blocked_reason

    stage.cast("reviewer", "close verdict=approved")
    stage.timon.tasks.update(id, status="PENDING")
    stage.run()

    assert "Needs a test." in stage.prompt(id)
    assert repo.read("task.txt") == "work\n" * 4


def test_verdict_is_bound_to_the_commit_that_was_reviewed(stage, repo):
    stage.cast("reviewer", "echo x > sly; git add sly; git commit -qm Sly; close verdict=approved")
    id = stage.add()

    stage.run()

    assert repo.holds(stage.task(id).merged_sha)
    assert not (repo.path / "sly").exists()
    (rescue,) = repo.refs("refs/timon/rescue")
    assert repo.git("show", f"{rescue}:sly") == "x"


def test_coder_cannot_close_another_task_or_loosen_its_own(stage):
    other = stage.add(start_at="2100-01-01T00:00Z")
    own, coder = stage.agent_at_work()

    with pytest.raises(Forbidden, match="not its own"):
        coder.tasks.done(other)
    with pytest.raises(Forbidden, match="its own work"):
        coder.tasks.update(own, description="Anything goes.")
    with pytest.raises(Forbidden, match="may not set a project's check"):
        coder.projects.update("acme", check="true")


@pytest.mark.parametrize(
    "claim",
    [
        'close "merged_sha=$(git rev-parse main)"',
        f'{ADD}; git add -A; git commit -qm W; close "merged_sha=$(git rev-parse main)"',
        f'{ADD}; git add -A; git commit -qm W; close "merged_sha=$(git rev-parse HEAD)"',
        f"{ADD}; git add -A; git commit -qm W; git reset -q --hard main;"
        ' close "merged_sha=$(git rev-parse HEAD)"',
        f"close merged_sha={'a' * 40}",
    ],
    ids=["no work", "old base tip", "outside the base", "work thrown away", "unknown"],
)
def test_false_claim_of_a_merge_is_refused(stage, claim):
    stage.cast("coder", claim, closes_on_exit=False)
    stage.timon.config.set("retry_delay_ms", 600_000)
    id = stage.add()

    stage.run(max_wait=0)

    assert "not_merged" in stage.why(id).reason
    assert stage.task(id).merged_sha is None


def test_work_of_an_agent_that_cannot_commit_reaches_review(stage, repo):
    stage.cast("reviewer", 'git show HEAD:task-1.txt > "$STAGE/saw"; close verdict=approved')
    id = stage.add()

    stage.run()

    assert (stage.folder / "saw").read_text() == "work\n"
    assert "Timon committed them" in stage.prompt(stage.steps(id)[0].id)
    assert repo.git("log", "--format=%an", "-1", "main^2") == "Test User"


def test_failing_commit_hook_starts_a_repair_with_its_output(stage, repo):
    repo.hook("pre-commit", "! grep -r TODO task.txt")
    stage.cast("coder", "if first try; then echo TODO; else echo fine; fi > task.txt")
    id = stage.add()

    stage.run()

    assert stage.runs() == ["code", "code", "review"]
    assert "TODO" in stage.prompt(stage.steps(id)[0].id)
    assert repo.read("task.txt") == "fine\n"


def test_commits_made_off_the_branch_are_reviewed(stage, repo):
    stage.cast("coder", f"git checkout -q --detach; {ADD}; git add -A; git commit -qm Work")
    stage.add()

    stage.run()

    assert repo.read("task.txt") == "work\n"


def test_code_task_that_changes_nothing_holds_its_dependents_until_released(stage, repo):
    stage.cast("coder", f"first idle || {ADD}")
    idle = stage.add()
    waiting = stage.add(depends_on=[idle])

    (left,) = stage.run().left

    assert (stage.task(idle).delivery, stage.task(idle).merged_sha) == ("no_changes", None)
    assert left.task_id == waiting
    assert f"timon task release {idle}" in left.hint
    stage.timon.tasks.release(idle)
    assert [task.id for task in stage.run().landed] == [waiting]


def test_doc_task_lands_through_the_gate_without_review(stage, repo):
    stage.configure(check="test -e guide.md")
    stage.cast("docs", "echo Guide > guide.md")
    id = stage.add(type="doc")

    stage.run()

    assert stage.runs() == ["doc"]
    assert stage.task(id).checked


def test_chore_runs_in_the_project_folder(stage, repo):
    stage.cast("worker", "pwd")
    id = stage.add(type="chore")

    (finished,) = stage.run().finished

    assert (finished.id, finished.comment, finished.branch) == (id, str(repo.path), None)


def test_open_chains_finish_before_new_work_starts(stage):
    stage.timon.config.set("max_running", 1)
    stage.add("Low", priority=1)
    stage.add("High", priority=5)

    landed = stage.run().landed

    assert stage.runs() == ["code", "review", "code", "review"]
    assert [task.title for task in landed] == ["High", "Low"]


def test_locks_of_a_git_that_was_killed_mid_commit_cost_no_round(stage, repo):
    locks = "index.lock HEAD.lock refs/heads/timon/1/work.lock"
    stage.cast(
        "coder", f'touch a; for f in {locks}; do touch "$(git rev-parse --git-path $f)"; done'
    )
    stage.add()

    assert len(stage.run().landed) == 1
    assert stage.runs() == ["code", "review"]


def test_worktree_left_on_a_branch_with_no_commit_starts_a_repair(stage, repo):
    leave, back = "git checkout -q --orphan fresh", "git checkout -q timon/1/work"
    stage.cast("coder", f"if first round; then {leave}; echo work > a.txt; else {back}; fi")
    stage.add()

    stage.run()

    assert stage.runs() == ["code", "code", "review"]
    assert repo.read("a.txt") == "work\n"
