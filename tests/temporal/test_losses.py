"""Workers die, fall silent, leave and are told to stop."""

import signal
from collections import Counter

import pytest

from tests.kit.clock import wait_for
from tests.kit.processes import is_gone
from tests.kit.server import timon_serve

# Says which worker has the task, and as which process.
SHOW = (
    'echo "$TIMON_TASK_ID $$" > "$STAGE/new-$WORKER"; mv "$STAGE/new-$WORKER" "$STAGE/at-$WORKER"'
)

# These look for an agent by its process id, which a confined one does not know.
pytestmark = pytest.mark.parametrize("confined", [False], ids=["free"], indirect=True)


def caught(stage, worker):
    wait_for(lambda: stage.signalled(f"at-{worker.name}"), 120)
    return map(int, (stage.folder / f"at-{worker.name}").read_text().split())


def test_twenty_tasks_land_once_though_one_worker_is_killed_and_one_cut_off(stage, farm, cast):
    repo = stage.repo
    stage.timon.config.set("worker_timeout_ms", 8000)
    cast(
        "coder",
        f"""
        id=$TIMON_TASK_ID
        if first "caught-$WORKER"; then
            echo "$WORKER" >> "begun-$id"; git add .; git commit -qm "Begin $id"
            {SHOW}; await "free-$WORKER"
            echo late > "late-$id"; git add .; git commit -qm "Late $id"
            close 2> "$STAGE/refusal" || signal refused
            exit
        fi
        echo "$id" > "task-$id"
        """,
    )
    doomed, absent = farm.hire("doomed", "absent", slots=3)
    ids = [stage.add(f"Task {number}") for number in range(20)]

    (first, first_pid), (second, _) = caught(stage, doomed), caught(stage, absent)
    for id in first, second:
        wait_for(lambda id=id: f"Begin {id}" in repo.git("log", f"timon/{id}/work"))
    doomed.process.kill()
    absent.process.send_signal(signal.SIGSTOP)
    wait_for(lambda: is_gone(first_pid))  # No agent goes on spending for a dead worker.
    wait_for(lambda: stage.task(first).failures and stage.task(second).failures)
    wait_for(lambda: "has no worker" in stage.why(ids[-1]).reason)
    assert [worker.alive for worker in stage.timon.workers.list().items] == [False, False]

    stage.signal("free-absent")
    wait_for(lambda: stage.signalled("refused"))
    absent.process.send_signal(signal.SIGCONT)
    farm.hire("doomed", slots=3)
    wait_for(lambda: all(stage.task(id).merged_sha for id in ids), 300)

    assert "whose turn has ended" in (stage.folder / "refusal").read_text()
    assert all(repo.holds(stage.task(id).merged_sha) for id in ids)
    assert Counter(e.task_id for e in stage.events("task.landed")) == dict.fromkeys(ids, 1)
    added = repo.git("log", "--format=", "--name-only", "main", "--", "task-*").split()
    assert Counter(added) == {f"task-{id}": 1 for id in ids}
    # Each went on from the commit that had been delivered, and the late one is nowhere in git.
    assert (repo.read(f"begun-{first}"), repo.read(f"begun-{second}")) == ("doomed\n", "absent\n")
    assert "Late" not in repo.git("log", "--all", "--format=%s")
    assert "is over" in absent.output()
    assert any((kept / f"late-{second}").exists() for kept in absent.kept())
    assert any((kept / f"begun-{first}").exists() for kept in doomed.kept())


def test_stopping_a_mission_ends_the_remote_process_and_keeps_its_work(stage, farm, cast):
    cast("coder", f"echo Thinking; echo draft > draft.txt; {SHOW}; await never")
    (worker,) = farm.hire("one")
    stage.add()
    id, pid = caught(stage, worker)
    wait_for(lambda: "Thinking" in [entry.text for entry in stage.timon.tasks.log(id).items])
    assert "at one of the pool farm" in stage.why(id).reason
    assert stage.timon.workers.list().items[0].task_ids == (id,)

    stage.timon.missions.kill(stage.timon.missions.list().items[0].id)

    wait_for(lambda: is_gone(pid))
    wait_for(lambda: "Finished" in worker.output() or "Gave up" in worker.output())
    # The worker has five seconds to deliver. On a machine too busy for that, it keeps the work.
    places = [stage.home / f"worktrees/acme/{id}", *worker.kept()]
    assert any((place / "draft.txt").exists() for place in places)
    assert stage.task(id).failures == 0


def test_worker_that_leaves_hands_its_task_back_with_no_failure(stage, farm, cast):
    cast("coder", f"if first try; then echo draft > draft.txt; {SHOW}; await never; fi")
    (leaver,) = farm.hire("leaver")
    stage.add()
    id, _ = caught(stage, leaver)

    leaver.process.terminate()

    assert leaver.process.wait(60) == 0
    assert stage.timon.workers.list().items == ()
    farm.hire("next")
    wait_for(lambda: stage.task(id).merged_sha)
    assert (stage.repo.read("draft.txt"), stage.task(id).failures) == ("draft\n", 0)
    assert leaver.kept() == []


def test_task_that_was_closed_before_its_work_arrived_is_done_again(stage, farm, cast):
    stage.timon.config.set("worker_timeout_ms", 5000)
    cast("coder", f"echo work > work.txt; close; if first try; then {SHOW}; await never; fi")
    (worker,) = farm.hire("one")
    stage.add()
    id, _ = caught(stage, worker)
    assert stage.task(id).status == "DONE"

    worker.process.kill()

    wait_for(lambda: stage.events("task.reopened"))
    farm.hire("two")
    wait_for(lambda: stage.task(id).merged_sha)
    assert stage.repo.read("work.txt") == "work\n"


def test_turn_outlives_the_coordinator_and_edits_made_there_are_rescued(stage, farm, cast):
    cast("coder", f"{SHOW}; await go; echo work > work.txt; signal worked")
    (worker,) = farm.hire("one")
    stage.add()
    id, _ = caught(stage, worker)
    (stage.home / f"worktrees/acme/{id}/mine.txt").write_text("By hand")

    farm.server.process.terminate()
    farm.server.process.wait(90)
    stage.signal("go")
    wait_for(lambda: stage.signalled("worked"))
    with timon_serve(stage.home, bind=farm.url.removeprefix("http://")):
        wait_for(lambda: stage.task(id).merged_sha, 120)

    assert (stage.runs(), stage.repo.read("work.txt")) == (["code", "review"], "work\n")
    (rescue,) = stage.repo.refs("refs/timon/rescue")
    assert stage.repo.git("show", f"{rescue}:mine.txt") == "By hand"
