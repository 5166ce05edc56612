"""A merge queue with no git and no processes, for the planner to work off."""

from itertools import count

from attrs import evolve

from timon_core.rules.delivery import merge_queue as planner
from timon_core.rules.delivery.check_runs import Run
from timon_core.rules.delivery.merge_queue import Entry, Facts, Tip

TIMEOUT_MS = 600_000
PASS_SECONDS = 10


class Model:
    """A tree is a set of changes. `check` gives its outcome; a pair in `clashes` conflicts."""

    def __init__(self, check=lambda tree: "passed", *, clashes=(), manual=False, has_check=True):
        self.check, self.clashes = check, [set(pair) for pair in clashes]
        self.options = {"manual": manual, "has_check": has_check, "timeout_ms": TIMEOUT_MS}
        self._ids, self._trees = count(1), {}
        self.base = self._commit(frozenset())
        self.entries, self.held, self.runs = {}, {}, []
        self.landed, self.rejected, self.conflicted, self.published = [], [], [], []
        self.bases = []  # Each tree that the queue has moved the base to.

    def _commit(self, changes):
        tip = Tip(f"c{next(self._ids)}", " ".join(sorted(map(str, changes))))
        self._trees[tip.commit] = changes
        return tip

    def changes(self, tip=None):
        return self._trees[(tip or self.base).commit]

    def add(self, *ids, **facts):
        for id in ids:
            self.entries[id] = Entry(task_id=id, since=len(self.runs), **facts)
        return self

    def commit(self, change):
        """As the user does. It lifts the holds."""
        self.base = self._commit(self.changes() | {change})
        self._lift()

    def _lift(self):
        self.entries |= {id: evolve(e, asked=len(self.runs)) for id, e in self.held.items()}
        self.held = {}

    def plan(self):
        entries = sorted(self.entries.values(), key=lambda entry: (entry.since, entry.task_id))
        return planner.plan(Facts(base=self.base, entries=entries, runs=self.runs, **self.options))

    def step(self):
        if action := self.plan():
            self._act(action)
        return action

    def settle(self):
        """Gives the number of check runs that it took."""
        before = len(self.runs)
        for _ in range(20_000):
            if not self.step():
                return len(self.runs) - before
        raise AssertionError("The queue never comes to rest.")

    def _act(self, action):
        match action:
            case planner.Build(id, onto):
                changes = self._trees[onto] | {id}
                clash = any(pair <= changes for pair in self.clashes)
                candidate = None if clash else self._commit(changes)
                self.entries[id] = evolve(self.entries[id], onto=onto, candidate=candidate)
            case planner.Check():
                self._run(action)
            case planner.Land(tasks, commit):
                top = [self.entries.pop(id) for id in tasks][-1].candidate
                assert top.commit == commit
                assert self.changes(top) == self.changes() | set(tasks), "It brings just its line."
                self.base = top
                self.bases.append(top.tree)
                self.landed += tasks
                self._lift()
            case planner.WaitForBase(tasks):
                self.held |= {id: self.entries.pop(id) for id in tasks}
            case planner.Reject(id):
                self.rejected.append(self.entries.pop(id).task_id)
            case planner.Resolve(id):
                self.conflicted.append(self.entries.pop(id).task_id)
            case planner.Publish(id):
                self.published.append(self.entries.pop(id))
            case _:
                raise AssertionError(action)

    def _run(self, check):
        outcome = self.check(self.changes(check.tip))
        run = Run(
            id=len(self.runs) + 1,
            purpose=check.purpose,
            tree=check.tip.tree,
            base_tree=self.base.tree,
            tasks=check.tasks,
            outcome=outcome,
            seconds=check.limit_ms / 1000 if outcome == "hung" else PASS_SECONDS,
        )
        self.runs.append(run)


def fails_with(*bad, outcome="failed"):
    return lambda tree: outcome if tree.intersection(bad) else "passed"


def passes_with(*needed):
    return lambda tree: "passed" if tree.issuperset(needed) else "failed"
