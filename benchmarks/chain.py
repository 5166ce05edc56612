"""Twenty code tasks, each needing the one before, against a shell script that does the same.

The script's reviewer runs the same `timon task done`, on a board that has no engine. The floor is
that script with a reviewer that tells nobody.
"""

import sys
from functools import partial

from measuring import in_turns, judge, timed
from stage import TIMON, Stage

TASKS = 20
ROUNDS = 3
AGENT = """
if [ "$TIMON_TASK_TYPE" = review ]; then
    git diff main...HEAD
    [ -n "$FLOOR" ] || timon task done "$TIMON_TASK_ID" --verdict approved
else
    echo "$TIMON_TASK_ID" >> work.txt && git add work.txt && git commit -qm "Task $TIMON_TASK_ID"
fi
"""
CHECK = "test -s work.txt"
SCRIPT = f"""
cd acme
for id in $(seq {TASKS}); do
    git worktree add -q -b "task-$id" ../tree main
    (
        cd ../tree
        export TIMON_TASK_ID="$id"
        TIMON_TASK_TYPE=code sh -ec "$0"
        TIMON_TASK_TYPE=review sh -ec "$0"
        git merge -q main
        sh -c '{CHECK}'
    )
    git merge -q --no-ff -m "Merge task $id" "task-$id"
    git worktree remove ../tree
    git branch -qd "task-$id"
done
"""


def set_up_project(stage: Stage) -> None:
    stage.hire("sh", "-ec", AGENT)
    stage.timon.projects.create("acme", cwd=str(stage.repository("acme")), check=CHECK)
    for role in ("coder", "reviewer"):  # A docs agent would get a task after each landing.
        stage.timon.agents.create(f"acme.{role}", project="acme")


def by_timon(confinement: str) -> float:
    with Stage() as stage:
        set_up_project(stage)
        stage.timon.config.set("confinement", confinement)
        before: list[int] = []
        for n in range(TASKS):
            task = stage.timon.tasks.create(title=f"Task {n}", project="acme", depends_on=before)
            before = [task.id]
        return seconds(stage, TIMON, "run", "--until-idle")


def by_script(*variables: str) -> float:
    with Stage() as stage:
        set_up_project(stage)
        for n in range(TASKS):
            stage.timon.tasks.create(title=f"Review {n}", type="review", project="acme")
        return seconds(stage, "env", *variables, "sh", "-ec", SCRIPT, AGENT)


def seconds(stage: Stage, *argv: object) -> float:
    milliseconds = timed(lambda: stage.run(*argv))()
    assert len(stage.run("git", "-C", "acme", "show", "main:work.txt").split()) == TASKS
    return milliseconds / 1000


if __name__ == "__main__":
    ours = partial(by_timon, "auto"), partial(by_timon, "off")
    confined, free, script, floor = in_turns(ROUNDS, *ours, by_script, lambda: by_script("FLOOR=1"))
    print(f"The script {script:.1f} s; its git alone {floor:.1f} s")
    met = [
        judge(f"Timon {name} {took:.1f} s; ratio", took / script, most=2)
        for name, took in (("confined", confined), ("unconfined", free))
    ]
    sys.exit(not all(met))
