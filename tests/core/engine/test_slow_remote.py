"""One project's remote hangs, and the others do not notice."""

import contextlib
import threading

import pytest

from tests.kit.clock import wait_for
from tests.kit.remote import Team
from tests.kit.repository import Repo
from timon_core.foundation.home import Home
from timon_core.foundation.locks import is_locked
from timon_core.host.delivery.git import network

WORK = 'echo work > "task-$TIMON_TASK_ID.txt"'


@pytest.fixture(autouse=True)
def projects(stage, tmp_path):
    """The remote of acme hangs from the signal `hang` until the signal `answer`."""
    Team(stage.repo, tmp_path)
    stage.configure(remote="origin")
    (script := stage.folder / "upload-pack").write_text(
        f"""cd '{stage.folder}'; [ ! -e hang ] || echo >> asked
        while [ -e hang ] && [ ! -e answer ]; do sleep 0.02; done
        exec git upload-pack "$@"
        """
    )
    stage.repo.git("config", "remote.origin.uploadpack", f"sh '{script}'")
    stage.timon.projects.create("other", cwd=str(Repo.create(tmp_path / "other").path))
    stage.cast("coder", WORK, project="other")
    stage.cast("reviewer", "close verdict=approved", project="other")


@contextlib.contextmanager
def engine_during_a_hang(stage, **options):
    stage.signal("hang")
    engine = threading.Thread(target=stage.timon.engine.run, kwargs=options)
    engine.start()
    try:
        wait_for(lambda: stage.signalled("asked"))
        yield engine
    finally:
        stage.signal("answer")
        if engine.is_alive():
            stage.timon.engine.shutdown()
        engine.join()


def test_another_project_lands_while_every_slot_waits_for_a_fetch(stage):
    hung = [stage.add() for _ in range(5)]

    with engine_during_a_hang(stage):
        id = stage.add(project="other")
        wait_for(lambda: stage.task(id).merged_sha)

        reasons = [stage.why(each).reason for each in hung]
        assert reasons[:4] == ["Timon is waiting for origin to answer a fetch."] * 4
        assert reasons[4] == "It waits behind tasks that wait for origin to answer a fetch."


@pytest.mark.parametrize("options", [{}, {"once": True}])
def test_engine_leaves_during_a_hang_and_the_next_one_goes_on(stage, options):
    ids = [stage.add(), stage.add()]

    with engine_during_a_hang(stage, **options) as engine:
        stage.timon.engine.shutdown()
        wait_for(lambda: not engine.is_alive())
    assert stage.runs() == []
    stage.run()

    assert all(stage.task(id).merged_sha for id in ids)


def test_task_whose_slot_was_lent_waits_to_have_it_back(stage):
    stage.timon.config.set("max_running", 1)
    stage.cast("coder", f"signal up; await go; {WORK}", project="other")
    hung = stage.add()

    with engine_during_a_hang(stage):
        stage.add(project="other")
        wait_for(lambda: stage.signalled("up"))
        stage.signal("answer")
        wait_for(
            lambda: stage.query(f"SELECT 1 FROM worktree WHERE task_id={hung} AND state='ready'")
        )

        assert stage.why(hung).reason.endswith("goes on when another has finished.")
        stage.signal("go")
        wait_for(lambda: stage.task(hung).merged_sha)

    turns = stage.query("SELECT started_at, ended_at FROM run WHERE kind = 'turn' ORDER BY id")
    assert all(turns[n][1] <= turns[n + 1][0] for n in range(len(turns) - 1))


def test_merge_queue_that_waits_for_a_fetch_lends_its_slot(stage):
    stage.timon.config.set("max_checks", 1)
    stage.configure(approval="all")
    hung = stage.add()
    stage.run()
    stage.timon.tasks.approve(hung)

    with engine_during_a_hang(stage):
        wait_for(lambda: "answer a fetch" in stage.why(hung).reason)
        id = stage.add(project="other")
        wait_for(lambda: stage.task(id).merged_sha)

        stage.signal("answer")
        wait_for(lambda: stage.task(hung).merged_sha)


def test_last_look_at_a_remote_holds_up_no_new_task(stage):
    stage.configure(landing="manual")
    stage.add()
    stage.run()

    with engine_during_a_hang(stage, until_idle=True):
        id = stage.add(project="other")
        assert wait_for(lambda: stage.task(id).merged_sha)


def test_tasks_behind_a_fetch_that_timed_out_do_not_each_wait_as_long(stage, monkeypatch):
    monkeypatch.setattr(network, "TIMEOUT", 3)
    stage.cast("coder", "await never")
    for _ in range(4):
        stage.add()

    with engine_during_a_hang(stage):
        wait_for(lambda: len(stage.runs()) == 4)

        assert len((stage.folder / "asked").read_text()) < 4


@pytest.mark.parametrize("place", [0, 1], ids=["asking", "behind the one that asks"])
def test_cancel_does_not_wait_for_a_fetch(stage, place):
    ids = [stage.add()]

    with engine_during_a_hang(stage):
        ids.append(stage.add())
        wait_for(lambda: is_locked(Home(stage.home).runs(ids[1]) / "step.lock"))
        cancel = threading.Thread(target=stage.timon.rounds.cancel, args=[ids[place]])
        cancel.start()
        wait_for(lambda: not cancel.is_alive())

        assert stage.task(ids[place]).status == "CANCELLED"
        stage.signal("answer")
        assert wait_for(lambda: stage.task(ids[1 - place]).merged_sha)


def test_merge_queue_that_waits_for_a_push_takes_no_slot(stage):
    stage.timon.config.set("max_checks", 1)
    stage.configure(push=True)
    answer = f"cd '{stage.folder}'; touch asked; until [ -e answer ]; do sleep 0.02; done"
    stage.repo.git("config", "remote.origin.receivepack", f"{answer}; git receive-pack")
    stage.repo.git("config", "--unset", "remote.origin.uploadpack")
    hung = stage.add()

    with engine_during_a_hang(stage):
        id = stage.add(project="other")
        wait_for(lambda: stage.task(id).merged_sha)

        assert stage.why(hung).reason.endswith("Timon is waiting for origin to take a push.")
        stage.signal("answer")
        wait_for(lambda: stage.task(hung).merged_sha)
