"""Forty independent tasks through code, review and a slow check, against their agents' time."""

import sys

from measuring import judge, timed
from stage import TIMON, Stage

TASKS, AGENTS = 40, 4
TURN, CHECK = 5, 10  # Seconds.
# A turn lasts that long with all that the agent does, since a model's would too.
AGENT = f"""
sleep {TURN} &
if [ "$TIMON_TASK_TYPE" = review ]; then
    timon task done "$TIMON_TASK_ID" --verdict approved
else
    echo work > "$TIMON_TASK_ID.txt" && git add . && git commit -qm "Task $TIMON_TASK_ID"
fi
wait
"""


def main() -> bool:
    with Stage() as stage:
        stage.hire("sh", "-ec", AGENT)
        stage.timon.config.set("max_running", AGENTS)
        repository = stage.repository("acme")
        stage.timon.projects.create("acme", cwd=str(repository), check=f"sleep {CHECK}")
        for role in ("coder", "reviewer"):
            stage.timon.agents.create(f"acme.{role}", project="acme")
        for n in range(TASKS):
            stage.timon.tasks.create(title=f"Task {n}", project="acme")
        took = timed(lambda: stage.run(TIMON, "run", "--until-idle"))() / 1000
        assert len([*repository.glob("*.txt")]) == TASKS
    alone = TASKS * 2 * TURN / AGENTS
    return judge(
        f"Timon {took:.0f} s; its agents alone {alone:.0f} s; ratio", took / alone, most=1.4
    )


if __name__ == "__main__":
    sys.exit(not main())
