"""The commits that Timon writes, and what "landed" means once the user rewrites them."""

import pytest

from tests.kit.repository import Repo
from timon_core import Conflict

STYLES = ["merge", "squash", "rebase"]
TWO_COMMITS = """for part in a b; do
echo $part > $part-$TIMON_TASK_ID; git add .; git commit -qm "feat: $part"; done"""
CONVENTIONAL = "grep -q '^feat: ' \"$1\" || { echo 'Begin with' feat: >&2; exit 1; }"


def subjects(repo):
    return repo.git("log", "--first-parent", "--reverse", "--format=%s", "main").splitlines()[1:]


def pull_with_rebase(repo, tmp_path):
    """A teammate has pushed a commit on top of the repository's first."""
    theirs = Repo(tmp_path / "theirs")
    repo.git("clone", "-q", ".", str(theirs.path))
    theirs.git("reset", "-q", "--hard", theirs.git("rev-list", "--max-parents=0", "HEAD"))
    theirs.git("config", "user.name", "Teammate")
    theirs.git("config", "user.email", "teammate@example.invalid")
    theirs.commit({"theirs.txt": "x"}, "Theirs")
    repo.git("pull", "-q", "--rebase", str(theirs.path), "main")


@pytest.mark.parametrize(
    ("style", "expected", "merges"),
    [
        ("merge", ["Add two files"] * 2, 2),
        ("squash", ["Add two files"] * 2, 0),
        ("rebase", ["feat: a", "feat: b"] * 2, 0),
    ],
)
def test_merge_style_shapes_the_history_and_each_can_be_reverted(
    stage, repo, style, expected, merges
):
    stage.configure(merge_style=style, check="true")
    stage.cast("coder", f"{TWO_COMMITS}; close 'commit_message=Add two files'")
    first, second = stage.queue_up(2)

    stage.run()

    assert subjects(repo) == expected
    assert len(repo.git("rev-list", "--merges", "main").split()) == merges
    assert (stage.task(second).merged_sha, repo.refs("refs")) == (repo.tip(), ["refs/heads/main"])
    stage.timon.tasks.revert(first)
    stage.run()
    assert sorted(path.name for path in repo.path.glob("?-*")) == ["a-2", "b-2"]


@pytest.mark.parametrize("coder", [TWO_COMMITS, "touch work"], ids=["commits", "leaves files"])
def test_message_that_the_hook_refuses_is_asked_for_and_costs_no_round(stage, repo, coder):
    repo.hook("commit-msg", CONVENTIONAL)
    asked = "grep -q 'Begin with feat:' \"$PROMPT\""
    stage.cast("coder", f"if {asked}; then close 'commit_message=feat: add'; else {coder}; fi")
    id = stage.add()

    stage.run()

    assert subjects(repo) == ["feat: add"]
    assert repo.git("log", "--min-parents=1", "--invert-grep", "--grep=^feat: ") == ""
    assert (stage.rounds(id), stage.runs().count("review")) == (1, 1)


def test_coder_that_finds_no_message_leaves_it_to_a_person(stage, timon, repo):
    repo.hook("commit-msg", CONVENTIONAL)
    stage.cast("coder", f"! first try || {{ {TWO_COMMITS}; }}")
    id = stage.add()
    (left,) = stage.run().left
    assert "finds no commit message" in left.reason

    timon.tasks.done(stage.steps(id)[-1].id, commit_message="feat: mine")
    stage.run()

    assert subjects(repo) == ["feat: mine"]


def test_commits_that_went_round_the_hook_land_squashed(stage, repo):
    repo.hook("commit-msg", CONVENTIONAL)
    stage.cast("coder", "touch a; git add a; git commit -qnm wip; close 'commit_message=feat: a'")
    stage.add()

    stage.run()

    assert repo.git("log", "--format=%s").splitlines() == ["feat: a", "Start"]


@pytest.mark.parametrize("style", STYLES)
def test_work_is_still_landed_after_a_rebase_and_its_dependents_start(stage, repo, tmp_path, style):
    stage.configure(merge_style=style)
    stage.cast("coder", TWO_COMMITS)
    first = stage.add()
    stage.run()
    before = stage.task(first).merged_sha
    pull_with_rebase(repo, tmp_path)
    assert not repo.holds(before)
    second = stage.add(depends_on=[first])

    stage.run()

    assert [stage.task(id).delivery for id in (first, second)] == ["landed", "landed"]
    assert repo.holds(stage.task(first).merged_sha)
    stage.timon.tasks.revert(first)
    stage.run()
    assert sorted(path.name for path in repo.path.glob("?-*")) == [f"a-{second}", f"b-{second}"]


