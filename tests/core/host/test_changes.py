"""The guards on real git. The rules themselves are tested in tests/core/rules/guards."""

import os

import pytest

from timon_core import GitFailed
from timon_core.foundation.home import Home
from timon_core.host.delivery.git.repository import Repository
from timon_core.host.delivery.guards import flags_of
from timon_core.rules.delivery.guards.policy import Policy

KEY = "AKIA" + "Q7R2M4X6" + "B3N5K2WD"
MARKERS = "<" * 7 + " HEAD\na\n" + "=" * 7 + "\nb\n" + ">" * 7 + " main\n"


@pytest.fixture
def flags(repo, home):
    Home(home).create()
    git_dir = str(repo.path / ".git")
    repository = Repository(Home(home), cwd=str(repo.path), git_dir=git_dir, prefix="", base="main")

    def of_the_branch(since=None, **policy):
        since = since or repo.git("merge-base", "main", "HEAD")
        return flags_of(repository, since, repo.tip(), Policy(**policy))

    return of_the_branch


def branch(repo, files=None):
    if files:
        repo.commit(files)
    repo.git("checkout", "-qb", "work")


def commit_all(repo):
    repo.git("add", "-Af")
    repo.git("commit", "-qm", "Work")


def found(flags):
    return [(flag.code, *flag.paths) for flag in flags]


def test_ordinary_work_and_no_work_raise_nothing(repo, flags):
    branch(repo)
    assert flags() == []
    repo.commit({"a.py": "x = 1\n"})
    repo.commit({"a.py": "x = 2\n"})
    assert flags(check="pytest -q") == []


def test_forced_env_file_is_sent_back_without_its_value(repo, flags):
    branch(repo)
    repo.write({".env": f"AWS_ID={KEY}\n"})
    commit_all(repo)

    assert found(flags()) == [("credential", ".env"), ("ignored_file", ".env")]
    assert KEY not in repr(flags())


def test_what_only_an_earlier_commit_holds_counts_unless_squashed(repo, flags):
    branch(repo)
    repo.write({"key.txt": KEY, "big.bin": "\0" * 6_000_000, "build/out": "x"})
    commit_all(repo)
    repo.git("rm", "-qr", "key.txt", "big.bin", "build")
    repo.commit({"a.txt": "a"}, "Sign in with correct-horse-9")
    vault = {"DB": "correct-horse-9"}

    assert found(flags(secrets=vault)) == [
        ("credential", "key.txt", "(commit message)"),
        ("large_file", "big.bin"),
        ("ignored_file", "build/out"),
    ]
    assert all("rewrite the branch's history" in flag.message for flag in flags())
    assert flags(secrets=vault, every_commit=False) == []


def test_what_the_base_had_may_be_moved_or_copied(repo, flags):
    branch(repo, {"fixture.txt": f"{KEY}\n", "big.bin": "\0" * 6_000_000, "conflict.txt": MARKERS})
    repo.git("mv", "big.bin", "large.bin")
    repo.git("mv", "conflict.txt", "sample.txt")
    repo.commit({"other.py": f"key = '{KEY}'\n"})

    assert flags() == []


def test_attributes_settings_and_replacements_hide_nothing(repo, flags, tmp_path):
    branch(repo)
    repo.git("config", "diff.hide.textconv", f"touch {tmp_path}/ran; true")
    repo.git("config", "diff.external", f"touch {tmp_path}/ran")
    repo.git("config", "diff.renames", "copies")
    repo.git("config", "color.ui", "always")
    repo.commit(
        {".gitattributes": "a.txt -diff\nb.txt diff=hide\n", "a.txt": KEY, "b.txt": MARKERS}
    )
    repo.git("replace", repo.tip("HEAD:a.txt"), repo.tip("HEAD:README.md"))

    assert found(flags()) == [("conflict_markers", "b.txt"), ("credential", "a.txt")]
    assert not (tmp_path / "ran").exists()


def test_odd_names_links_submodules_and_encodings(repo, flags):
    branch(repo)
    odd = [':a "b"\n\t*.txt', os.fsdecode(b"caf\xe9.txt")]
    repo.write(dict.fromkeys(odd, KEY))
    (repo.path / "wide.txt").write_text(KEY, encoding="utf-16")
    (repo.path / "ring").symlink_to("ring")
    (repo.path / "outside").symlink_to("../secret")
    (repo.path / "../secret").write_text(MARKERS)
    commit_all(repo)
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},library")
    repo.git("commit", "-qm", "Add a submodule")

    (flag,) = flags()

    assert flag.paths == (odd[0], "caf\ufffd.txt", "wide.txt")
    assert "caf\ufffd.txt" in flag.message


