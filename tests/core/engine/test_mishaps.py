"""The user moves, deletes or rewrites something that work under way relies on."""

import re
import shutil
import subprocess

import pytest

from tests.kit.repository import Repo
from timon_core import Conflict

COMMIT = "touch committed; git add committed; git commit -qm Work"
PAUSE = "signal up; await go"


def follow(text, cwd=None):
    """Run the last command that `text` names, as printed."""
    command = re.findall("`(timon .*?)`", text)[-1]
    subprocess.run(command, shell=True, check=True, cwd=cwd, stdout=subprocess.DEVNULL)


def start(stage, **fields):
    id = stage.add(**fields)
    stage.tick_until(lambda: stage.signalled("up"))
    return id


@pytest.mark.parametrize("cure", ["put back", "follow"])
def test_moved_repository_holds_its_work_until_it_is_found(stage, repo, tmp_path, cure):
    stage.configure(check="test -e README.md")
    stage.add()
    stage.run()  # The gate's checkout now exists too.
    stage.cast("coder", f'if first try; then {COMMIT}; {PAUSE}; fi; touch "left-$TIMON_TASK_ID"')
    under_way = start(stage)
    moved = Repo(repo.path.rename(tmp_path / "new place"))
    unstarted = stage.add()
    stage.signal("go")

    left = stage.run().left

    assert {why.task_id: why.kind for why in left} == dict.fromkeys(
        (under_way, unstarted), "folder_gone"
    )
    assert str(repo.path) in left[0].reason
    if cure == "follow":
        follow(left[0].hint.replace("DIR", "."), cwd=moved.path)
    else:
        moved = Repo(moved.path.rename(repo.path))

    assert not stage.run().left
    files = {"committed", f"left-{under_way}", f"left-{unstarted}"}
    assert files <= set(moved.git("ls-files").split())
    assert stage.runs().count("code") == 3
    assert len(moved.worktrees()) == 1


def test_submodule_in_a_worktree_follows_the_moved_repository(stage, repo, tmp_path):
    library = Repo.create(tmp_path / "library")
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path, "lib")
    repo.git("commit", "-qm", "Add the library")
    stage.cast("coder", f"{PAUSE}; git -C lib log -1 --format=%s > seen")
    id = start(stage)
    (tmp_path / "deeper").mkdir()
    moved = Repo(repo.path.rename(tmp_path / "deeper/repo"))

    stage.configure(cwd=moved.path)
    stage.signal("go")
    stage.run()

    assert (moved.read("seen"), stage.task(id).failures) == ("Start\n", 0)


def test_project_follows_only_the_repository_that_has_its_work(stage, repo, tmp_path):
    repo.commit({"docs/page": ""})
    stage.cast("coder", PAUSE)
    id = start(stage)
    repo.git("clone", "-q", ".", tmp_path / "clone")
    moved = repo.path.rename(tmp_path / "moved")

    with pytest.raises(Conflict, match=f"lacks the work on timon/{id}/work"):
        stage.configure(cwd=tmp_path / "clone")
    with pytest.raises(Conflict, match="is not the top of a repository"):
        stage.configure(cwd=moved / "docs")


def test_moved_repository_takes_no_slot_from_other_projects(stage, repo, tmp_path):
    stage.timon.config.set("max_running", 1)
    stage.cast("coder", PAUSE)
    start(stage)
    repo.path.rename(tmp_path / "moved")
    stage.signal("go")
    stage.timon.projects.create("other", cwd=Repo.create(tmp_path / "other").path)
    stage.cast("worker", "true", project="other")
    id = stage.add(project="other", type="chore")

    stage.run()

    assert stage.task(id).status == "DONE"


def test_worktree_deleted_under_its_agent_is_made_again_with_its_commits(stage, repo):
    stage.cast("coder", f"if first try; then {COMMIT}; {PAUSE}; fi; touch later")
    id = start(stage)
    shutil.rmtree(stage.home / f"worktrees/acme/{id}")
    stage.signal("go")

    assert not stage.run().left

    assert {"committed", "later"} <= set(repo.git("ls-files").split())
    assert len(repo.worktrees()) == 1


def test_commit_on_no_branch_outlives_its_deleted_worktree(stage, repo):
    stage.cast("coder", f"git switch -q --detach; {COMMIT}; {PAUSE}")
    id = start(stage)
    shutil.rmtree(stage.home / f"worktrees/acme/{id}")
    stage.signal("go")

    stage.run()

    (ref,) = repo.refs("refs/timon/rescue")
    assert repo.git("log", "-1", "--format=%s", ref) == "Work"
    assert [event.data["ref"] for event in stage.events("worktree.rescued")] == [ref]


def test_gate_is_made_again_after_a_stale_lock_or_its_deletion(stage):
    stage.configure(check="test -e README.md")
    gate = stage.home / "gates/acme"
    for damage in (lambda: None, (gate / ".git/index.lock").touch, lambda: shutil.rmtree(gate)):
        damage()
        id = stage.add()

        stage.run()

        assert stage.task(id).checked


def test_base_rewritten_during_the_check_is_not_brought_back(stage, repo):
    wait = "touch up; until [ -e go ]; do sleep 0.02; done"
    stage.configure(
        check=f"git rev-parse HEAD: >> '{stage.folder}/trees'; cd '{stage.folder}'; {wait}"
    )
    stage.cast("reviewer", "signal reviewing; await approve; close verdict=approved")
    id = stage.add()
    stage.tick_until(lambda: stage.signalled("reviewing"))
    dropped = repo.commit({"secret": "oops"})
    stage.signal("approve")
    stage.tick_until(lambda: stage.signalled("up"))
    repo.git("reset", "-q", "--hard", "HEAD~")
    repo.commit({"harmless": ""})
    stage.signal("go")

    stage.run()

    assert stage.task(id).merged_sha == repo.tip()
    assert not repo.holds(dropped)
    assert (stage.folder / "trees").read_text().split()[-1] == repo.tip("HEAD:")


def test_dependent_does_not_start_on_a_base_that_has_lost_its_dependency(stage, repo):
    first = stage.add()
    stage.run()
    landed = repo.tip()
    repo.git("reset", "-q", "--hard", "HEAD~")
    second = stage.add(depends_on=[first])

    stage.run()

    assert f"#{first}: It landed, and main no longer holds it" in stage.why(second).reason
    assert stage.runs() == ["code", "review"]
    repo.git("merge", "-q", landed)
    stage.run()
    assert repo.holds(stage.task(second).merged_sha)