def test_work_in_flight_during_a_rebase_brings_no_old_commit_back(stage, repo, tmp_path):
    old = repo.commit({"mine.txt": "x"})
    (id,) = stage.queue_up(1)
    pull_with_rebase(repo, tmp_path)

    stage.run()

    assert (stage.task(id).delivery, stage.rounds(id)) == ("landed", 1)
    assert not repo.holds(old)


@pytest.mark.parametrize("style", STYLES)
def test_work_that_a_reset_drops_is_kept_and_can_land_again(stage, timon, repo, style):
    stage.configure(merge_style=style, check="true")
    stage.cast("coder", TWO_COMMITS)
    start, (first, second) = repo.tip(), stage.queue_up(2)
    stage.run()
    repo.git("reset", "-q", "--hard", start)
    repo.git("reflog", "expire", "--expire=now", "--all")
    stage.run()
    repo.git("gc", "-q", "--prune=now")

    assert [stage.task(id).delivery for id in (first, second)] == ["dropped", "dropped"]
    (ref,) = repo.refs(f"refs/timon/rescue/{second}")
    assert ref in stage.why(second).reason

    timon.worktrees.land(second, wait=0)
    stage.run()

    assert [stage.task(id).delivery for id in (first, second)] == ["dropped", "landed"]
    assert sorted(path.name for path in repo.path.glob("?-*")) == ["a-2", "b-2"]


@pytest.mark.parametrize(
    ("amended", "delivery"), [("one\ntwo, and more\n", "landed"), ("one\n", "dropped")]
)
def test_amended_work_is_landed_only_while_all_of_it_is_there(stage, repo, amended, delivery):
    stage.configure(merge_style="squash")
    stage.cast("coder", "printf 'one\\ntwo\\n' > list")
    id = stage.add()
    stage.run()
    landed = repo.tip()
    repo.write({"list": amended})
    repo.git("commit", "-qa", "--amend", "--no-edit")

    stage.run()

    assert stage.task(id).delivery == delivery
    assert [repo.tip(ref) for ref in repo.refs("refs/timon/rescue")] == [landed]


def test_lone_commit_that_is_rebased_takes_the_proposed_message(stage, repo):
    stage.configure(merge_style="rebase")
    stage.cast("coder", "touch a; git add a; git commit -qm wip; close 'commit_message=Add a'")
    stage.add()

    stage.run()

    assert subjects(repo) == ["Add a"]


def test_second_task_with_the_same_change_has_nothing_to_revert(stage):
    stage.configure(merge_style="squash")
    stage.cast("coder", "touch same")
    _, second = stage.queue_up(2)
    stage.run()

    with pytest.raises(Conflict, match="had all that #2 changes"):
        stage.timon.tasks.revert(second)


def test_reset_that_is_undone_makes_the_work_landed_again(stage, repo):
    id = stage.add()
    stage.run()
    landed = repo.tip()
    repo.git("reset", "-q", "--hard", "HEAD~")
    assert stage.timon.queue.report().items[0].outcome == "dropped"

    repo.git("reset", "-q", "--hard", landed)

    assert stage.timon.queue.report().items[0].outcome == "landed"
    assert stage.task(id).merged_sha == landed


def test_dropping_a_revert_makes_its_task_landed_again(stage, repo):
    id = stage.add()
    stage.run()
    revert = stage.timon.tasks.revert(id).id
    stage.run()

    repo.git("reset", "-q", "--hard", "HEAD~")
    stage.run()

    assert [stage.task(each).delivery for each in (id, revert)] == ["landed", "dropped"]


def test_group_is_dropped_and_landed_again_as_a_whole(stage, timon, repo):
    members = [stage.add(pipeline="code-group") for _ in range(2)]
    stage.add(type="merge", depends_on=members)
    stage.run()
    repo.git("reset", "-q", "--hard", "HEAD~")
    stage.run()
    assert {stage.task(id).delivery for id in members} == {"dropped"}

    timon.worktrees.land(members[0], wait=0)
    stage.run()

    assert {stage.task(id).merged_sha for id in members} == {repo.tip()}
    assert len(list(repo.path.glob("task-*"))) == 2
