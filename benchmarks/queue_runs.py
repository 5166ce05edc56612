"""How many runs of a slow check a backlog costs, with instant agents and default settings."""

import shlex
import sys

from measuring import judge
from stage import TIMON, Stage

SECONDS = 10  # Of the slow check.
AGENT = """
if [ "$TIMON_TASK_TYPE" = review ]; then
    timon task done "$TIMON_TASK_ID" --verdict approved
elif [ -e bug ]; then
    mv bug "$TIMON_TASK_ID.txt"
elif [ "$TIMON_TASK_ID" = "$(cat ~/culprit)" ]; then
    touch bug
else
    touch "$TIMON_TASK_ID.txt"
fi
"""
# The line of the log seeds the dice, so that each benchmark meets the same flakes.
FLAKY = "import random, sys; sys.exit(random.Random(sys.stdin.read()).random() < 1 / 3)"


class Queue(Stage):
    def __init__(self, check: str, tasks: int, *, culprit: int = 0, chained: bool = False) -> None:
        super().__init__()
        self.hire("sh", "-ec", AGENT)
        (self.folder / "culprit").write_text(str(culprit))
        cwd = str(self.repository("acme"))
        self.timon.projects.create("acme", cwd=cwd, check=f"echo run >> ~/runs; {check}")
        for role in ("coder", "reviewer"):
            self.timon.agents.create(f"acme.{role}", project="acme")
        self.ids: list[int] = []
        for n in range(tasks):
            needs = self.ids[-1:] if chained else []
            self.ids += [
                self.timon.tasks.create(title=f"T{n}", project="acme", depends_on=needs).id
            ]

    def work(self) -> int:
        """Gives the number of check runs that it took."""
        (self.folder / "runs").write_text("")
        self.run("sh", "-c", '"$0" run --until-idle || true', TIMON)
        return len((self.folder / "runs").read_text().split())

    def commit(self, name: str) -> None:
        self.run("sh", "-ec", f"cd acme; touch {name}; git add {name}; git commit -qm {name}")

    def landed(self) -> int:
        return sum(self.timon.tasks.get(id).delivery == "landed" for id in self.ids)

    def repaired(self) -> list[int]:
        return sorted(row.task_id for row in self.timon.queue.report().items if row.rounds > 1)


def all_good() -> bool:
    with Queue(f"sleep {SECONDS}", 12) as queue:
        runs = queue.work()
        assert queue.landed() == 12
    return judge("Runs for 12 good tasks:", runs, most=4)


def one_bad(culprit: int) -> bool:
    with Queue(f"sleep {SECONDS}; test ! -e bug", 16, culprit=culprit) as queue:
        runs = queue.work()
        assert (queue.landed(), queue.repaired()) == (16, [culprit])
    return judge(f"Runs for 16 tasks, of which #{culprit} is bad and repaired:", runs, most=12)


def red_base(tasks: int = 8) -> bool:
    with Queue(f"sleep {SECONDS}; test -e mended", tasks) as queue:
        met = judge(f"Runs for {tasks} tasks on a red base:", queue.work(), most=tasks + 4)
        for name in ("first", "second", "mended"):
            queue.commit(name)
            met &= judge(f"  after the commit `{name}`:", queue.work(), most=4)
        assert (queue.landed(), queue.repaired()) == (tasks, [])
    return met


def flakes(*, chained: bool) -> bool:
    check = f"wc -l < ~/runs | {shlex.join([sys.executable, '-c', FLAKY])}"
    with Queue(check, 30, chained=chained) as queue:
        runs, repaired = queue.work(), len(queue.repaired())
        assert queue.landed() == 30
    how = "one by one" if chained else "as they come"
    return judge(f"Repairs of 30 innocent tasks, {how}, in {runs} flaky runs:", repaired, most=1)


def hang(timeout: int = 30) -> bool:
    with Queue("[ ! -e bug ] || while sleep 1; do echo >> ~/hung; done", 8, culprit=5) as queue:
        queue.timon.config.set("check_timeout_ms", timeout * 1000)
        queue.work()
        assert (queue.landed(), queue.repaired()) == (8, [5])
        hung = len((queue.folder / "hung").read_text())
    return judge("Time-outs for one hanging task among 8:", hung / timeout, most=2.5)


if __name__ == "__main__":
    results = [all_good(), *map(one_bad, (1, 8, 16)), red_base(), hang()]
    results += [flakes(chained=False), flakes(chained=True)]
    sys.exit(not all(results))
