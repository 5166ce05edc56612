"""The report and the scorecard, on chains that have really run."""

from datetime import timedelta

from tests.kit.billing import cast_billed_coder
from timon_core.records import Figure

WORK = 'echo "$TIMON_TASK_ID" >> "task-$TIMON_TASK_ID.txt"'
OBJECT_ONCE = "if first try; then close verdict=changes_requested; else close verdict=approved; fi"


def test_report_has_the_coders_words_for_each_round(stage, timon):
    stage.cast("coder", f'{WORK}; close summary="Wrote $TIMON_TASK_ID." comment="At length."')
    stage.cast("reviewer", OBJECT_ONCE)
    id = stage.add()
    stage.run()

    (row,) = timon.queue.report().items

    repair = next(step.id for step in stage.steps(id) if step.type == "code")
    assert (row.summary, row.repairs, row.rounds) == ("Wrote 1.", (f"Wrote {repair}.",), 2)


def test_report_puts_what_needs_a_person_first_across_pages(stage, timon):
    later, landed = stage.add(start_at="2999-01-01T00:00Z", priority=5), stage.add()
    stage.run(max_wait=0)
    stage.cast("coder", "true")
    unchanged, blocked = stage.add(), stage.add(priority=1)
    dependent = stage.add(depends_on=[blocked], priority=1)
    timon.tasks.block(blocked, reason="No key.")
    stage.run(max_wait=0)

    pages = [timon.queue.report(limit=1)]
    while cursor := pages[-1].next_cursor:
        pages += [timon.queue.report(limit=1, cursor=cursor)]

    rows = [row for page in pages for row in page.items]
    assert [row.task_id for row in rows] == [blocked, dependent, unchanged, landed, later]
    assert [each.label for each in rows[0].actions] == [f"Retry #{blocked}"]


def test_scorecard_counts_real_rounds_whatever_the_limits_counter_says(stage, timon):
    stage.cast("coder", WORK)
    sent_back, clean = stage.queue_up(2)
    timon.rounds.send_back(sent_back, comment="Once more.")
    stage.run()

    total = timon.queue.scorecard().total

    assert stage.rounds(sent_back) == stage.rounds(clean) == 1
    assert (total.first_try, total.rounds) == (Figure(0.5, 2), Figure(1.5, 2))


def test_scorecard_has_time_cost_and_reverts(stage, timon, clock):
    cast_billed_coder(stage, read=10, written=5, cost=1.25)
    stage.configure(approval="all")
    paid = stage.add()
    stage.run()
    stage.query("UPDATE spend SET cost_usd = 0.25 WHERE backend = 'acme.reviewer'")
    clock.advance(hours=2)
    timon.tasks.approve(paid)
    stage.configure(approval="none")
    stage.run()
    clock.advance(days=1)
    timon.tasks.revert(paid)
    stage.add()  # Its reviewer reports no cost.
    stage.run()

    (score,) = timon.queue.scorecard().models
    recent = timon.queue.scorecard(since=clock() - timedelta(hours=1)).total

    assert (score.name, score.landed) == ("claude:opus", 2)
    assert (score.cost_usd, score.reverted) == (Figure(1.5, 1), Figure(0.5, 2))
    assert round(score.seconds.value / 3600, 1) == 1
    assert (recent.tasks, recent.reverted.value) == (1, 0)


def test_first_coder_keeps_a_task_that_it_gave_up_and_another_landed(stage, timon):
    stage.cast("coder", 'call tasks.block "$TIMON_TASK_ID" reason=Hard')
    stage.cast("spare", WORK)
    id = stage.add(agent="acme.coder")
    stage.run()
    stuck = timon.queue.scorecard().total
    timon.tasks.update(id, backend="acme.spare", status="PENDING")
    stage.run()

    (score,) = timon.queue.scorecard().backends

    assert (stuck.tasks, stuck.landed) == (1, 0)
    assert (score.name, score.landed, score.handed_over) == ("acme.coder", 1, 1)
    assert score.first_try == Figure(0, 1)


def test_landing_after_a_crash_is_no_first_try(stage, timon):
    stage.cast("coder", f"if first try; then exit 1; fi; {WORK}")
    stage.add()
    stage.run()

    total = timon.queue.scorecard().total

    assert (total.first_try, total.rounds) == (Figure(0, 1), Figure(1, 1))


def test_scorecard_leaves_out_open_work_chores_and_what_a_reset_dropped(stage, timon, repo):
    before = repo.tip()
    stage.cast("worker", "true")
    stage.add(), stage.add(type="chore")
    stage.run()
    repo.git("reset", "--hard", before)
    _, blocked = stage.queue_up(2)
    timon.tasks.block(timon.rounds.send_back(blocked, comment="No.").id, reason="Later.")

    card = timon.queue.scorecard()

    assert (card.total.tasks, card.left_out) == (0, 1)


def test_cancelled_task_has_ended_and_not_landed(stage, timon):
    (id,) = stage.queue_up(1)

    timon.rounds.cancel(id)

    assert [row.outcome for row in timon.queue.report().items] == ["cancelled"]
    assert timon.queue.scorecard().total.first_try == Figure(0, 1)


def test_scorecard_tells_nothing_of_a_private_project(stage, timon):
    timon.users.create("ann", role="member")
    stage.add()
    stage.run()
    assert stage.account("ann").queue.scorecard().total.tasks == 1

    stage.configure(members=["owner"])

    assert stage.account("ann").queue.scorecard().agents == ()
