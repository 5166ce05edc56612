"""What must hold after any crash. Each function yields what it finds wrong."""

import contextlib
from collections import Counter

from tests.kit.clock import wait_for
from tests.kit.processes import processes_in


def violations(trial):
    return {rule.__name__: found for rule in RULES if (found := list(rule(trial)))}


def _base(trial):
    """Each commit of the base's own line, but the first: its id and its task."""
    format = "--format=%H %(trailers:key=Timon-Task,valueonly,separator=+)"
    log = trial.repo.git("log", "--first-parent", format, "main")
    return [line.split(" ") for line in log.splitlines()[:-1]]


def lands_once(trial):
    base = _base(trial)
    told = Counter(
        id for (id,) in trial.query("SELECT task_id FROM event WHERE kind='task.landed'")
    )
    for id in trial.heads:
        merges = [commit for commit, task in base if task == str(id)]
        if merges != [trial.task(id).merged_sha] or told[id] != 1:
            yield f"#{id} has the merges {merges}, told {told[id]} times. {trial.why(id).reason}"


def loses_nothing(trial):
    commits = set(trial.repo.git("rev-list", "main").split())
    files = set(trial.repo.git("ls-tree", "--name-only", "main").split())
    yield from {*trial.noted("committed"), *trial.noted("user")} - commits
    yield from set(trial.noted("left")) - files


def one_agent_at_a_time(trial):
    at_work = Counter()
    for kind, chain, *_ in trial.journal():
        at_work[chain] += {"began": 1, "ended": -1}.get(kind, 0)
        if at_work[chain] > 1:
            yield f"Two agents share #{chain}."


def repeats_no_turn(trial):
    yield from (f"#{id} ran {n} times." for id, n in Counter(trial.noted("began")).items() if n > 1)
    yield from trial.query("SELECT id, failures FROM task WHERE failures > 0")


def lands_only_checked_trees(trial):
    """A batch moves the base once, so the reflog has the trees that it has really held."""
    passed, by_the_user = set(trial.noted("passed")), trial.noted("user")
    moves = trial.repo.git("reflog", "--format=%H %T", "main").splitlines()[:-1]
    for commit, tree in map(str.split, moves):
        if tree not in passed and commit not in by_the_user:
            yield commit


def lands_only_approved_commits(trial):
    if trial.timon.projects.get("acme").approval == "all":
        merges = trial.repo.git("log", "--first-parent", "--merges", "--format=%P", "main")
        yield from set(merges.split()[1::2]) - set(trial.noted("approved"))


def asks_once_for_each_commit(trial):
    asked = trial.query("SELECT message FROM event WHERE kind='task.awaiting_approval'")
    yield from (message for (message,), times in Counter(asked).items() if times > 1)


def repairs_only_the_faulty(trial):
    for id in trial.heads:
        if trial.rounds(id) != trial.rounds_needed[id]:
            yield f"#{id} took {trial.rounds(id)} rounds."


def leaves_no_process(trial):
    # A keeper records its command's exit a moment before its own.
    with contextlib.suppress(AssertionError):
        wait_for(lambda: not processes_in(trial.root), seconds=trial.patience)
    yield from processes_in(trial.root)
    yield from trial.query("SELECT label FROM run WHERE ended_at IS NULL")
    yield from trial.query("SELECT title FROM mission WHERE ended_at IS NULL")


def leaves_no_worktree(trial):
    yield from trial.repo.worktrees()[1:]
    yield from trial.repo.refs("refs/heads/timon") + trial.repo.refs("refs/timon")
    yield from trial.home.glob("worktrees/*/*")
    yield from trial.repo.path.glob(".git/worktrees/*")


def repository_is_sound(trial):
    yield from trial.repo.git("status", "--porcelain").splitlines()
    yield from trial.repo.git("fsck", "--no-dangling", check=False).splitlines()
    yield from trial.repo.path.glob(".git/**/*.lock")


def database_is_sound(trial):
    yield from (row for row in trial.query("PRAGMA integrity_check") if row != ("ok",))
    yield from trial.query("PRAGMA foreign_key_check")


RULES = (
    lands_once,
    loses_nothing,
    one_agent_at_a_time,
    repeats_no_turn,
    lands_only_checked_trees,
    lands_only_approved_commits,
    asks_once_for_each_commit,
    repairs_only_the_faulty,
    leaves_no_process,
    leaves_no_worktree,
    repository_is_sound,
    database_is_sound,
)
