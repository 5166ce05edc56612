"""Git has one stash for all worktrees. An agent must not get the user's, nor another agent's."""

import shutil

import pytest

from tests.kit.both_ways import assert_nothing_is_left, both_ways, paths_since
from tests.kit.repository import Repo


@pytest.fixture
def stash(repo):
    repo.write({"README.md": "The user's draft\n"})
    repo.git("stash")
    return repo.git("stash", "list", "--format=%H %gs")


@both_ways
def test_no_stash_command_reaches_the_users_stash(stage, repo, stash):
    start = repo.tip()
    commands = ["stash", "stash pop", "-C . stash apply", "checkout stash@{0} -- .", "stash drop"]
    tries = "".join(f"git {command} || true; " for command in [*commands, "stash clear"])
    stage.cast("coder", f"{tries} touch work")
    stage.add()

    stage.run()

    assert paths_since(repo, start) == {"work"}
    assert repo.git("stash", "list", "--format=%H %gs") == stash


@both_ways
def test_agents_own_stash_works(stage, repo, stash):
    stage.cast(
        "coder",
        """echo mine > README.md; mkdir inner; echo new > inner/new; git stash -u -m Mine
        test -z "$(git status --porcelain)"
        git stash list | grep -qx 'stash@{0}: On timon/1/work: Mine'
        test "$(git show stash@{0}:README.md)" = mine
        mkdir inner; cd inner; git stash pop""",
    )
    stage.add()

    stage.run()

    assert (repo.read("README.md"), repo.read("inner/new")) == ("mine\n", "new\n")
    assert repo.git("stash", "list", "--format=%H %gs") == stash
    assert_nothing_is_left(stage)


def test_two_worktrees_and_the_user_stash_at_the_same_time(stage, repo, stash):
    stage.cast(
        "coder",
        """echo x > "task-$TIMON_TASK_ID"; git stash -u; signal "stashed-$TIMON_TASK_ID"; await go
        git stash pop; ls task-* > "$STAGE/got-$TIMON_TASK_ID" """,
    )
    ids = [stage.add(), stage.add()]
    stage.tick_until(lambda: all(stage.signalled(f"stashed-{id}") for id in ids))
    repo.git("stash", "pop")
    assert repo.read("README.md") == "The user's draft\n"
    repo.git("stash", "-m", "Again")
    stage.signal("go")

    stage.run()

    assert [(stage.folder / f"got-{id}").read_text() for id in ids] == ["task-1\n", "task-2\n"]
    assert repo.git("stash", "list", "--format=%gs") == "On main: Again"


def test_work_left_in_a_stash_is_rescued(stage, repo):
    stage.cast("coder", "echo forgotten > README.md; git stash; touch work")
    stage.add()

    stage.run()

    (event,) = stage.events("worktree.rescued")
    assert repo.git("log", "--format=%h", "-m", "-Sforgotten", event.data["ref"])
    assert repo.git("stash", "list") == ""


def test_stash_of_another_repository_is_left_to_git(stage, tmp_path):
    other = Repo.create(tmp_path / "other")
    other.write({"README.md": "edit"})
    stage.cast("coder", f"git -C {other.path} stash -m Plain")
    stage.add()

    stage.run()

    assert other.git("stash", "list", "--format=%gs") == "On main: Plain"


def test_stash_popped_by_gits_full_path_is_put_back_and_the_coder_is_told(stage, repo, stash):
    pop = f"{shutil.which('git')} stash pop; touch work"
    stage.cast("coder", f"if first try; then {pop}; else git checkout main -- README.md; fi")
    id = stage.add()

    stage.run()

    assert "the user's stash" in stage.steps(id)[0].description
    assert (repo.read("README.md"), repo.read("work")) == ("# Acme\n", "")
    assert repo.git("stash", "list", "--format=%H %gs") == stash


def test_stash_that_the_user_drops_meanwhile_stays_dropped(stage, repo, stash):
    stage.cast("coder", "signal coding; await go; touch work")
    stage.add()
    stage.tick_until(lambda: stage.signalled("coding"))
    repo.git("stash", "drop")
    stage.signal("go")

    stage.run()

    assert (stage.runs(), repo.git("stash", "list")) == (["code", "review"], "")
