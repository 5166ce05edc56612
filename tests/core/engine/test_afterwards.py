"""Merges made by hand, reverts, and the report."""

from datetime import timedelta

import pytest

from timon_core import Conflict, NotMerged
from timon_core.records import DiffSize

BRANCH = "timon/1/work"
TWO_COMMITS = """for n in 1 2; do echo $n >> "task-$TIMON_TASK_ID.txt"; git add -A
git commit -qm "Part $n of $TIMON_TASK_ID"; done"""


@pytest.fixture
def stuck(stage):
    """Task 1 is written and its review is blocked; task 2 waits for it."""
    stage.cast("coder", TWO_COMMITS)
    block = 'call tasks.block "$TIMON_TASK_ID" reason=Busy'
    stage.cast("reviewer", f"if first review; then {block}; else close verdict=approved; fi")
    stage.add(depends_on=[stage.add()])
    stage.run()


def squash(repo):
    repo.git("merge", "--squash", BRANCH)
    repo.git("commit", "-qm", "Squashed")
    return repo.tip()


@pytest.mark.parametrize("style", ["--ff-only", "--no-ff", "--squash"])
def test_merge_by_hand_is_noticed_releases_dependents_and_can_be_reverted(
    stage, repo, stuck, style
):
    repo.git("merge", style, BRANCH)
    repo.git("commit", "-qm", "Squashed", check=False)
    merged = repo.tip()
    repo.commit({"later.txt": "x"})

    landed = stage.run().landed

    assert [(task.id, task.checked) for task in landed] == [(1, False), (2, False)]
    assert stage.task(1).merged_sha == merged
    assert [step.status for step in stage.steps(1)] == ["DONE"]
    stage.timon.tasks.revert(1)
    stage.run()
    assert sorted(path.name for path in repo.path.glob("*.txt")) == ["later.txt", "task-2.txt"]


def test_running_engine_notices_it_too(stage, repo, stuck):
    squash(repo)

    assert stage.tick_until(lambda: stage.task(1).merged_sha)


def test_squash_that_was_reverted_asks_for_mark_merged_and_lands_nothing(stage, repo, stuck):
    squashed = squash(repo)
    repo.git("revert", "--no-edit", "HEAD")

    stage.run(), stage.run()

    assert stage.task(1).merged_sha is None
    assert f"timon task mark-merged 1 --sha {squashed}" in stage.why(2).hint
    assert len(stage.events("merge.suspected")) == 1

    stage.timon.tasks.update(stage.steps(1)[0].id, status="PENDING")
    stage.run()
    merge = stage.steps(1)[-1]
    assert "mark-merged" in merge.blocked_reason
    stage.timon.tasks.update(merge.id, status="PENDING")
    assert len(stage.run().landed) == 2


def test_merge_that_was_reverted_is_not_called_landed(stage, timon, repo, stuck):
    repo.git("merge", "--no-ff", "-m", "By hand", BRANCH)
    repo.git("revert", "--no-edit", "-m1", "HEAD")

    stage.run()

    assert (stage.task(1).merged_sha, stage.task(2).status) == (None, "PENDING")
    assert timon.tasks.mark_merged(1, sha=repo.tip()).delivery == "unverified"


def test_merge_driver_cannot_make_a_branch_look_merged(stage, repo, stuck):
    repo.git("config", "merge.ours.driver", "true")
    repo.commit({".gitattributes": "*.txt merge=ours\n", "task-1.txt": "something else\n"})

    stage.run()

    assert stage.task(1).merged_sha is None


@pytest.mark.parametrize(
    "work",
    [
        "true",
        "git merge -q main",
        "touch a; git add a; git commit -qm A; git revert --no-edit HEAD",
    ],
    ids=["empty", "follows the base", "net zero"],
)
def test_branch_without_work_is_never_taken_for_merged(stage, repo, work):
    stage.cast("coder", f'signal up; await go; {work}; call tasks.block "$TIMON_TASK_ID" reason=x')
    id = stage.add()
    stage.tick_until(lambda: stage.signalled("up"))
    repo.commit({"theirs.txt": "x"})
    stage.signal("go")
    stage.run()
    repo.git("merge", "-q", "--no-edit", BRANCH)

    stage.run()

    assert stage.task(id).status == "BLOCKED"


def test_mark_merged_refuses_a_known_commit_outside_the_base(stage, timon, repo, stuck):
    with pytest.raises(NotMerged):
        timon.tasks.mark_merged(1, sha=repo.tip(BRANCH))
    with pytest.raises(Conflict, match="is PENDING"):
        timon.tasks.mark_merged(2, sha=repo.tip())


