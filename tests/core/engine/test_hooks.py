"""The repository's hooks run in a worktree, wherever the user's checkout keeps them."""

import pytest

from tests.kit.both_ways import assert_nothing_is_left, both_ways, paths_since
from tests.kit.repository import Repo

TWO_COMMITS = "echo 1 > one; git add -A; git commit -qm Own; echo 2 > two"
SIGN = 'printf "\\nSeen-by: hook\\n" >> "$1"'


def install(repo, folder):
    repo.write({f"{folder}/commit-msg": f"#!/bin/sh\n{SIGN}\n"})
    (repo.path / folder / "commit-msg").chmod(0o755)
    repo.git("config", "core.hooksPath", folder)


def signed(repo):
    return repo.git("log", "--no-merges", "--format=%s", "--grep=Seen-by: hook").splitlines()


@both_ways
def test_hooks_laid_out_as_husky_does_run_for_the_agent_and_for_timon(stage, repo):
    start = repo.commit({"web/.husky/commit-msg": f"{SIGN}\n"})
    install(repo, "web/.husky/_")
    stub = '#!/bin/sh\nsh "$(dirname "$0")/../commit-msg" "$@"\n'
    repo.write({"web/.husky/_/commit-msg": stub, "web/.husky/_/.gitignore": "*"})
    stage.cast("coder", TWO_COMMITS)
    stage.add("Left")

    stage.run()

    assert sorted(signed(repo)) == ["Left", "Own"]
    assert paths_since(repo, start) == {"one", "two"}
    assert_nothing_is_left(stage)


@pytest.mark.parametrize("folder", ["not-ignored", ".git/hooks", "../beside"])
def test_any_relative_hooks_path_works_and_adds_nothing_to_the_work(stage, repo, folder):
    start = repo.tip()
    install(repo, folder)
    stage.cast("coder", TWO_COMMITS)
    stage.add("Left")

    stage.run()

    assert sorted(signed(repo)) == ["Left", "Own"]
    assert paths_since(repo, start) == {"one", "two"}


def test_hook_can_be_run_in_a_worktree_that_has_had_no_set_up(stage, repo):
    install(repo, "build/hooks")
    worktree = Repo(stage.home / stage.timon.worktrees.create(stage.add()).path)

    worktree.git("hook", "run", "commit-msg", "--", "message")

    assert worktree.read("message") == "\nSeen-by: hook\n"


def test_verify_tries_them(stage, repo):
    install(repo, "build/hooks")
    repo.write({"build/hooks/commit-msg": "#!/bin/sh\necho Refused; exit 1\n"})

    failed = [step for step in stage.timon.projects.verify("acme").steps if not step.ok]

    assert [(step.name, step.output.strip()) for step in failed] == [("commit", "Refused")]
