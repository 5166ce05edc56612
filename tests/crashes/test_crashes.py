"""A seeded slice by default. `tox -e crashes` sets TESTS_CRASHES=all, and runs the whole."""

import os
import random
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.crashes.invariants import violations
from tests.crashes.trial import Trial

WHOLE = os.environ.get("TESTS_CRASHES") == "all"
SEED = int(os.environ.get("TESTS_SEED", "1"))

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="It looks for processes in /proc."),
    pytest.mark.timeout(7200 if WHOLE else 300),
]


def play(root, *, rough, **fuse):
    """Take one task through the pipeline. Gives whether the engine died, and what went wrong."""
    with Trial.open(root) as trial:
        if rough:
            trial.roughen()
        trial.add()
        if died := trial.launch(**fuse):
            assert not trial.launch()
        return died, violations(trial), trial.points()


def points_of(root, *, rough):
    _, wrong, points = play(root, rough=rough)
    assert not wrong, "It goes wrong with no crash."
    return points


def site(point):
    return point.rpartition(" #")[0]


def test_engine_killed_at_each_point(tmp_path):
    points = dict.fromkeys(points_of(tmp_path / "plain", rough=False), False)
    if WHOLE:  # Repairs and conflicts, at the places that a plain run does not reach.
        known = set(map(site, points))
        rough = points_of(tmp_path / "rough", rough=True)
        points |= {point: True for point in rough if site(point) not in known}
    # Traces are made on a timer, so only a slow run has their points.
    certain = sorted(point for point in points if " in tracing." not in point)
    chosen = [*points] if WHOLE else random.Random(SEED).sample(certain, 4)

    def crash(point):
        root = tmp_path / str(chosen.index(point))
        died, wrong, _ = play(root, rough=points[point], at=point)
        print(f"{point}: {wrong or ('sound' if died else 'not reached')}", flush=True)
        if not wrong:
            shutil.rmtree(root)
        return died, wrong

    with ThreadPoolExecutor(4 * os.cpu_count()) as pool:
        results = dict(zip(chosen, pool.map(crash, chosen), strict=True))

    kills = sum(died for died, _ in results.values())
    print(f"Killed at {kills} of {len(points)} points, in {len(set(map(site, points)))} places.")
    assert not {point: wrong for point, (_, wrong) in results.items() if wrong}
    assert kills >= 0.8 * len(chosen)  # A few points depend on which thread comes first.


def test_merge_that_a_dead_engine_began_is_not_taken_for_somebodys_work(tmp_path):
    died, wrong, _ = play(tmp_path, rough=True, at="before commit in conflicts.begin_merge #1")

    assert (died, wrong) == (True, {})


def test_engine_killed_at_random(tmp_path):
    dice, kills = random.Random(SEED), 0
    with Trial.open(tmp_path) as trial:
        trial.timon.config.set("max_running", 6)
        for _ in range(200 if WHOLE else 3):
            trial.add(depends_on=trial.heads[-1:] if dice.random() < 0.25 else [])

        while trial.launch(after=dice.randint(1, 200), delay=dice.uniform(0, 0.05)):
            kills += 1

        print(f"Killed {kills} times over {len(trial.heads)} tasks, with the seed {SEED}.")
        assert not violations(trial)
        assert kills
