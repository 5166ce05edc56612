"""A checkout's state arrives whole in another repository."""

import pytest

from tests.kit.repository import Repo
from timon_core import TimonError
from timon_core.foundation.home import Home
from timon_core.host.delivery.git.repository import Repository
from timon_core.host.delivery.worktrees import snapshots
from timon_core.host.delivery.worktrees.worktree import WorkFolder


def work_in(repo):
    place = {"cwd": str(repo.path), "git_dir": str(repo.path / ".git"), "prefix": ""}
    return WorkFolder(Repository(Home(), base="main", **place), repo.path, "work", ["key"])


@pytest.fixture
def other(repo, tmp_path):
    repo.git("checkout", "-qb", "work")
    return Repo.create(tmp_path / "other")


def send(source, target):
    snapshot, bundle = snapshots.pack(work_in(source)), source.path.parent / "bundle"
    snapshots.write_bundle(work_in(source).git, bundle, [snapshot], known=None)
    snapshots.read_bundle(work_in(target).git, bundle, snapshot)
    snapshots.unpack(work_in(target), snapshot)
    assert snapshots.pack(work_in(target)) == snapshot


def test_commits_edits_and_deletions_arrive_and_copied_files_do_not(repo, other):
    tip = repo.commit({"gone": "x", "é *.txt": "old"})
    repo.write({"é *.txt": "new", "deep/new.sh": "true", "key": "ours", "build/out": "ignored"})
    (repo.path / "deep/new.sh").chmod(0o755)
    (repo.path / "gone").unlink()
    other.write({"stale": "x", "key": "theirs"})
    before = repo.git("status", "--porcelain")

    send(repo, other)

    assert other.tip("work") == tip
    names = {path.name for path in other.path.iterdir()}
    assert names == {".git", ".gitignore", "README.md", "deep", "key", "é *.txt"}
    assert (other.read("é *.txt"), other.read("key")) == ("new", "theirs")
    assert repo.git("status", "--porcelain") == before
    assert repo.refs("refs/timon") == other.refs("refs/timon") == []


def test_merge_in_progress_arrives_with_what_has_been_decided(repo, other):
    repo.commit({"open": "0", "decided": "0", "deleted": "0"})
    repo.git("checkout", "-qb", "side")
    side = repo.commit({"open": "1", "decided": "1", "deleted": "1"})
    repo.git("checkout", "-q", "work")
    repo.git("rm", "-q", "deleted")
    repo.commit({"open": "2", "decided": "2"})
    repo.git("merge", "side", check=False)
    repo.write({"decided": "3"})
    repo.git("add", "decided")
    repo.git("rm", "-q", "deleted")

    send(repo, other)

    assert other.tip("MERGE_HEAD") == side
    assert work_in(other).unresolved() == ["open"]
    assert (other.read("decided"), (other.path / "deleted").exists()) == ("3", False)


def test_bundle_moves_no_ref_and_must_hold_a_snapshot(repo, other, tmp_path):
    before, tip = other.tip("main"), repo.commit({"a": "1"})
    repo.git("branch", "-f", "main")
    repo.git("bundle", "create", str(tmp_path / "bundle"), "--all")

    with pytest.raises(TimonError, match="no checkout that a worker packed"):
        snapshots.read_bundle(work_in(other).git, tmp_path / "bundle", tip)

    assert (other.tip("main"), other.refs("refs")) == (before, ["refs/heads/main"])
