"""Several attempts at one brief."""

from pathlib import Path

import pytest

from timon_core import Conflict, Forbidden, InvalidInput

# Attempt 1 fails the check, until it is told so.
CODER = r"""n=$(sed -n '1s/.*Attempt \([0-9]\).*/\1/p' "$PROMPT")
if grep -q 'On this work alone' "$PROMPT"; then rm -f bug; elif [ "$n" = 1 ]; then touch bug; fi
[ -z "$n" ] || echo "$n" > answer; echo "I am $n."; [ -n "$n" ] || touch repaired"""


@pytest.fixture(autouse=True)
def trees(stage):
    stage.cast("coder", CODER)
    return stage.count_checks("! ls bug")


def states(stage, id):
    return [each.state for each in stage.task(id).attempts]


def picks(stage, number, verdict="approved"):
    pick = f"close verdict={verdict} attempt={number} comment=Simplest"
    compares = 'head -n 1 "$PROMPT" | grep -q Compare'
    stage.cast("reviewer", f"if {compares}; then {pick}; else close verdict=approved; fi")


def test_of_three_one_fails_and_the_reviewers_pick_lands_once(stage, timon, repo, trees):
    picks(stage, 3)
    id = stage.add(attempts=3)
    after = stage.add(type="research", depends_on=[id])
    timon.tasks.block(after, reason="Later.")
    assert states(stage, id) == ["pending"] * 3

    summary = stage.run()

    task = stage.task(id)
    failed, lost, won = task.attempts
    assert states(stage, id) == ["failed", "passed", "picked"]
    assert (task.delivery, task.checked, task.comment) == ("landed", True, "I am 3.")
    assert (repo.git("show", "main:answer"), won.reason) == ("3", "Simplest")
    assert [each.id for each in (*summary.landed, *summary.finished)] == [id]
    assert (len(stage.events("task.landed")), stage.task(after).waiting_on) == (1, ())
    assert [repo.git("show", f"{each.ref}:answer") for each in (failed, lost)] == ["1", "2"]
    assert "bug" in failed.findings
    assert (stage.runs(), len(trees())) == (["code"] * 3 + ["review"], 3)
    brief = stage.prompt(stage.steps(id)[0].id)
    assert [each.commit in brief for each in task.attempts] == [False, True, True]
    assert (repo.worktrees()[1:], repo.refs("refs/heads/timon")) == ([], [])
    assert timon.reviews.get(id).used.turns == 4
    assert {row.task_id for row in timon.queue.report().items} == {id, after}
    total = timon.queue.scorecard().total
    assert (total.tasks, total.landed, total.first_try.value, total.rounds.value) == (2, 1, 0.5, 1)
    assert [each.id for each in timon.tasks.list(fold=True).items] == [after, id]


def test_changes_that_the_reviewer_asks_for_are_made_on_its_pick(stage, repo):
    picks(stage, 2, "changes_requested")
    id = stage.add(attempts=3)

    stage.run()

    assert stage.task(id).delivery == "landed"
    assert (repo.git("show", "main:answer"), repo.git("show", "main:repaired")) == ("2", "")


def test_reviewer_cannot_pick_a_failed_attempt_nor_leave_it_open(stage):
    tries = "! close verdict=approved; ! close verdict=approved attempt=1"
    stage.cast("reviewer", f"{tries}; close verdict=approved attempt=2")
    id = stage.add(attempts=3)

    stage.run()

    assert states(stage, id) == ["failed", "picked", "passed"]


def test_only_one_that_passes_gets_a_plain_review(stage, repo):
    stage.cast("reviewer", "grep -q 2 answer; close verdict=approved")
    id = stage.add(attempts=2)

    stage.run()

    assert (stage.task(id).delivery, repo.git("show", "main:answer")) == ("landed", "2")


def test_with_no_check_none_is_said_to_have_passed(stage):
    stage.configure(check=None)
    picks(stage, 1)
    id = stage.add(attempts=2)

    stage.run()

    assert (states(stage, id), stage.task(id).checked) == (["picked", "unchecked"], False)


def test_person_picks_where_the_task_is_held_and_no_agent_can(stage, timon, repo):
    id = stage.add(attempts=3, approval="all")
    stage.run(), stage.run()
    assert (stage.why(id).kind, stage.task(id).delivery) == ("awaiting_pick", "comparing")
    assert len(stage.events("task.awaiting_approval")) == 1
    second = stage.task(id).attempts[1].task_id
    timon.reviews.comment(second, text="Good.", file="answer", line=1)
    _, agent = stage.agent_at_work()
    with pytest.raises(Forbidden):
        agent.rounds.pick(id, attempt=2)
    with pytest.raises(Conflict, match="none has been picked"):
        timon.rounds.send_back(id, comment="Which?")

    picked = timon.rounds.pick(id, attempt=2)

    assert all(each.ref for each in picked.attempts)
    with pytest.raises(Conflict, match=r"Attempt 2 .* picked already"):
        timon.rounds.pick(id, attempt=3)
    stage.tick_until(lambda: stage.task(id).merged_sha)
    assert (repo.git("show", "main:answer"), "review" in stage.runs()) == ("2", False)
    assert [each.line_now for each in timon.reviews.get(id).comments] == [1]


