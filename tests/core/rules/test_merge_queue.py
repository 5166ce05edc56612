import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.kit.merge_queue import TIMEOUT_MS, Model, fails_with, passes_with
from timon_core.rules.delivery import merge_queue as planner
from timon_core.rules.delivery.check_runs import Run, limit_after_hang, record_of
from timon_core.rules.delivery.merge_queue import Entry, Facts, Tip, activity, plan

IDS = st.integers(1, 12)
# A task arrives, the user commits, a task is withdrawn, or the queue takes some steps.
HAPPENINGS = st.lists(st.tuples(st.sampled_from(["add", "commit", "withdraw", "steps"]), IDS))


def flaky(check, seed, rate=1 / 3):
    dice = random.Random(seed)
    return lambda tree: "failed" if dice.random() < rate else check(tree)


def live_through(model, happenings):
    """Gives the tasks that came and were not withdrawn."""
    came, gone = set(), set()
    for place, (what, n) in enumerate(happenings):
        if what == "add":
            model.add(*(new := set(range(1, n + 1)) - came))
            came |= new
        elif what == "commit":
            model.commit(f"user-{place}")
        elif what == "withdraw" and model.entries.pop(n, None):
            gone.add(n)
        elif what == "steps":
            for _ in range(n):
                model.step()
    model.settle()
    return came - gone


def run(id, tree, outcome, *tasks, purpose="merge", seconds=1):
    facts = {"purpose": purpose, "base_tree": "base", "seconds": seconds}
    return Run(id=id, tree=tree, outcome=outcome, tasks=tasks, **facts)


def next_action(*entries, runs=(), **facts):
    base = Tip("b", "base")
    return plan(Facts(base=base, entries=entries, runs=runs, timeout_ms=TIMEOUT_MS, **facts))


@settings(max_examples=200)
@given(HAPPENINGS, st.sets(IDS), st.sets(IDS, max_size=2), st.lists(st.tuples(IDS, IDS)), IDS)
def test_whatever_happens_only_trees_that_passed_land_and_no_task_is_lost(
    happenings, bad, hanging, clashes, seed
):
    def check(tree):
        return "hung" if tree & hanging else fails_with(*bad)(tree)

    model = Model(flaky(check, seed, rate=seed % 3 / 4), clashes=clashes)

    stayed = live_through(model, happenings)

    assert set(model.bases) <= {each.tree for each in model.runs if each.outcome == "passed"}
    assert not model.changes() & (bad | hanging)
    ends = [*model.landed, *model.rejected, *model.conflicted, *model.held]
    assert sorted(ends) == sorted(stayed)


@settings(max_examples=200)
@given(HAPPENINGS, st.sets(IDS))
def test_steady_check_rejects_just_the_bad_and_never_repeats_a_pass(happenings, bad):
    model = Model(fails_with(*bad))

    stayed = live_through(model, happenings)

    assert (set(model.landed), set(model.rejected)) == (stayed - bad, stayed & bad)
    passes = [r.tree for r in model.runs if r.outcome == "passed" and r.purpose == "merge"]
    assert len(passes) == len(set(passes))


@given(HAPPENINGS, st.sets(IDS))
def test_with_manual_landing_each_is_published_on_a_pass_of_its_own(happenings, bad):
    model = Model(fails_with(*bad), manual=True)

    stayed = live_through(model, happenings)

    assert {entry.task_id for entry in model.published} == stayed - bad
    assert model.landed == []
    assert all(len(each.tasks) <= 1 for each in model.runs)


@given(HAPPENINGS)
def test_red_base_gets_nobody_rejected(happenings):
    model = Model(lambda tree: "failed")

    assert live_through(model, happenings) == set(model.held)


def test_good_tasks_share_one_run():
    model = Model().add(*range(1, 13))

    assert (model.settle(), model.landed) == (1, [*range(1, 13)])


def test_lone_task_does_not_wait_for_company():
    model = Model().add(1)

    assert [type(model.step()) for _ in range(3)] == [planner.Build, planner.Check, planner.Land]


def test_line_has_a_longest_length():
    model = Model().add(*range(1, 41))

    model.settle()

    assert [len(each.tasks) for each in model.runs] == [32, 8]


def test_without_a_check_nothing_runs():
    model = Model(has_check=False).add(1, 2)

    assert (model.settle(), model.landed) == (0, [1, 2])


@pytest.mark.parametrize("bad", range(1, 17))
def test_one_bad_task_of_sixteen_is_found_by_halving(bad):
    model = Model(fails_with(bad)).add(*range(1, 17))

    assert model.settle() <= 11
    assert (model.rejected, len(model.landed)) == ([bad], 15)


def test_of_two_that_fail_only_together_the_later_is_rejected():
    model = Model(lambda tree: "failed" if {2, 5} <= tree else "passed").add(*range(1, 7))

    model.settle()

    assert (model.rejected, model.landed) == ([5], [1, 2, 3, 4, 6])


def test_task_that_conflicts_with_one_ahead_sits_the_batch_out():
    model = Model(clashes=[(1, 2)]).add(1, 2, 3)

    assert (model.settle(), model.landed, model.conflicted) == (1, [1, 3], [2])


