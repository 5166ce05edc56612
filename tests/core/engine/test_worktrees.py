import shutil
from pathlib import Path

import pytest

from tests.kit.repository import Repo
from timon_core import Conflict


def reviewing(stage):
    """Start a task, and hold it in review. Gives its id and worktree."""
    stage.cast("reviewer", "signal reviewing; await go; close verdict=approved")
    id = stage.add()
    stage.tick_until(lambda: stage.signalled("reviewing"))
    return id, Repo(Path(stage.timon.worktrees.info(id).path))


def test_clean_up_rescues_a_detached_commit_an_edit_and_an_untracked_file(stage, repo):
    _, worktree = reviewing(stage)
    worktree.git("checkout", "-q", "--detach")
    detached = worktree.commit({"detached.txt": "commit"})
    worktree.write({"staged.txt": "staged"})
    worktree.git("add", "staged.txt")
    worktree.write({"README.md": "edit", "new.txt": "untracked", "staged.txt": "edited again"})
    stage.signal("go")

    stage.run()

    assert not worktree.path.exists()
    (rescue,) = repo.refs("refs/timon/rescue")
    assert repo.holds(detached, rescue)
    saved = [f"{rescue}:README.md", f"{rescue}:new.txt", f"{rescue}~:staged.txt"]
    assert [repo.git("show", each) for each in saved] == ["edit", "untracked", "staged"]
    assert rescue in stage.events("worktree.rescued")[0].message


def test_clean_up_keeps_a_worktree_that_holds_a_repository_of_its_own(stage, repo):
    id, worktree = reviewing(stage)
    Repo.create(worktree.path / "vendor")
    stage.signal("go")

    stage.run()

    assert (worktree.path / "vendor/README.md").exists()
    assert "vendor" in stage.timon.worktrees.info(id).problem
    shutil.rmtree(worktree.path / "vendor")
    stage.timon.worktrees.dispose(id)
    assert repo.refs("refs") == ["refs/heads/main"]


@pytest.mark.parametrize("how", ["dispose", "delete the folder"])
def test_branch_survives_and_lands_when_its_worktree_goes_before_the_merge(stage, repo, how):
    stage.cast("coder", "signal coding; await go; echo work > work.txt")
    id = stage.add()
    stage.tick_until(lambda: stage.signalled("coding"))
    stage.timon.queue.pause()
    stage.signal("go")
    stage.tick_until(lambda: stage.steps(id))
    if how == "dispose":
        assert stage.timon.worktrees.dispose(id).path is None
    else:
        shutil.rmtree(stage.timon.worktrees.info(id).path)
    stage.timon.queue.resume()

    stage.run()

    assert repo.read("work.txt") == "work\n"
    assert len(repo.worktrees()) == 1


def test_dispose_refuses_a_running_task_and_uncommitted_changes(stage):
    id, worktree = reviewing(stage)
    with pytest.raises(Conflict, match="is running"):
        stage.timon.worktrees.dispose(id)

    stage.timon.queue.stop()
    worktree.write({"notes.txt": "mine"})
    with pytest.raises(Conflict, match=r"notes\.txt"):
        stage.timon.worktrees.dispose(id)
    assert worktree.read("notes.txt") == "mine"


def test_copied_files_come_before_set_up_and_enter_no_commit(stage, repo):
    repo.write({".env": "KEY=1", "conf/a.local": "not ignored"})
    needs = "test -s .env -a -s conf/a.local"
    stage.configure(copy=[".env", "conf/*.local"], setup=f"{needs}; mkdir -p build", check=needs)
    stage.cast("coder", "test -d build; : > .gitignore; git add -f .env; touch work")
    id = stage.add()

    stage.run()

    assert stage.task(id).checked
    assert repo.git("log", "--all", "--format=%H", "--", ".env", "conf") == ""


def test_copied_file_that_the_agent_commits_never_lands(stage, repo):
    repo.write({".env": "KEY=1"})
    stage.configure(copy=[".env"])
    stage.cast("coder", "git add -f .env; git commit -qm Leak || true")
    id = stage.add()

    stage.run()

    assert ".env is private" in stage.task(id).blocked_reason
    assert "review" not in stage.runs()


def test_failed_set_up_blocks_with_its_output_and_counts_no_failure(stage):
    stage.configure(setup="echo no network; exit 7")
    id = stage.add()

    stage.run()

    assert "no network" in stage.task(id).blocked_reason
    assert (stage.task(id).failures, stage.runs()) == (0, [])
    stage.configure(setup="true")
    stage.timon.tasks.update(id, status="PENDING")
    assert stage.run().landed


