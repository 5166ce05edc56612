import subprocess

import pytest

from timon_core import Conflict, InvalidInput


def test_base_is_the_branch_checked_out_at_registration(timon, repo):
    repo.git("checkout", "-qb", "develop")

    assert timon.projects.create("acme", cwd=repo.path).base == "develop"


def test_folder_that_cannot_be_a_project_is_refused_with_the_cure(timon, repo, tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path / "empty"], check=True)
    repo.git("checkout", "-q", "--detach")
    cases = {
        "no folder '.*nowhere'": {"cwd": tmp_path / "nowhere"},
        "no commit yet": {"cwd": tmp_path / "empty"},
        "not on a branch.*--base: one of main": {"cwd": repo.path},
        "no branch 'trunk'": {"cwd": repo.path, "base": "trunk"},
        "not in a git repository": {"cwd": tmp_path / "user", "check": "make"},
        "inside the project's folder": {"cwd": repo.path, "copy": ["../secret"]},
        "without its value": {"cwd": repo.path, "pass_env": ["A=1"]},
        "a grant such as": {"cwd": repo.path, "allow": ["npm test"]},
    }

    for message, arguments in cases.items():
        with pytest.raises(InvalidInput, match=message):
            timon.projects.create("acme", **arguments)

    assert timon.projects.list().items == ()


def test_slug_is_unique_but_a_resent_request_is_not_refused(timon, repo):
    project = timon.projects.create("acme", cwd=repo.path, idempotency_key="k")

    assert timon.projects.create("acme", cwd=repo.path, idempotency_key="k") == project
    with pytest.raises(Conflict):
        timon.projects.create("ACME", cwd=repo.path)


def test_update_changes_only_what_is_given(timon, repo):
    timon.projects.create("acme", cwd=repo.path, check="make", setup="npm ci", copy=[".env"])

    project = timon.projects.update("acme", setup=None)

    assert (project.check, project.setup, project.copy) == ("make", None, (".env",))


def test_innermost_project_holds_a_folder(timon, repo):
    repo.commit({"api/main.py": ""})
    timon.projects.create("api", cwd=repo.path / "api")
    timon.projects.create("all", cwd=repo.path)

    assert timon.projects.find(cwd=repo.path / "api/deep").slug == "api"
    assert timon.projects.find(cwd=repo.path / "api-docs").slug == "all"


def test_verify_finds_what_a_fresh_checkout_lacks_and_leaves_no_trace(stage, repo):
    repo.write({".env": "KEY=1"})
    stage.configure(setup="touch litter", check="cat .env")

    failed = stage.timon.projects.verify("acme")
    stage.configure(copy=[".env"])
    passed = stage.timon.projects.verify("acme")

    (failure,) = (step for step in failed.steps if not step.ok)
    assert (failed.ok, failure.name) == (False, "check")
    assert "No such file" in failure.output
    assert passed.ok
    names = ["worktree", "setup", "check", "leftovers", "commit", "confinement"]
    assert [step.name for step in passed.steps] == names
    assert (len(repo.worktrees()), repo.refs("refs")) == (1, ["refs/heads/main"])
    assert stage.runs() == []


def test_verify_runs_the_commit_hooks(stage, repo):
    repo.hook("pre-commit", "echo lint is missing; exit 1")

    steps = stage.timon.projects.verify("acme").steps

    failures = [(step.name, step.output) for step in steps if not step.ok]
    assert failures == [("commit", "lint is missing\n")]


def test_empty_git_folder_makes_no_repository(timon, tmp_path):
    (tmp_path / "notes/.git").mkdir(parents=True)

    assert timon.projects.create("notes", cwd=tmp_path / "notes").base is None
