"""Settings of the user's git that must not change what Timon does."""

import pytest


def test_sparse_checkout_hides_no_file_from_the_commit_or_the_check(stage, repo):
    repo.commit({"mine/a.txt": "a", "theirs/b.txt": "b"})
    repo.git("sparse-checkout", "set", "mine")
    stage.configure(check="test -e theirs/b.txt")
    stage.cast("coder", "mkdir new; echo c > new/c.txt")
    id = stage.add()

    stage.run()

    assert stage.task(id).checked
    assert repo.git("diff", "--name-status", "main~", "main") == "A\tnew/c.txt"
    assert not (repo.path / "theirs").exists()


def test_title_that_looks_like_a_comment_is_a_commit_message(stage, repo):
    repo.git("config", "commit.cleanup", "strip")
    stage.add("#12 Fix it")

    stage.run()

    assert stage.runs() == ["code", "review"]
    assert repo.git("log", "-1", "--format=%s", "main^2") == "#12 Fix it"


@pytest.mark.parametrize("patterns", ["fixed", "extended"])
def test_merge_by_hand_is_noticed_whatever_the_pattern_type(stage, repo, patterns):
    repo.git("config", "grep.patternType", patterns)
    stage.cast("coder", "touch a; git add a; git commit -qm Draft; git commit -q --amend -m Final")
    stage.cast("reviewer", 'call tasks.block "$TIMON_TASK_ID" reason=Busy')
    id = stage.add()
    stage.run()
    repo.git("merge", stage.task(id).branch)

    stage.run()

    assert stage.task(id).merged_sha == repo.tip()