def test_failed_attempt_that_a_person_picks_is_repaired_first(stage, timon, repo):
    id = stage.add(attempts=2, approval="all")
    stage.run()

    timon.rounds.pick(id, attempt=1)
    stage.run()
    timon.tasks.approve(id)
    stage.run()

    assert (stage.task(id).checked, repo.git("show", "main:answer")) == (True, "1")


def test_attempt_that_is_changed_by_hand_is_checked_and_offered_again(stage, timon, repo):
    id = stage.add(attempts=2, approval="all")
    stage.run()
    work, seen = (first := stage.task(id).attempts[0]).task_id, first.commit

    Path(timon.rounds.take_over(work).path, "bug").unlink()
    with pytest.raises(Conflict, match="no checked work"):
        timon.rounds.pick(id, attempt=1)
    timon.rounds.hand_back(work)
    stage.run()

    assert (states(stage, id), stage.why(id).kind) == (["passed"] * 2, "awaiting_pick")
    with pytest.raises(Conflict, match=f"not {seen}"):
        timon.rounds.pick(id, attempt=1, commit=seen)


@pytest.mark.parametrize("stop", ["cancel", "block"])
def test_attempt_that_is_stopped_during_the_comparison_is_out(stage, timon, repo, stop):
    stage.cast("reviewer", "if first look; then signal up; await never; fi; close verdict=approved")
    id = stage.add(attempts=3)
    stage.tick_until(lambda: stage.signalled("up"))
    work = stage.task(id).attempts[1].task_id

    timon.rounds.cancel(work) if stop == "cancel" else timon.tasks.block(work, reason="No.")

    with pytest.raises(Conflict, match="no checked work"):
        timon.rounds.pick(id, attempt=2)
    stage.run()
    assert repo.git("show", "main:answer") == "3"
    with pytest.raises(Conflict, match=f"was an attempt of #{id}"):
        timon.tasks.update(work, status="PENDING")


def test_head_is_blocked_if_none_passes_and_a_restart_has_them_repaired(stage, timon):
    stage.cast("coder", CODER.replace('[ "$n" = 1 ]', "true"))
    picks(stage, 1)
    id = stage.add(attempts=2)
    stage.run()
    assert "None of its 2 attempts has passed" in stage.task(id).blocked_reason

    timon.tasks.update(id, status="PENDING")
    stage.run()

    assert (stage.task(id).delivery, states(stage, id)) == ("landed", ["picked", "passed"])


def test_attempts_share_one_budget(stage, timon):
    id = stage.add(attempts=3)
    timon.budgets.chain_set(id, turns=2)

    stage.run(max_wait=0)

    assert (stage.runs(), stage.why(id).kind) == (["code"] * 2, "budget")


@pytest.mark.parametrize("stop", ["cancel", "block"])
def test_stopping_the_head_stops_every_attempt_and_a_restart_goes_on(stage, timon, stop):
    stage.cast("coder", f'{CODER}; signal "up-$n"; await go')
    picks(stage, 2)
    id = stage.add(attempts=2)
    stage.tick_until(lambda: stage.signalled("up-1") and stage.signalled("up-2"))

    timon.rounds.cancel(id) if stop == "cancel" else timon.tasks.block(id, reason="Wait.")
    stage.run()
    assert stage.runs() == ["code"] * 2

    stage.signal("go")
    timon.tasks.steer(timon.tasks.update(id, status="PENDING").id, message="Be brief.")
    stage.run()
    assert stage.task(id).delivery == "landed"
    assert all("Be brief." in stage.prompt(each.task_id) for each in stage.task(id).attempts)


def test_each_runs_on_its_own_backend_and_the_pick_keeps_that(stage, timon):
    stage.cast("other", "echo other > answer")
    id = stage.add(attempt_on=["acme.coder", "acme.other:large"])

    stage.run()

    task = stage.task(id)
    assert [(each.backend, each.model) for each in task.attempts] == [
        ("acme.coder", None),
        ("acme.other", "large"),
    ]
    assert (task.backend, task.model, task.delivery) == ("acme.other", "large", "landed")


def test_attempt_that_is_merged_by_hand_lands_the_head_and_no_other(stage, timon, repo):
    id = stage.add(attempts=3, approval="all")
    stage.run()

    repo.git("merge", "--no-ff", "-m", "Mine", stage.task(id).attempts[1].commit)
    stage.run()

    assert (stage.task(id).merged_sha, states(stage, id)[1]) == (repo.tip(), "picked")
    with pytest.raises(Conflict, match="was an attempt"):
        timon.tasks.mark_merged(stage.task(id).attempts[2].task_id, sha="1234567")


def test_cancelled_head_is_deleted_with_its_attempts(stage, timon):
    id = stage.add(attempts=2, approval="all")
    stage.run()
    timon.rounds.cancel(id)

    timon.tasks.delete(id, chain=True)

    assert timon.tasks.list().items == ()


@pytest.mark.parametrize(
    "fields",
    [
        {"attempts": 6},
        {"attempts": 2, "type": "research"},
        {"attempts": 2, "pipeline": "code-self"},
        {"attempts": 2, "attempt_on": ["claude"] * 3},
        {"attempt_on": ["claude"]},
        {"approval": "all", "type": "chore"},
    ],
)
def test_what_cannot_be_is_refused_and_leaves_no_task(stage, timon, fields):
    with pytest.raises(InvalidInput):
        stage.add(**fields)

    assert timon.tasks.list().items == ()
