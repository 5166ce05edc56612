import subprocess

import pytest

from tests.kit.repository import Repo

BOTH_EDIT = 'echo "line $TIMON_TASK_ID" >> README.md'
KEEP_BOTH = "grep -v '^[<=>]\\{7\\}' README.md > kept; mv kept README.md"


def test_landing_without_a_check_is_labelled_so(stage):
    id = stage.add()

    stage.run()

    assert stage.task(id).checked is False
    assert "not checked" in stage.why(id).reason


def test_branches_that_pass_alone_and_fail_together_get_a_repair_on_the_merged_tree(stage, repo):
    stage.configure(check='test "$(ls task-* | wc -l)" -le 1 || { echo Too many; exit 3; }')
    repair = 'if grep -qx "Too many" "$PROMPT"; then ls task-* > "$STAGE/saw"; rm task-1.txt'
    stage.cast("coder", f'{repair}; else echo x > "task-$TIMON_TASK_ID.txt"; fi')
    stage.cast("reviewer", 'grep -q "task #1" "$PROMPT" || await landed; close verdict=approved')
    first, second = stage.add(), stage.add()
    stage.tick_until(lambda: stage.task(first).merged_sha)
    stage.signal("landed")

    stage.run()

    assert (stage.folder / "saw").read_text().split() == ["task-1.txt", "task-2.txt"]
    assert [step.type for step in stage.steps(second)] == ["review", "merge", "code", "review"]
    assert stage.task(second).checked
    assert not (repo.path / "task-1.txt").exists()


def test_check_that_never_passes_lands_nothing_and_leaves_no_merge_done(stage, repo):
    start = repo.tip()
    stage.configure(check="! ls task-*")
    id = stage.add()

    stage.run()

    assert repo.tip() == start
    assert stage.runs().count("code") == 3
    assert "exited with code 1" in stage.task(id).blocked_reason
    assert [step.status for step in stage.steps(id) if step.type == "merge"] == ["PENDING"]


def test_flaky_check_is_run_once_more_and_recorded(stage):
    stage.configure(check=f"! mkdir '{stage.folder}/flaked'")
    id = stage.add()

    stage.run()

    assert stage.task(id).checked
    assert len(stage.events("check.flaky")) == 1


def test_check_that_mends_files_does_not_pass_on_its_own_edits(stage):
    stage.configure(check="! ls task-* || grep -q ok task-* || { echo ok >> task-1.txt; exit 1; }")
    id = stage.add()

    stage.run()

    assert stage.task(id).merged_sha is None


def test_base_that_fails_by_itself_starts_no_agent_and_lands_once_mended(stage, repo):
    stage.configure(check="test -e mended")
    id = stage.add()

    (left,) = stage.run().left

    assert left.kind == "base_fails"
    assert stage.runs() == ["code", "review"]
    repo.commit({"mended": ""})
    stage.tick_until(lambda: stage.task(id).merged_sha)
    assert stage.runs() == ["code", "review"]


def test_task_that_mends_the_base_lands_past_the_one_that_waits(stage):
    stage.configure(check="test -e task-2.txt")
    first = stage.add()
    stage.add(start_at="2100-01-01T00:00Z")
    stage.run(max_wait=0)
    stage.timon.tasks.update(2, start_at=None)

    assert {task.id for task in stage.run().landed} == {first, 2}


def test_base_that_moves_during_the_check_is_checked_again(stage, repo):
    trees = stage.folder / "trees"
    pause = f"cd '{stage.folder}'; touch checking; until [ -e go ]; do sleep 0.02; done"
    stage.configure(check=f"git rev-parse HEAD^{{tree}} >> '{trees}'; {pause}")
    id = stage.add()
    stage.tick_until(lambda: stage.signalled("checking"))
    theirs = repo.commit({"theirs.txt": "x"})
    stage.signal("go")

    stage.run()

    assert repo.tip(f"{stage.task(id).merged_sha}^1") == theirs
    assert trees.read_text().split()[1:] == [repo.tip("main^{tree}")]


def test_check_output_larger_than_an_argument_reaches_the_repair(stage):
    stage.configure(check="! ls task-1.txt || { echo FIRST; seq 35000; echo LAST; exit 1; }")
    stage.cast("coder", "if first try; then touch task-1.txt; else mv task-1.txt good; fi")
    id = stage.add()

    stage.run()

    repair = next(step for step in stage.steps(id) if step.type == "code")
    assert "\n".join(["FIRST", *map(str, range(1, 35001)), "LAST"]) in stage.prompt(repair.id)