def test_branch_of_the_same_name_from_another_board_is_left_alone(stage, repo):
    repo.git("branch", "timon/1/work")
    id = stage.add()

    stage.run()

    assert "timon/1/work exists" in stage.task(id).blocked_reason
    assert stage.runs() == []


@pytest.fixture
def library(repo, tmp_path):
    """A submodule, pinned to a commit that its remote does not have."""
    remote = Repo.create(tmp_path / "library")
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(remote.path), "lib")
    library = Repo(repo.path / "lib")
    library.git("config", "user.name", "Test User")
    library.git("config", "user.email", "user@example.invalid")
    library.commit({"local.txt": "only here"})
    repo.git("commit", "-qam", "Add the library")
    return library


def test_submodule_pinned_to_a_local_commit_is_there_for_agent_and_check(stage, repo, library):
    stage.configure(check="test -e lib/local.txt")
    stage.cast("coder", "cp lib/local.txt copy.txt")
    stage.add()

    stage.run()

    assert repo.read("copy.txt") == "only here"
    assert len(repo.worktrees()) == 1
    assert library.git("status", "--porcelain") == ""


def test_submodule_commit_that_exists_nowhere_blocks_and_leaves_no_worktree(stage, repo, library):
    repo.git("update-index", "--cacheinfo", f"160000,{'1' * 40},lib")
    repo.git("commit", "-qm", "Pin to nothing")
    id = stage.add()

    stage.run()

    assert "lib" in stage.task(id).blocked_reason
    assert len(repo.worktrees()) == 1
    assert list((stage.home / "worktrees/acme").iterdir()) == []


NEST = "git init -q vendor; echo code > vendor/code.txt"
COMMIT_INSIDE = "git -C {0} add -A; git -C {0} -c user.name=A -c user.email=a@a commit -qm Inside"


@pytest.mark.parametrize(
    "then",
    [
        "true",
        COMMIT_INSIDE.format("vendor"),
        f"{COMMIT_INSIDE.format('vendor')}; git add -A; git commit -qm Link; rm -rf vendor/.git",
    ],
)
def test_repository_inside_the_worktree_is_repaired_so_that_its_files_land(stage, repo, then):
    mend = "rm -rf vendor/.git; git rm -q --cached --ignore-unmatch vendor"
    stage.cast("coder", f"if first round; then {NEST}; {then}; else {mend}; fi")
    id = stage.add()

    stage.run()

    assert "vendor is a git repository" in stage.steps(id)[0].description
    assert repo.git("show", "main:vendor/code.txt") == "code"


def test_code_self_agent_cannot_land_a_link_to_its_own_repository(stage, repo):
    link = f"{NEST}; {COMMIT_INSIDE.format('vendor')}; git add -A; git commit -qm Link"
    ask = 'land 2> "$STAGE/said" || call tasks.block "$TIMON_TASK_ID" reason=Refused'
    stage.cast("coder", f"{link}; {ask}")
    stage.add(pipeline="code-self")

    assert stage.run().landed == ()
    assert "vendor is a git repository" in (stage.folder / "said").read_text()


@pytest.mark.parametrize("then", ["true", COMMIT_INSIDE.format("lib")])
def test_work_inside_a_submodule_is_not_said_to_have_landed(stage, repo, library, then):
    before = repo.tip()
    stage.cast("coder", f"echo $TIMON_TASK_ID | tee outside.txt > lib/local.txt; {then}")
    id = stage.add()

    stage.run()

    assert "The submodule lib" in stage.task(id).blocked_reason
    assert repo.tip() == before


def test_submodule_may_be_added_or_moved_to_a_commit_that_others_have(stage, repo, library):
    add = f"git -c protocol.file.allow=always submodule -q add {repo.path.parent}/library second"
    stage.cast("coder", f"git -C lib checkout -q HEAD~; touch lib/built.o; {add}")
    stage.add()

    stage.run()

    assert stage.runs() == ["code", "review"]
    assert repo.tip("main:lib") == repo.tip("main:second") == library.tip("HEAD~")


def test_link_that_the_base_already_has_needs_no_repair(stage, repo):
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},old")
    repo.git("commit", "-qm", "Link by accident")
    stage.add()

    assert len(stage.run().landed) == 1
    assert stage.runs() == ["code", "review"]
