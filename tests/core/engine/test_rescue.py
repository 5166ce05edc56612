"""Clean-up loses no commit and no output, and does not call a draft lost work."""

import shutil

import pytest

from tests.kit.both_ways import assert_nothing_is_left, both_ways
from timon_core.rules.delivery import ignored_outputs

COMMIT = 'commit() { echo "${2:-$1}" > "$1"; git add -f "$1"; git commit -qm "$1"; }\n'


def rescued(repo):
    return set(repo.git("log", "--format=%s", "--glob=refs/timon/rescue", "^main").splitlines())


@both_ways
def test_commits_left_by_a_reset_or_on_no_branch_are_rescued(stage, repo):
    repo.git("config", "core.logAllRefUpdates", "false")
    detach = "git checkout -q --detach; commit detached; git checkout -q timon/1/work"
    stage.cast("coder", f"{COMMIT} commit reset; git reset -q --hard HEAD~; {detach}; commit work")
    stage.add()

    stage.run()

    assert rescued(repo) >= {"reset", "detached"}
    (event,) = stage.events("worktree.rescued")
    assert repo.refs("refs/timon/rescue") == [event.data["ref"]]


def test_deleted_side_branch_is_rescued_and_a_visit_to_the_users_is_not(stage, repo):
    repo.git("switch", "-qc", "theirs")
    repo.commit({"theirs": ""}, "theirs")
    repo.git("switch", "-q", "main")
    side = "git switch -qc side; commit side; git switch -q --detach theirs; git branch -D side"
    stage.cast("coder", f"{COMMIT} {side}; git switch -q timon/1/work")
    stage.add()

    stage.run()

    assert rescued(repo) == {"side"}
    assert len(stage.events("worktree.rescued")) == 1


@pytest.mark.parametrize(
    "rewrite",
    [
        "echo better > draft; git commit -qa --amend -m Better",
        "commit second; git rebase -q --onto HEAD~2 HEAD~ && git cherry-pick ORIG_HEAD~",
        "commit second; GIT_SEQUENCE_EDITOR='sed -i 2s/pick/fixup/' git rebase -qi HEAD~2",
        "commit draft again; git reset -q --soft HEAD~2; git commit -qm Squashed",
    ],
    ids=["amend", "rebase", "fixup", "squash"],
)
def test_rewritten_commit_is_kept_without_a_word(stage, repo, rewrite):
    stage.cast("coder", f"{COMMIT} commit draft; git rev-parse HEAD > $STAGE/draft; {rewrite}")
    stage.add()

    stage.run()

    (ref,) = repo.refs("refs/timon/rescue")
    assert repo.holds((stage.folder / "draft").read_text().strip(), ref)
    assert stage.events("worktree.rescued") == []


def test_commits_of_a_deleted_folder_are_rescued(stage, repo):
    leave = "git checkout -q --detach; commit left; git checkout -q timon/1/work"
    stage.cast("coder", f"{COMMIT} {leave}; commit work")
    stage.cast("reviewer", 'call tasks.block "$TIMON_TASK_ID" reason=Busy')
    id = stage.add()
    stage.run()
    shutil.rmtree(stage.timon.worktrees.info(id).path)

    stage.timon.worktrees.create(id)

    assert rescued(repo) == {"left"}


def test_no_rescue_keeps_a_copied_file(stage, repo):
    repo.write({".env": "KEY=1"})
    stage.configure(copy=[".env"])
    leak = "git add -f .env; commit idea; git reset -q HEAD~; rm idea"
    stage.cast("coder", f"{COMMIT} {leak}; commit work")
    stage.add()

    stage.run()

    assert rescued(repo) == {"idea"}
    assert repo.git("log", "--all", "--format=%H", "--", ".env") == ""


@both_ways
def test_ignored_output_is_kept_and_nothing_else_that_is_ignored(stage, repo, home):
    repo.write({".env": "KEY=1"})
    stage.configure(copy=[".env"], setup="mkdir -p build; echo x > build/by-set-up")
    cache = "mkdir build/__pycache__; echo x > build/__pycache__/a.pyc"
    stage.cast("coder", f"echo report > build/report.pdf; ln -s /etc/passwd build/link; {cache}")
    id = stage.add()

    stage.run()

    kept = home / f"runs/{id}/output"
    assert [path for path in kept.rglob("*") if not path.is_dir()] == [kept / "build/report.pdf"]
    assert (kept / "build/report.pdf").read_text() == "report\n"
    (event,) = stage.events("worktree.output_kept")
    assert str(kept) in event.message
    assert repo.refs("refs/timon/rescue") == []


def test_edit_to_a_copied_file_is_kept_and_why_says_where(stage, repo, home):
    repo.commit({".gitignore": ".env\ntarget/\n"})
    repo.write({".env": "KEY=1\n"})
    stage.configure(copy=[".env"])
    stage.cast("coder", "echo MODE=fast >> .env; mkdir target; touch target/report.pdf")
    id = stage.add()

    stage.run()

    kept = home / f"runs/{id}/output"
    assert (kept / ".env").read_text() == "KEY=1\nMODE=fast\n"
    assert (kept / "target/report.pdf").exists()
    assert str(kept) in stage.why(id).reason


def test_caches_are_no_output(stage, repo):
    repo.commit({".gitignore": "node_modules/\n*.pyc\n"})
    stage.cast("coder", "mkdir node_modules; echo x | tee node_modules/a.js a.pyc work")
    stage.add()

    stage.run()

    assert_nothing_is_left(stage)


def test_only_output_that_is_too_large_keeps_its_worktree(stage):
    stage.cast("coder", f"mkdir build; truncate -s {ignored_outputs.MOST_BYTES + 1} build/film.mp4")
    id = stage.add()

    stage.run()

    worktree = stage.timon.worktrees.info(id)
    assert "build/film.mp4" in worktree.problem
    assert (stage.home / worktree.path / "build/film.mp4").exists()