def test_mark_merged_takes_an_unknown_commit_as_not_verified_and_loses_nothing(
    stage, timon, repo, stuck
):
    tip = repo.tip(BRANCH)

    task = timon.tasks.mark_merged(1, sha="ab" * 20, comment="Merged upstream.")

    assert (task.status, task.merged_sha) == ("DONE", "ab" * 20)
    assert "Merged upstream." in task.comment
    assert "not verified" in task.comment
    assert [task.id for task in stage.run().landed] == [2]
    assert (stage.task(1).delivery, repo.tip(BRANCH)) == ("unverified", tip)


def test_mark_merged_with_a_commit_that_lacks_the_work_is_never_shown_as_landed(
    stage, timon, repo, stuck
):
    tip = repo.tip(BRANCH)

    task = timon.tasks.mark_merged(1, sha=repo.tip())
    stage.run()

    (row,) = (row for row in timon.queue.report().items if row.task_id == 1)
    assert (task.delivery, stage.why(1).kind, row.outcome) == ("unverified",) * 3
    assert "not verified" in row.reason
    assert ([e.task_id for e in stage.events("task.landed")], repo.tip(BRANCH)) == ([2], tip)

    task = timon.tasks.mark_merged(1, sha=squash(repo))
    stage.run()

    assert (task.delivery, repo.refs("refs/heads")) == ("landed", ["refs/heads/main"])


def test_merge_that_takes_nothing_from_the_branch_is_not_called_landed(stage, timon, repo, stuck):
    repo.git("merge", "-q", "-s", "ours", "-m", "Nothing", BRANCH)

    stage.run()

    assert stage.task(1).merged_sha is None
    assert timon.tasks.mark_merged(1, sha=repo.tip()).delivery == "unverified"


def test_mark_merged_on_a_blocked_code_task_starts_no_review(stage, timon, repo):
    id = stage.add()
    timon.tasks.block(id, reason="Done elsewhere.")

    timon.tasks.mark_merged(id, sha=repo.commit({"elsewhere.txt": "x"})[:8])
    stage.run()

    assert (stage.task(id).merged_sha, stage.runs()) == (repo.tip(), [])


def test_revert_passes_the_gate_without_an_agent_and_holds_new_dependents(stage, timon, repo):
    stage.configure(check="true")
    first, _ = stage.add(), stage.add()
    stage.run()
    runs = stage.runs()

    revert = timon.tasks.revert(first)
    with pytest.raises(Conflict, match="already has a revert"):
        timon.tasks.revert(first)
    stage.run()

    assert stage.task(revert.id).checked
    assert [path.name for path in repo.path.glob("task-*")] == ["task-2.txt"]
    assert (stage.task(first).delivery, stage.runs()) == ("reverted", runs)
    assert "taken out again" in stage.why(stage.add(depends_on=[first])).reason


def test_revert_that_conflicts_goes_to_the_merger(stage, timon, repo):
    stage.cast("merger", "git rm -q task-1.txt")
    id = stage.add()
    stage.run()
    repo.commit({"task-1.txt": "edited since\n"})

    revert = timon.tasks.revert(id).id
    stage.run()
    assert [flag.code for flag in stage.task(revert).flags] == ["side_dropped"]
    timon.tasks.approve(revert)
    stage.run()

    assert not (repo.path / "task-1.txt").exists()
    assert (stage.runs()[-2:], repo.refs("refs")) == (["merge", "review"], ["refs/heads/main"])


def test_only_landed_work_is_reverted_and_a_group_only_as_a_whole(stage, timon, repo):
    members = [stage.add(pipeline="code-group") for _ in range(2)]
    merge = stage.add(type="merge", depends_on=members)
    with pytest.raises(NotMerged):
        timon.tasks.revert(merge)
    stage.run()

    with pytest.raises(Conflict, match=f"timon task revert {merge}"):
        timon.tasks.revert(members[0])
    timon.tasks.revert(merge)
    stage.run()

    assert [stage.task(id).delivery for id in members] == ["reverted"] * 2
    assert list(repo.path.glob("task-*")) == []


def test_report_has_one_row_for_each_chain(stage, timon, repo, clock):
    stage.cast("coder", "echo line >> new.txt; : > README.md")
    verdict = "if first try; then close verdict=changes_requested; else close verdict=approved; fi"
    stage.cast("reviewer", verdict)
    landed, blocked = stage.add(), stage.add()
    timon.tasks.block(blocked, reason="No key.")
    stage.run()

    stuck, done = timon.queue.report().items

    assert (done.task_id, done.outcome, done.merged_sha) == (landed, "landed", repo.tip())
    assert done.diff == DiffSize(files=2, insertions=2, deletions=1)
    assert (done.rounds, done.cost_usd) == (2, None)
    assert (stuck.outcome, stuck.reason) == ("needs_you", "Blocked: No key.")
    clock.advance(days=2)
    assert timon.queue.report().items == (stuck,)
    assert len(timon.queue.report(since=clock() - timedelta(days=3)).items) == 2