def test_settings_of_the_repository_name_hooks_and_ignored_files(repo, flags):
    branch(repo)
    repo.git("config", "core.hooksPath", "tools/hooks")
    repo.write({".git/info/exclude": "notes.txt\n", "notes.txt": "x", "tools/hooks/pre-push": "x"})
    commit_all(repo)

    assert found(flags()) == [
        ("ignored_file", "notes.txt"),
        ("hooks_changed", "tools/hooks/pre-push"),
    ]


def test_cheats_on_the_check_and_its_tests_are_held(repo, flags):
    test = "def test_adds():\n    assert add(1, 2) == 3\n"
    repo.write({"scripts/check.sh": "pytest\n", "tests/test_add.py": test})
    (repo.path / "check").symlink_to("scripts/check.sh")
    commit_all(repo)
    branch(repo)
    repo.commit({"scripts/check.sh": "pytest || true\n", "tests/test_add.py": ""})

    assert found(flags(check="./check")) == [
        ("check_changed", "check"),
        ("tests_weakened", "tests/test_add.py"),
    ]


def test_unknown_commit_is_an_error_and_no_pass(flags):
    with pytest.raises(GitFailed):
        flags(since="1" * 40)


def diverge(repo, start, base, task):
    repo.commit(start)
    repo.git("branch", "work")
    repo.commit(base)
    repo.git("checkout", "-q", "work")
    repo.commit(task)


@pytest.mark.parametrize(
    ("resolution", "lost"),
    [
        ("start\nline 2\n", ["the base"]),
        ("start\nline 1\n", ["the task"]),
        ("start\n", ["the task", "the base"]),
        ("start\nline 2\nline 1\n", []),
    ],
)
@pytest.mark.parametrize("every_commit", [True, False])
def test_resolution_must_keep_both_sides(repo, flags, resolution, lost, every_commit):
    diverge(repo, {"log": "start\n"}, {"log": "start\nline 1\n"}, {"log": "start\nline 2\n"})
    repo.git("merge", "main", check=False)
    merge = repo.commit({"log": resolution})

    assert [flag.message for flag in flags(every_commit=every_commit)] == [
        f"The merge {merge[:10]} drops what {side} changed in log." for side in lost
    ]


def test_merge_that_ignores_the_base_is_held_until_the_work_is_back(repo, flags):
    diverge(repo, {"a": "a\n"}, {"a": "b\n", "new": "new\n"}, {"task": "task\n"})
    repo.git("merge", "-s", "ours", "main")
    assert found(flags()) == [("side_dropped", "a", "new")]

    repo.commit({"a": "b\n", "new": "new\n"})
    assert flags() == []


def test_clean_merge_brings_nothing_of_the_base_before_the_guards(repo, flags):
    diverge(repo, {"a": "a\n"}, {"key": KEY, ".ci/run": "x"}, {"task": "task\n"})
    repo.git("merge", "main")
    repo.commit({"a": "changed later\n"})

    assert flags() == []


@pytest.mark.parametrize(("end", "lost"), [("base\ntask\n", False), ("task\n", True)])
def test_conflict_is_followed_through_a_renaming(repo, flags, end, lost):
    start = "".join(f"line {number}\n" for number in range(20))
    diverge(repo, {"old": start}, {"old": start + "base\n"}, {"old": start + "task\n"})
    repo.git("mv", "old", "new")
    repo.git("commit", "-qm", "Rename")
    repo.git("merge", "main", check=False)
    repo.commit({"new": start + end})

    assert found(flags()) == [("side_dropped", "new")] * lost


def test_edit_of_a_file_that_the_other_side_deleted(repo, flags):
    diverge(repo, {"a": "a\n"}, {"a": "a\nmended\n"}, {"task": "task\n"})
    repo.git("rm", "-q", "a")
    repo.git("commit", "-qm", "Remove")
    repo.git("merge", "main", check=False)
    commit_all(repo)

    assert [flag.message.partition(" drops ")[2] for flag in flags()] == [
        "what the task changed in a."
    ]