@pytest.mark.parametrize(
    "merger",
    ["true", "git add -A; git commit -qm Markers", "git merge --abort"],
    ids=["does nothing", "commits the markers", "aborts"],
)
def test_conflict_that_is_not_resolved_never_lands(stage, repo, merger):
    stage.cast("coder", BOTH_EDIT)
    stage.cast("merger", merger)
    stage.add(), stage.add()

    summary = stage.run()

    assert (len(summary.landed), len(summary.left)) == (1, 1)
    assert stage.runs().count("merge") == 4
    assert len(repo.read("README.md").splitlines()) == 2


def test_conflict_without_markers_picks_no_side(stage, repo):
    stage.cast("coder", 'printf "\\0$TIMON_TASK_ID" > logo.bin')
    stage.cast("merger", "true")
    stage.add(), stage.add()

    (left,) = stage.run().left

    assert "not resolved in logo.bin" in left.reason


def test_mergers_result_passes_the_same_gate(stage, repo):
    stage.configure(check="test ! -e broken")
    stage.cast("coder", f"if [ -e broken ]; then rm broken; else {BOTH_EDIT}; fi")
    stage.cast("merger", f"{KEEP_BOTH}; touch broken")
    stage.add(), stage.add()

    assert len(stage.run().landed) == 2

    assert len(stage.events("check.failed")) == 1
    assert not (repo.path / "broken").exists()
    assert len(repo.read("README.md").splitlines()) == 3


def test_trunk_with_no_remote_and_no_identity(stage, tmp_path):
    bare = Repo.create(tmp_path / "plain", branch="trunk", identity=False)
    stage.timon.projects.create("plain", cwd=str(bare.path), check="true")
    stage.cast("coder", f"{BOTH_EDIT}; git commit -qam Work", project="plain")
    stage.cast("reviewer", "close verdict=approved", project="plain")
    stage.cast("merger", KEEP_BOTH, project="plain")
    stage.add(project="plain"), stage.add(project="plain")

    landed = stage.run().landed

    assert [bare.holds(task.merged_sha, "trunk") for task in landed] == [True, True]
    assert bare.refs("refs") == ["refs/heads/trunk"]


def test_project_in_a_subfolder_works_and_checks_there(stage, repo):
    repo.commit({"services/api/main.py": ""})
    stage.timon.projects.create("api", cwd=str(repo.path / "services/api"), check="test -e new.py")
    stage.cast("coder", "test -e main.py; touch new.py", project="api")
    stage.cast("reviewer", "close verdict=approved", project="api")
    stage.add(project="api")

    stage.run()

    assert (repo.path / "services/api/new.py").exists()


@pytest.mark.needs("ssh-keygen")
def test_timons_commits_are_signed_when_the_repository_signs(stage, repo, tmp_path):
    key = tmp_path / "key"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    repo.git("config", "gpg.format", "ssh")
    repo.git("config", "user.signingKey", str(key))
    repo.git("config", "commit.gpgSign", "true")
    stage.add()

    stage.run()

    for commit in ("main", "main^2"):
        assert "BEGIN SSH SIGNATURE" in repo.git("cat-file", "commit", commit)


def test_commit_that_the_user_dropped_does_not_come_back_through_the_branch(stage, repo):
    dropped = repo.commit({"secret.txt": "oops"})
    rebase = "$(grep -o 'git rebase --onto main [0-9a-f]*' \"$PROMPT\")"
    stage.cast("coder", f"if first try; then touch work; else {rebase}; fi")
    stage.cast("reviewer", "signal reviewing; await go; close verdict=approved")
    id = stage.add()
    stage.tick_until(lambda: stage.signalled("reviewing"))
    repo.git("reset", "-q", "--hard", "HEAD~")
    stage.signal("go")

    stage.run()

    assert repo.holds(stage.task(id).merged_sha)
    assert not repo.holds(dropped)


@pytest.mark.parametrize("cure", ["restart", "mark-merged"])
def test_resolution_that_drops_all_of_the_work_is_not_called_landed(stage, repo, cure):
    stage.cast("coder", BOTH_EDIT)
    both = "printf 'line 1\\nline 2\\n' > README.md"
    stage.cast("merger", f"if first try; then git checkout main -- README.md; else {both}; fi")
    stage.add(), stage.add()

    (left,) = stage.run().left

    assert "dropping all of this work" in left.reason
    assert stage.task(left.task_id).merged_sha is None
    if cure == "restart":
        stage.timon.tasks.update(stage.steps(left.task_id)[-1].id, status="PENDING")
    else:
        stage.timon.tasks.mark_merged(left.task_id, sha=repo.tip())
    assert stage.run().left == ()
    assert stage.task(left.task_id).merged_sha == repo.tip()
    assert (repo.read("README.md") == "line 1\nline 2\n") == (cure == "restart")
