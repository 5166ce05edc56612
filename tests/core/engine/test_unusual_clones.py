"""Repositories with encrypted files, filters that keep state, or only part of their history."""

import subprocess

import pytest

from tests.kit.both_ways import assert_nothing_is_left, both_ways, paths_since
from tests.kit.repository import Repo

LINES = "".join(f"line {number}\n" for number in range(1, 10))


@pytest.fixture
def encrypted(repo):
    repo.git("crypt", "init")
    repo.commit({".gitattributes": "*.secret filter=git-crypt diff=git-crypt\n"})
    repo.commit({"a.secret": LINES})


def stored(repo, path):
    return subprocess.check_output(["git", "cat-file", "blob", f"main:{path}"], cwd=repo.path)


@pytest.mark.needs("git-crypt")
def test_conflict_markers_are_found_in_an_encrypted_file(stage, repo, encrypted):
    stage.cast("coder", "printf '<<<<<<< HEAD\\na\\n=======\\nb\\n>>>>>>> main\\n' > a.secret")
    id = stage.add()

    stage.run()

    assert "Conflict markers are left in a.secret" in stage.task(id).blocked_reason


@pytest.mark.needs("git-crypt")
@both_ways
def test_git_crypt_files_are_plain_in_checkouts_and_encrypted_in_commits(stage, repo, encrypted):
    stage.configure(check="grep -q 'line 1' a.secret")
    stage.cast("coder", 'cp a.secret "$TIMON_TASK_ID.secret"')
    ids = [stage.add(), stage.add()]

    stage.run()

    for id in ids:
        assert stage.task(id).checked
        assert repo.read(f"{id}.secret") == LINES
        assert stored(repo, f"{id}.secret").startswith(b"\0GITCRYPT")
    assert_nothing_is_left(stage)


@pytest.mark.needs("git-crypt")
def test_merger_gets_an_encrypted_file_merged_line_by_line(stage, repo, encrypted):
    stage.cast("coder", "signal coding; await go; sed -i 's/line 1/first/' a.secret")
    stage.cast("merger", "true")
    stage.add()
    stage.tick_until(lambda: stage.signalled("coding"))
    repo.commit({"a.secret": LINES.replace("line 9", "last")})
    stage.signal("go")

    stage.run()

    assert repo.read("a.secret") == LINES.replace("line 9", "last").replace("line 1", "first")
    assert stored(repo, "a.secret").startswith(b"\0GITCRYPT")


def test_filter_finds_its_state_in_the_git_directory(stage, repo):
    repo.write({".git/cipher-key": "n-za-m"})
    for way in ("clean", "smudge"):
        command = 'key=$(cat "$(git rev-parse --git-dir)/cipher-key") && tr a-z "$key"'
        repo.git("config", f"filter.cipher.{way}", command)
    repo.git("config", "filter.cipher.required", "true")
    repo.commit({".gitattributes": "*.secret filter=cipher\n", "a.secret": "abc\n"})
    stage.configure(check="grep -q abc a.secret")
    stage.cast("coder", "cp a.secret b.secret")
    stage.add()

    stage.run()

    assert (repo.read("b.secret"), stored(repo, "b.secret")) == ("abc\n", b"nop\n")


@pytest.mark.needs("git-lfs")
def test_plain_file_under_an_lfs_pattern_stays_as_it_is(stage, repo):
    repo.commit({"old.bin": "plain"})
    repo.git("lfs", "install", "--local")
    start = repo.commit({".gitattributes": "*.bin filter=lfs -text\n"})
    stage.cast("coder", "touch old.bin; echo new > new.bin")
    stage.add()

    stage.run()

    assert paths_since(repo, start) == {"new.bin"}
    assert stored(repo, "new.bin").startswith(b"version https://git-lfs")


class TestShallow:
    @pytest.fixture
    def upstream(self, tmp_path):
        upstream = Repo.create(tmp_path / "upstream")
        for name in "abc":
            upstream.commit({name: name})
        return upstream

    @pytest.fixture
    def repo(self, upstream, tmp_path):
        upstream.git("clone", "-q", "--depth=1", f"file://{upstream.path}", str(tmp_path / "repo"))
        repo = Repo(tmp_path / "repo")
        repo.git("config", "user.name", "Test User")
        repo.git("config", "user.email", "user@example.invalid")
        return repo

    def work(self, stage, upstream, script, meanwhile=lambda: None):
        stage.cast(
            "coder", f"touch work; git add .; git commit -qm W; signal up; await go; {script}"
        )
        id = stage.add()
        stage.tick_until(lambda: stage.signalled("up"))
        for name in "def":
            upstream.commit({name: name})
        meanwhile()
        stage.signal("go")
        stage.run()
        assert stage.task(id).delivery == "landed", stage.why(id)
        assert stage.repo.git("ls-tree", "--name-only", "main", "work") == "work"

    @pytest.mark.parametrize("flag", ["", "--depth=1", "--unshallow"])
    def test_fetch_after_the_user_has_pulled(self, stage, repo, upstream, flag):
        self.work(stage, upstream, f"git fetch -q {flag}", lambda: repo.git("pull", "-q"))

    def test_work_moved_onto_a_tip_that_was_fetched_alone(self, stage, upstream):
        self.work(stage, upstream, "git fetch -q --depth=1; git rebase --onto origin/main HEAD~")

    @pytest.mark.parametrize("script", ["true", "git fetch -q --depth=1"])
    def test_base_that_is_shared_with_the_remote(self, stage, repo, upstream, script):
        stage.configure(remote="origin")

        self.work(stage, upstream, script)

        assert repo.read("f") == "f"
