from datetime import timedelta

import pytest

from timon_core import Forbidden


def test_task_that_always_crashes_runs_four_times_in_a_day(stage, clock):
    stage.timon.config.reset("retry_delay_ms")
    stage.cast("coder", "echo 'out of memory' >&2; exit 9")
    id = stage.add()

    runs = []
    for _ in range(24):
        stage.run(max_wait=0)
        runs.append(len(stage.runs()))
        clock.advance(hours=1)

    assert runs == [1, 2, 3] + [4] * 21
    assert stage.task(id).failures == 4
    assert "exited with code 9: out of memory" in stage.task(id).blocked_reason


def test_retry_waits_keeps_the_worktree_and_is_told_what_happened(stage, repo, clock):
    stage.timon.config.reset("retry_delay_ms")
    stage.cast("coder", "if first try; then touch half; echo boom >&2; exit 1; fi")
    id = stage.add()

    (left,) = stage.run(max_wait=0).left

    assert (left.kind, left.needs_person) == ("retry", False)
    assert timedelta(minutes=2) < left.until - clock() <= timedelta(minutes=3)
    clock.advance(minutes=3)
    stage.run()
    assert "boom" in stage.prompt(id)
    assert (repo.path / "half").exists()


def test_until_idle_waits_through_a_retry_delay(stage):
    stage.timon.config.set("retry_delay_ms", 300)
    stage.cast("coder", "! first try || exit 1; touch work")
    stage.add()

    assert stage.run().landed


def test_clean_exit_with_the_task_open_is_reminded_once_and_never_closed(stage):
    stage.timon.config.reset("retry_delay_ms")
    stage.cast("coder", "touch work; echo All done!", closes_on_exit=False)
    id = stage.add()

    stage.run(max_wait=0)

    assert stage.runs() == ["code", "code"]
    assert "is still open" in stage.prompt(id)
    assert (stage.task(id).status, stage.task(id).failures) == ("PENDING", 1)


def test_crash_after_closing_does_not_undo_the_result(stage):
    stage.cast("coder", "touch work; close; exit 1", closes_on_exit=False)
    stage.add()

    (landed,) = stage.run().landed

    assert landed.failures == 0


def test_turn_past_its_time_limit_is_ended(stage):
    stage.timon.config.set("turn_timeout_ms", 50)
    stage.cast("coder", "await never")
    id = stage.add()

    stage.run()

    assert "time limit" in stage.task(id).blocked_reason


def test_program_that_cannot_start_says_so(stage):
    stage.timon.backends.add("acme.coder", command="no-such-agent --go")
    id = stage.add()

    stage.run()

    assert "Cannot start no-such-agent" in stage.task(id).blocked_reason


def test_usage_limit_waits_for_the_reset_and_counts_no_failure(stage, clock):
    stage.cast("coder", "if first try; then echo retry-after: 3600 >&2; exit 75; fi; touch work")
    id = stage.add()

    (left,) = stage.run(max_wait=60).left

    assert left.until - clock() > timedelta(minutes=59)
    clock.advance(hours=1)
    assert stage.run().landed
    assert stage.task(id).failures == 0


def test_task_that_blocks_itself_runs_once_and_cannot_restart_itself(stage):
    block = 'call tasks.block "$TIMON_TASK_ID" "reason=No key."'
    stage.cast("coder", f'{block}; call tasks.update "$TIMON_TASK_ID" status=PENDING model=other')
    id = stage.add()

    stage.run()

    assert (stage.task(id).blocked_reason, stage.runs()) == ("No key.", ["code"])


def test_agents_cannot_create_tasks_without_end(stage):
    _, agent = stage.agent_at_work()

    for _ in range(25):
        assert agent.tasks.create(title="More").project == "acme"
    with pytest.raises(Forbidden, match="25 tasks"):
        agent.tasks.create(title="More")


def test_scheduled_task_starts_at_its_time(stage, clock):
    id = stage.add(start_at=clock() + timedelta(days=1))

    assert [why.kind for why in stage.run(max_wait=3600).left] == ["scheduled"]

    clock.advance(days=1)
    assert [task.id for task in stage.run().landed] == [id]
