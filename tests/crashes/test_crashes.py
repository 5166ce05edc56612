"""A seeded slice by default. `tox -e crashes` sets TESTS_CRASHES=all, and runs the whole."""

import itertools
import os
import random
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import pytest

from tests.crashes.invariants import violations
from tests.crashes.trial import Trial

WHOLE = os.environ.get("TESTS_CRASHES") == "all"
SEED = int(os.environ.get("TESTS_SEED", "1"))
KILLS = int(os.environ.get("TESTS_KILLS", "1000" if WHOLE else "1"))
STORIES = {
    "plain": Trial.add,
    "rough": Trial.roughen,
    "crowd": Trial.crowd,
    "warm": Trial.share_set_up,
}
QUEUE = re.compile(
    r" in (admission|base_branch|base_rewrites|check_runs|guards|landing|merge_queue)\."
)

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="It looks for processes in /proc."),
    pytest.mark.timeout(0 if WHOLE else 300),
]


class Point(NamedTuple):
    story: str
    turn: int
    name: str


def play(root, story, kill_in=None, at=None):
    """Take a story to its end, approving what waits whenever the board is idle.

    The engine of the turn `kill_in` dies `at` a point. Gives whether it did, what went wrong, and
    the points that were reached.
    """
    died, points = False, []
    with Trial.open(root) as trial:
        STORIES[story](trial)
        for turn in itertools.count():
            if trial.launch(at=at if turn == kill_in else None):
                died = True
                assert not trial.launch()
            points += [Point(story, turn, name) for name in trial.take_points()]
            if not trial.approve_all():
                break
        return died, violations(trial), points


def points_of(root, story):
    _, wrong, points = play(root / story, story)
    assert not wrong, "It goes wrong with no crash."
    return points


def site(point):
    return point.name.rpartition(" #")[0]


def choose(root):
    """All points of a plain run, and of the queue in a batch. Of the others, the new places."""
    plain, crowd = points_of(root, "plain"), points_of(root, "crowd")
    known = set(map(site, plain))
    in_queue = [point for point in crowd if point.turn == 1 and QUEUE.search(point.name)]
    if WHOLE:
        others = crowd + points_of(root, "rough") + points_of(root, "warm")
        rest = [point for point in others if site(point) not in known]
        return list(dict.fromkeys(plain + in_queue + rest))
    # Traces are made on a timer, so only a slow run has their points.
    certain = sorted(point for point in plain if " in spans." not in point.name)
    dice = random.Random(SEED)
    return dice.sample(certain, 3) + dice.sample(sorted(in_queue), 2)


def test_engine_killed_at_each_point(tmp_path):
    chosen = choose(tmp_path)

    def crash(point):
        root = tmp_path / str(chosen.index(point))
        died, wrong, _ = play(root, *point)
        print(f"{point}: {wrong or ('sound' if died else 'not reached')}", flush=True)
        if not wrong:
            shutil.rmtree(root)
        return died, wrong

    with ThreadPoolExecutor(4 * os.cpu_count()) as pool:
        results = dict(zip(chosen, pool.map(crash, chosen), strict=True))

    kills = sum(died for died, _ in results.values())
    print(f"Killed at {kills} of {len(chosen)} points, in {len(set(map(site, chosen)))} places.")
    assert not {point: wrong for point, (_, wrong) in results.items() if wrong}
    assert kills >= 0.8 * len(chosen)  # A few points depend on which thread comes first.


def test_merge_that_a_dead_engine_began_is_not_taken_for_somebodys_work(tmp_path):
    died, wrong, _ = play(tmp_path, "rough", 0, "before commit in conflicts.begin_merge #1")

    assert (died, wrong) == (True, {})


def soak(root, dice):
    """A small backlog with faults, dependencies and perhaps approvals. Gives the kills."""
    kills = 0
    with Trial.open(root) as trial:
        trial.timon.config.set("max_running", 6)
        trial.configure(approval=dice.choice(["risky", "all"]))
        for _ in range(6 if WHOLE else 3):
            needs = trial.heads[-1:] if dice.random() < 0.25 else []
            trial.add(depends_on=needs, faulty=dice.random() < 0.2)
        while True:
            if trial.launch(
                after=dice.randint(1, 40 if WHOLE else 200), delay=dice.uniform(0, 0.02)
            ):
                kills += 1
            elif not trial.approve_all():
                break
        assert not violations(trial)
    shutil.rmtree(root)
    return kills


def test_engine_killed_at_random(tmp_path):
    dice, kills, backlogs = random.Random(SEED), 0, 0
    while kills < KILLS:
        kills += soak(tmp_path / str(backlogs := backlogs + 1), dice)
        print(f"Killed {kills} times over {backlogs} backlogs, with the seed {SEED}.", flush=True)
