import pytest

from tests.kit.remote import Team
from timon_core import InvalidInput


@pytest.fixture
def team(stage, tmp_path):
    team = Team(stage.repo, tmp_path)
    stage.configure(remote="origin")
    return team


def teammate_pushes_once(stage, team):
    """A script for the moment at which it runs."""
    team.mate.commit({"raced.txt": "first"})
    return f"! mkdir '{stage.folder}/raced' || env -u GIT_DIR git -C '{team.mate.path}' push -q"


def test_work_starts_from_the_remote_and_is_gated_with_both_sides(timon, stage, team):
    stage.repo.commit({"mine.txt": "unpushed"})
    team.push({"early.txt": "x"})
    team.mate.commit({"late.txt": "x"})
    stage.cast("coder", f"cat mine.txt early.txt > seen.txt; git -C '{team.mate.path}' push -q")
    stage.configure(check="ls mine.txt late.txt seen.txt")
    id = stage.add()

    stage.run()

    assert (stage.task(id).merged_sha, stage.task(id).checked) == (stage.repo.tip(), True)
    assert stage.runs() == ["code", "review"]
    assert team.origin.tip() == team.mate.tip()
    (base,) = timon.queue.report().bases
    ahead = int(stage.repo.git("rev-list", "--count", "origin/main..main"))
    assert (base.ahead, base.behind) == (ahead, 0) != (0, 0)


def test_reviewer_is_shown_none_of_the_teammates_work(stage, team):
    team.push({"theirs.txt": "x"})
    stage.cast(
        "reviewer", "$(grep -o 'git diff [^`]*' $PROMPT) > $STAGE/diff; close verdict=approved"
    )
    id = stage.add()

    stage.run()

    diff = (stage.folder / "diff").read_text()
    assert (f"task-{id}.txt" in diff, "theirs.txt" in diff) == (True, False)


def test_diff_of_a_branch_leaves_out_the_teammates_work(timon, stage, team):
    team.push({"theirs.txt": "x"})
    stage.configure(landing="manual")
    id = stage.add()

    stage.run()

    assert [file.path for file in timon.worktrees.diff(id).files] == [f"task-{id}.txt"]


def test_branch_that_only_joins_the_two_bases_changes_nothing(stage, team):
    stage.repo.commit({"mine.txt": "unpushed"})
    team.push({"theirs.txt": "x"})
    stage.cast("coder", "true")
    id = stage.add()

    stage.run()

    assert stage.task(id).delivery == "no_changes"


def test_bases_in_conflict_wait_for_their_user(timon, stage, team):
    stage.repo.commit({"README.md": "mine"})
    team.push({"README.md": "theirs"})
    id = stage.add()
    stage.run()
    assert "conflicts with origin/main in README.md" in stage.why(id).reason
    assert [(base.ahead, base.behind) for base in timon.queue.report().bases] == [(1, 1)]

    stage.repo.git("merge", "-s", "ours", "-m", "Keep mine", "origin/main")
    stage.run()

    assert stage.task(id).merged_sha == stage.repo.tip()


def test_merge_that_only_the_remote_has_counts_as_landed(stage, team):
    stage.cast("reviewer", 'call tasks.block "$TIMON_TASK_ID" reason=Away')
    id = stage.add()
    stage.run()
    stage.repo.git("push", "-q", "origin", f"timon/{id}/work")
    merged = team.merge(f"timon/{id}/work", "merge")

    stage.run()

    assert stage.task(id).merged_sha == merged != stage.repo.tip()


def test_push_that_loses_a_race_is_gated_again_and_never_forced(stage, team):
    stage.repo.hook("pre-push", teammate_pushes_once(stage, team))
    stage.configure(push=True, check=f"ls | xargs >> '{stage.folder}/checked'")
    id = stage.add()

    stage.run()

    assert len(stage.events("push.rejected")) == 1
    assert (stage.folder / "checked").read_text().splitlines() == [
        f"README.md task-{id}.txt",
        f"README.md raced.txt task-{id}.txt",
    ]
    assert team.origin.holds(team.mate.tip())
    assert stage.task(id).merged_sha == team.origin.tip() == stage.repo.tip()


def test_commit_dropped_from_the_remote_during_the_check_does_not_come_back(stage, team):
    start = team.origin.tip()
    stage.cast("reviewer", f"git -C '{team.mate.path}' push -q; close verdict=approved")
    team.mate.commit({"leak.txt": "x"})
    stage.configure(push=True, check=f"git -C '{team.origin.path}' update-ref HEAD {start}")
    id = stage.add()

    stage.run()

    assert team.files() == {".gitignore", "README.md", f"task-{id}.txt"}


def test_push_leaves_the_users_own_commits_and_files_alone(stage, team):
    mine = stage.repo.commit({"mine.txt": "unpushed"})
    stage.configure(push=True)
    first = stage.add()
    stage.run()
    assert (stage.repo.tip(), "mine.txt" in team.files()) == (mine, False)

    stage.repo.git("reset", "-q", "--hard", stage.task(first).merged_sha)
    second = stage.add()
    stage.repo.write({f"task-{second}.txt": "in the way"})
    stage.run()

    assert stage.task(second).merged_sha == team.origin.tip()
    assert stage.repo.read(f"task-{second}.txt") == "in the way"
    assert f"task-{second}.txt" in stage.events("base.behind")[0].message


def test_protected_branch_is_not_called_merged(stage, team):
    hook = team.origin.path / "hooks/pre-receive"
    hook.write_text("#!/bin/sh\necho main is protected; exit 1\n")
    hook.chmod(0o755)
    stage.configure(push=True)
    id, before = stage.add(), stage.repo.tip()

    stage.run()

    assert "main is protected" in stage.why(id).reason
    assert (stage.task(id).merged_sha, stage.repo.tip()) == (None, before)


def test_remote_out_of_reach_lets_work_go_on_and_holds_its_landing(stage, team):
    away = team.origin.path.rename(team.origin.path.with_name("away"))
    id = stage.add()
    stage.run()
    assert stage.runs() == ["code", "review"]
    assert "origin/main cannot be fetched" in stage.why(id).reason

    away.rename(team.origin.path)
    stage.run()

    assert stage.task(id).merged_sha == stage.repo.tip()


def test_settings_that_cannot_work_are_refused(stage, team):
    with pytest.raises(InvalidInput, match=r"no remote 'upstream'.*or use origin"):
        stage.configure(remote="upstream")
    with pytest.raises(InvalidInput, match="needs a remote"):
        stage.configure(remote=None, push=True)
    stage.configure(landing="manual")
    with pytest.raises(InvalidInput, match="code-self"):
        stage.add(pipeline="code-self")
