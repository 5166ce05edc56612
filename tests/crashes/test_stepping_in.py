"""A person sends back, cancels or takes over where an engine died, or is killed while doing so."""

import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from tests.crashes import invariants
from tests.crashes.test_crashes import SEED, WHOLE, points_of, pytestmark  # noqa: F401
from tests.crashes.trial import Trial
from timon_core import Conflict

CALLS = {
    "send_back": ("rounds.send_back", {"id": 1, "comment": "Add a note."}),
    "cancel": ("rounds.cancel", {"id": 1}),
    "take_over": ("rounds.take_over", {"id": 1}),
}
# A turn may be stopped and played again, so each leaves files of its own.
CODER = """TURN=$(mktemp -u XXXXXXXX); echo $TURN > committed-$TURN
git add committed-$TURN; git commit -qm Work; note committed $(git rev-parse HEAD)
echo $TURN > left-$TURN; note left left-$TURN
! grep -q "Add a note" "$PROMPT" || touch note"""
RULES = (
    invariants.lands_once,
    invariants.loses_nothing,
    invariants.lands_only_checked_trees,
    invariants.leaves_no_process,
    invariants.repository_is_sound,
    invariants.database_is_sound,
)


class Crash(NamedTuple):
    call: str
    of: str  # The engine, or the person's own process.
    at: str | None


def play(root, crash):
    """Gives whether something died, what the person was told, what went wrong, and the points."""
    with Trial.open(root) as trial:
        trial.cast("coder", CODER)
        trial.add()
        base, points = trial.repo.tip(), []
        if crash.of == "engine":
            died = trial.launch(at=crash.at)
        else:  # The work is blocked with a file that is in no commit.
            trial.cast("coder", f'{CODER}\ncall tasks.block "$TIMON_TASK_ID" reason=Stuck')
            trial.launch(), trial.take_points()
            trial.cast("coder", CODER)
            died, points = trial.launch(call=CALLS[crash.call], at=crash.at), trial.take_points()
        try:
            told, wrong = (
                "in time",
                [*go_on(trial, crash.call, trial.timon.call(*CALLS[crash.call]), base)],
            )
        except Conflict as refusal:
            trial.launch()
            sha = trial.task(1).merged_sha or "nothing"
            told, wrong = (
                "too late",
                [] if f"landed as {sha[:10]}" in str(refusal) else [str(refusal)],
            )
        wrong += [each for rule in RULES for each in rule(trial)]
        wrong += trial.repo.worktrees()[1:] + trial.repo.refs("refs/heads/timon")
        return died, told, wrong, points


def go_on(trial, call, result, base):
    """The person was in time. Yields what belies that, and takes the task to its end."""
    if call == "take_over":
        Path(result.path, "note").touch()
    if call != "send_back":
        trial.launch()
        if trial.repo.tip() != base:
            yield "It has landed all the same."
        if call == "cancel":
            trial.timon.tasks.update(1, status="PENDING")
        else:
            trial.timon.rounds.hand_back(1)
    trial.launch()
    if call != "cancel" and "note" not in trial.repo.git("ls-tree", "--name-only", "main").split():
        yield "It has landed without the change."


def choose(root):
    plain = [each.name for each in points_of(root, "plain") if " in spans." not in each.name]
    at_the_move = [name for name in plain if "spawn in" in name][-3:]
    engines = [Crash(call, "engine", at) for call in CALLS for at in plain]
    people = [
        Crash(call, "person", at)
        for call in (CALLS if WHOLE else ["cancel"])
        for at in play(root / call, Crash(call, "person", None))[-1]
    ]
    if WHOLE:
        return engines + people
    dice, engines = random.Random(SEED), sorted(engines)
    racing = [each for each in engines if each.at in at_the_move]
    return [*dice.sample(engines, 2), dice.choice(racing), dice.choice(people)]


def test_person_steps_in_at_each_point(tmp_path):
    chosen = choose(tmp_path)

    def crash(each):
        root = tmp_path / str(chosen.index(each))
        died, told, wrong, _ = play(root, each)
        print(f"{each}: {told}, {wrong or ('sound' if died else 'not reached')}", flush=True)
        if not wrong:
            shutil.rmtree(root)
        return died, wrong

    with ThreadPoolExecutor(4) as pool:
        results = dict(zip(chosen, pool.map(crash, chosen), strict=True))

    assert not {each: wrong for each, (_, wrong) in results.items() if wrong}
    assert sum(died for died, _ in results.values()) >= 0.7 * len(chosen)
