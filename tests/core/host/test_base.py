"""The user may act between Timon's look at the checkout and its merge."""

import os

import pytest

from timon_core import GitFailed
from timon_core.foundation.home import Home
from timon_core.host.delivery import local_base
from timon_core.host.delivery.git.repository import Repository
from timon_core.host.missions.jobs import Job


@pytest.fixture
def repository(repo, home):
    Home(home).create()
    git_dir = str(repo.path / ".git")
    return Repository(Home(home), cwd=str(repo.path), git_dir=git_dir, prefix="", base="main")


@pytest.fixture
def planned_move(repo, repository, tmp_path):
    def plan():
        tip = repo.tip("main")
        work = repo.git("commit-tree", "-p", "main", "-m", "Work", "side^{tree}")
        candidate = local_base.build_merge(repository, tip, work, "Land")
        job = Job(tmp_path / "move")
        job.make_folder()
        command = local_base.move_command(repository, tip, candidate, job.folder, os.environ)

        def move():
            job.start(command, tmp_path / "bell")
            job.wait()
            return repository.in_base(candidate)

        return move

    repo.commit({"last.txt": "x"})
    repo.git("checkout", "-qb", "side")
    repo.commit({"work.txt": "x"})
    repo.git("checkout", "-q", "main")
    return plan


def test_undisturbed_move_lands(repo, planned_move):
    assert planned_move()()
    assert repo.read("work.txt") == "x"


def test_branch_that_the_user_switches_to_is_not_moved(repo, planned_move):
    move = planned_move()
    repo.git("checkout", "-qb", "feature")
    feature = repo.tip()

    assert not move()

    assert (repo.tip("feature"), repo.git("status", "--porcelain")) == (feature, "")


@pytest.mark.parametrize("checked_out", [True, False])
def test_commit_that_the_user_drops_does_not_come_back(repo, planned_move, checked_out):
    dropped = repo.tip()
    if not checked_out:
        repo.git("checkout", "-q", "side")
    move = planned_move()
    repo.git(*(("reset", "-q", "--hard") if checked_out else ("branch", "-f", "main")), "main~")

    assert not move()

    assert not repo.holds(dropped)
    assert repo.git("status", "--porcelain") == ""


def test_base_that_the_user_checks_out_is_not_moved_under_them(repo, planned_move):
    repo.git("checkout", "-q", "side")
    move = planned_move()
    repo.git("checkout", "-q", "main")

    assert not move()

    assert repo.git("status", "--porcelain") == ""


def test_bad_commit_is_not_taken_for_a_conflict(repo, repository):
    with pytest.raises(GitFailed):
        local_base.build_merge(repository, repo.tip(), "1" * 40, "Land")


def test_git_variables_of_a_calling_hook_do_not_redirect_timon(repo, repository, monkeypatch):
    tip = repo.tip()
    monkeypatch.setenv("GIT_DIR", "/nowhere")

    assert repository.base_tip() == tip
