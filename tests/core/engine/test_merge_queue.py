"""Batches, splits, a red base and hangs, on real repositories. The rules have their own tests."""

import shutil

import pytest

REMOVE_OR_ADD = "if [ -e bug ]; then mv bug fixed; else echo x > task-$TIMON_TASK_ID.txt; fi"
PAUSE = "touch '{0}/checking'; until [ -e '{0}/go' ]; do sleep 0.02; done"


def on_base(repo):
    return repo.git("rev-list", "--first-parent", "--reverse", "main").split()[1:]


def test_waiting_tasks_share_one_check_and_each_keeps_its_commit_and_revert(stage, repo):
    checked = stage.count_checks()
    ids = stage.queue_up(3)

    stage.run()

    assert checked() == [repo.tip("main:")]
    assert on_base(repo) == [stage.task(id).merged_sha for id in ids]
    assert all(stage.task(id).checked for id in ids)
    assert repo.refs("refs/timon") == []
    stage.timon.tasks.revert(ids[1])
    stage.run()
    assert sorted(path.name for path in repo.path.glob("task-*")) == ["task-1.txt", "task-3.txt"]


def test_batch_that_fails_is_split_and_only_the_culprit_is_repaired(stage, repo):
    checked = stage.count_checks("! ls bug")
    stage.cast("coder", f"if [ $TIMON_TASK_ID = 3 ]; then touch bug; else {REMOVE_OR_ADD}; fi")
    ids = stage.queue_up(4)

    stage.run()

    assert [stage.rounds(id) for id in ids] == [1, 1, 2, 1]
    assert all(stage.task(id).checked for id in ids)
    assert len(stage.events("batch.failed")) == 1
    moves = repo.git("reflog", "--format=%T", "main").split()[:-1]
    assert set(moves) <= set(checked())
    assert "bug" not in repo.git("log", "--first-parent", "--format=", "--name-only", "main")


def test_why_reads_the_queues_plan_and_a_candidate_outlives_garbage_collection(stage, repo):
    stage.configure(check=PAUSE.format(stage.folder))
    first, second = stage.queue_up(2)
    stage.tick_until(lambda: stage.signalled("checking"))
    late = stage.add()
    stage.tick_until(lambda: "merge queue" in stage.why(late).reason)

    assert f"checking it together with #{second}" in stage.why(first).reason
    assert f"which is checking #{first}" in stage.why(late).reason
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    stage.signal("go")
    assert len(stage.run().landed) == 3


@pytest.mark.parametrize("stopped", [0, 1])
def test_task_that_is_stopped_during_its_batchs_check_does_not_land(stage, repo, stopped):
    stage.configure(check=PAUSE.format(stage.folder))
    ids = stage.queue_up(2)
    stage.tick_until(lambda: stage.signalled("checking"))

    stage.timon.tasks.block(stage.steps(ids[stopped])[-1].id, reason="Not this one.")
    stage.signal("go")
    stage.run()

    assert [path.name for path in repo.path.glob("task-*")] == [f"task-{ids[1 - stopped]}.txt"]


@pytest.mark.parametrize("returned", [0, 1])
def test_task_can_be_sent_back_during_its_batchs_check(stage, repo, returned):
    stage.configure(check=PAUSE.format(stage.folder))
    id = stage.queue_up(2)[returned]
    stage.tick_until(lambda: stage.signalled("checking"))
    stage.cast("coder", f"git mv task-{id}.txt better")

    stage.timon.rounds.send_back(id, comment="Name it better.")
    stage.signal("go")

    assert len(stage.run().landed) == 2
    on_line = repo.git("log", "--first-parent", "--format=", "--name-only", "main").split()
    assert ("better" in on_line, f"task-{id}.txt" in on_line) == (True, False)


def test_member_of_a_group_is_not_taken_for_merged_by_hand_while_the_base_moves(
    stage, tmp_path, monkeypatch
):
    late = f'case "$*" in *--ff-only*) {PAUSE.format(stage.folder)};; esac'
    (git := tmp_path / "bin/git").parent.mkdir()
    git.write_text(f'#!/bin/sh\n{shutil.which("git")} "$@" || exit\n{late}\n')
    git.chmod(0o755)
    monkeypatch.setenv("PATH", str(git.parent), prepend=":")
    stage.configure(check="true")
    member = stage.add(pipeline="code-group")
    stage.add(type="merge", depends_on=[member])
    stage.tick_until(lambda: stage.signalled("checking"))

    stage.timon.engine.tick()
    stage.signal("go")
    stage.run()

    assert stage.task(member).checked


def test_result_of_another_check_is_not_used(stage):
    stage.configure(check=PAUSE.format(stage.folder))
    id = stage.add()
    stage.tick_until(lambda: stage.signalled("checking"))

    stage.configure(check="! ls task-*")
    stage.signal("go")
    stage.run()

    assert stage.task(id).merged_sha is None


def test_tree_that_has_passed_is_not_checked_again(stage, repo):
    checked = stage.count_checks()
    repo.write({"task-1.txt": "mine"})
    id = stage.add()
    assert stage.run().left[0].kind == "files_in_the_way"

    (repo.path / "task-1.txt").unlink()
    repo.git("commit", "-q", "--allow-empty", "-m", "Nothing")
    stage.run()

    assert (stage.task(id).checked, len(checked())) == (True, 1)


def test_red_base_is_told_once_with_its_output_and_the_mend_lands(stage, repo):
    checked = stage.count_checks("test -e mended || { echo 'No such' table; exit 1; }")
    ids = stage.queue_up(3)

    assert {why.kind for why in stage.run().left} == {"base_fails"}
    assert len(checked()) <= len(ids) + 4
    repo.commit({"other.txt": ""})
    stage.run()

    (told,) = stage.events("base.failing")
    assert "No such table" in told.message
    assert stage.runs().count("code") == 3
    stage.cast("coder", "touch mended")
    stage.add()
    assert len(stage.run().landed) == 4


def test_report_shows_the_record_of_flakes(stage):
    stage.configure(check=f"! mkdir '{stage.folder}/flaked'")
    stage.add()

    stage.run()

    (record,) = stage.timon.queue.report().checks
    assert (record.project, record.flakes, record.tries > 3) == ("acme", 1, True)


def test_task_that_hangs_the_check_costs_two_time_outs(stage):
    stage.timon.config.set("check_timeout_ms", 1000)
    stage.configure(check=f"! ls task-* || {{ echo >> '{stage.folder}/hangs'; sleep 600; }}")
    stage.cast("coder", 'echo "$TIMON_TASK_ID" > task-1.txt')
    id = stage.add()

    stage.run()

    assert len((stage.folder / "hangs").read_text()) == 2
    assert "It was stopped after 1 second" in stage.task(id).blocked_reason
