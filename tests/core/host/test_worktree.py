"""A half merge may be dropped only while nobody has worked on it."""

import pytest

from timon_core.foundation.home import Home
from timon_core.host.delivery.git.repository import Repository
from timon_core.host.delivery.worktrees.worktree import WorkFolder


@pytest.fixture
def work(repo):
    """The branch `work`, with `main` half merged into it and one conflict."""
    repo.git("checkout", "-qb", "work")
    repo.commit({"both.txt": "ours\n"})
    repo.git("checkout", "-q", "main")
    repo.commit({"both.txt": "theirs\n", "clean.txt": "theirs\n"})
    repo.git("checkout", "-q", "work")
    place = {"cwd": str(repo.path), "git_dir": str(repo.path / ".git"), "prefix": ""}
    work = WorkFolder(Repository(Home(), base="main", **place), repo.path, "work", [])
    assert work.merge_in(repo.tip("main"), "main", conclude=False) == ["both.txt"]
    return work


def test_merge_as_git_left_it_is_nobodys_work(repo, work):
    assert work.is_only_merging(repo.tip("work"), repo.tip("main"))


@pytest.mark.parametrize("name", ["both.txt", "clean.txt"])
def test_edit_is_work_even_when_only_the_index_has_it(repo, work, name):
    before = repo.read(name)
    repo.write({name: "mine\n"})
    assert not work.is_only_merging(repo.tip("work"), repo.tip("main"))

    repo.git("add", name)
    repo.write({name: before})

    assert not work.is_only_merging(repo.tip("work"), repo.tip("main"))
