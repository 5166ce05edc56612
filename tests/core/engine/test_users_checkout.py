"""The user's checkout is theirs, whatever they do in it while a merge lands."""

import re
import subprocess

import pytest


def state_of(repo):
    return [repo.git(*each.split()) for each in ("status --porcelain", "diff", "diff --cached")]


def assert_waits(stage, repo, id, kind):
    before = repo.tip("main"), state_of(repo)
    (left,) = stage.run().left
    assert left.kind == kind
    assert (repo.tip("main"), state_of(repo)) == before
    assert stage.task(id).merged_sha is None
    assert repo.git("stash", "list") == ""
    return left


def assert_goes_on_by_itself(stage, repo, id):
    assert repo.holds(stage.tick_until(lambda: stage.task(id).merged_sha))


def test_staged_unstaged_and_untracked_files_survive_a_landing(stage, repo):
    repo.commit({"a.txt": "a", "b.txt": "b"})
    repo.write({"a.txt": "staged", "b.txt": "unstaged", "c.txt": "untracked"})
    repo.git("add", "a.txt")
    before = state_of(repo)
    id = stage.add()

    stage.run()

    assert repo.holds(stage.task(id).merged_sha)
    assert state_of(repo) == before
    assert (repo.read("c.txt"), repo.git("stash", "list")) == ("untracked", "")


def test_edited_file_in_the_way_is_named_and_never_stashed(stage, repo):
    repo.git("config", "merge.autoStash", "true")
    stage.cast("coder", "echo theirs > README.md")
    repo.write({"README.md": "mine\n"})
    id = stage.add()

    assert "README.md" in assert_waits(stage, repo, id, "files_in_the_way").reason

    repo.git("checkout", "README.md")
    assert_goes_on_by_itself(stage, repo, id)


@pytest.mark.parametrize(("mine", "theirs"), [("notes", "notes"), ("build/out.o", "build")])
def test_ignored_files_in_the_way_are_not_overwritten(stage, repo, mine, theirs):
    stage.cast("coder", f"mkdir -p sub; echo theirs > sub/{theirs}")
    mine, theirs = f"sub/{mine}", f"sub/{theirs}"
    repo.write({"sub/.gitignore": "*\n", mine: "mine"})  # It ignores them in this checkout alone.
    id = stage.add()

    assert theirs in assert_waits(stage, repo, id, "files_in_the_way").reason

    assert repo.read(mine) == "mine"
    (repo.path / theirs).rename(stage.folder / "moved")
    assert_goes_on_by_itself(stage, repo, id)


def test_squash_in_merge_options_cannot_fake_a_landing(stage, repo):
    repo.git("config", "branch.main.mergeOptions", "--squash")
    id = stage.add()

    stage.run()

    assert repo.tip() == stage.task(id).merged_sha
    assert repo.git("status", "--porcelain") == ""


def conflicting_side(repo):
    repo.git("checkout", "-qb", "side")
    repo.commit({"x.txt": "side"})
    repo.git("checkout", "-q", "main")
    repo.commit({"x.txt": "main"})


@pytest.mark.parametrize(
    ("begin", "end"),
    [
        ("rebase side", "rebase --abort"),
        ("rebase --apply side", "rebase --abort"),
        ("bisect start main main~3", "bisect reset"),
        ("merge side", "merge --abort"),
        ("cherry-pick side", "cherry-pick --abort"),
    ],
)
def test_merge_waits_for_an_unfinished_git_command_on_the_base(stage, repo, begin, end):
    repo.commit({"1": ""}), repo.commit({"2": ""})
    conflicting_side(repo)
    repo.git(*begin.split(), check=False)
    id = stage.add()

    assert_waits(stage, repo, id, "checkout_busy")

    repo.git(*end.split())
    assert_goes_on_by_itself(stage, repo, id)


def test_base_that_is_not_checked_out_moves_and_the_checkout_does_not(stage, repo):
    repo.git("checkout", "-qb", "feature")
    feature = repo.commit({"feature.txt": "x"})
    id = stage.add()

    stage.run()

    assert repo.tip("main") == stage.task(id).merged_sha
    assert (repo.tip(), repo.git("status", "--porcelain")) == (feature, "")


def test_base_checked_out_in_another_worktree_is_updated_there(stage, repo, tmp_path):
    repo.git("checkout", "-qb", "feature")
    repo.git("worktree", "add", "-q", str(tmp_path / "other"), "main")
    stage.add()

    stage.run()

    assert (tmp_path / "other/task-1.txt").exists()
    assert repo.git("-C", str(tmp_path / "other"), "status", "--porcelain") == ""


def test_git_killed_mid_checkout_is_reported_as_timons_own_with_a_cure(stage, repo):
    # A filter that kills git, once, half way through the user's checkout.
    kill = f"[ \"$PWD\" != '{repo.path}' ] || ! mkdir '{stage.folder}/killed' || kill -9 $PPID; cat"
    repo.git("config", "filter.fatal.smudge", kill)
    repo.commit({".gitattributes": "z.txt filter=fatal\n", "gone.txt": "x"})
    stage.cast("coder", "echo new > README.md; echo a > a.txt; echo z > z.txt; rm gone.txt")
    id = stage.add()

    (left,) = stage.run().left

    assert left.kind == "torn"
    assert "Timon's own" in left.reason
    assert stage.task(id).merged_sha is None
    subprocess.run(re.search("`(.*)`", left.hint)[1], shell=True, check=True)
    assert_goes_on_by_itself(stage, repo, id)
    assert repo.git("status", "--porcelain") == ""


def test_stale_index_lock_is_left_alone(stage, repo):
    lock = repo.path / ".git/index.lock"
    lock.touch()
    id = stage.add()

    assert "index.lock" in assert_waits(stage, repo, id, "base_locked").reason

    lock.unlink()
    assert_goes_on_by_itself(stage, repo, id)