def test_conflict_with_a_task_that_is_rejected_needs_no_merger():
    model = Model(fails_with(1), clashes=[(1, 2)]).add(1, 2)

    model.settle()

    assert (model.landed, model.conflicted) == ([2], [])


def test_work_that_was_rejected_before_joins_no_batch():
    model = Model().add(1).add(2, rejections=1).add(3)

    model.settle()

    assert [each.tasks for each in model.runs] == [(1, 3), (2,)]


@pytest.mark.parametrize("size", [1, 2, 8, 20])
def test_red_base_is_found_once_and_costs_little_for_each_new_commit(size):
    model = Model(passes_with("mend")).add(*range(1, size + 1))

    assert model.settle() <= size + 4
    for number in range(3):
        model.commit(f"user-{number}")
        assert model.settle() <= 4
    model.commit("mend")

    assert (model.settle(), len(model.landed)) == (1, size)


@pytest.mark.parametrize("mend", range(1, 7))
def test_task_that_mends_the_base_lands_though_a_bad_one_is_in_its_batch(mend):
    bad = mend % 6 + 1
    model = Model(lambda tree: "passed" if mend in tree and bad not in tree else "failed")

    model.add(*range(1, 7)).settle()

    assert (model.landed[0], model.rejected, len(model.landed)) == (mend, [bad], 5)


def test_two_tasks_that_each_mend_half_of_the_base_land_together():
    model = Model(passes_with(1, 2))
    model.add(1).settle()

    model.add(2).settle()
    model.commit("user")
    model.settle()

    assert model.landed == [1, 2]


def test_machine_that_breaks_under_a_green_base_gets_nobody_rejected():
    model = Model().add(1)
    model.settle()
    model.check = lambda tree: "failed"

    model.add(2, 3).settle()

    assert (model.rejected, set(model.held)) == ([], {2, 3})


@pytest.mark.parametrize("together", [1, 5, 30])
def test_one_flake_in_three_seldom_sends_innocent_work_to_repair(together):
    repaired = []
    for seed in range(40):
        model = Model(flaky(fails_with(), seed))
        for first in range(1, 31, together):
            model.add(*range(first, first + together)).settle()
        repaired.append(len(model.rejected))

    assert max(repaired) <= 1
    assert sum(repaired) <= 0.01 * 30 * len(repaired)


@pytest.mark.parametrize("size", [1, 8])
def test_task_that_hangs_costs_about_two_time_outs(size):
    model = Model(fails_with(size, outcome="hung")).add(*range(1, size + 1))

    model.settle()

    assert model.rejected == [size]
    assert sum(each.seconds for each in model.runs) * 1000 <= 1.5 * TIMEOUT_MS


def test_second_hang_of_a_task_is_its_last():
    entry = Entry(task_id=1, onto="b", candidate=Tip("c", "own"), rejections=1, hangs=1)
    runs = [run(1, "own", "hung", 1), run(2, "base", "passed", purpose="base", seconds=400)]

    assert next_action(entry, runs=runs) == planner.Reject(1, runs[0], final=True)


@pytest.mark.parametrize(
    ("outcome", "expected"),
    [(None, planner.Check), ("passed", planner.Clear), ("failed", planner.AskPerson)],
)
def test_bases_version_of_the_tests_decides_whether_a_person_is_asked(outcome, expected):
    entry = Entry(task_id=1, state="proving", candidate=Tip("c", "proof"))
    runs = [run(1, "proof", outcome, 1, purpose="proof")] if outcome else []

    assert type(next_action(entry, runs=runs)) is expected


@pytest.mark.parametrize(
    ("passes", "flakes", "tries"), [(0, 0, 3), (10, 0, 2), (50, 1, 3), (20, 10, 7), (5, 20, 8)]
)
def test_record_of_flakes_sets_the_number_of_tries(passes, flakes, tries):
    outcomes = ["failed"] * flakes + ["passed"] * passes

    record = record_of("acme", [run(id, "t", each) for id, each in enumerate(outcomes, 1)])

    assert (record.passes, record.flakes, record.tries) == (passes, flakes, tries)


def test_failure_that_no_pass_follows_is_no_flake():
    runs = [run(1, "t", "passed"), run(2, "t", "failed"), run(3, "other", "passed")]

    assert record_of("acme", runs).flakes == 0


@pytest.mark.parametrize(("seconds", "limit_ms"), [(None, 600_000), (10, 40_000), (400, 600_000)])
def test_limit_after_a_hang_follows_the_slowest_recent_pass(seconds, limit_ms):
    runs = [run(1, "t", "passed", seconds=seconds)] if seconds else []

    assert limit_after_hang(runs, TIMEOUT_MS) == limit_ms


@pytest.mark.parametrize(
    ("tasks", "purpose", "told"),
    [
        ((1,), "merge", "Timon is checking it"),
        ((1, 2), "merge", "Timon is checking it together with #2"),
        ((2,), "merge", "It is in the merge queue, which is checking #2"),
        ((), "base", "A check has failed, and Timon is checking main alone"),
    ],
)
def test_plan_is_put_in_words_for_each_entry(tasks, purpose, told):
    running = run(1, "t", None, *tasks, purpose=purpose)

    assert activity(next_action(Entry(task_id=1), running=running), 1, "main") == told
