"""An idle engine, then 100 agents that stream at once and all close their tasks at once."""

import os
import re
import sys
import time
from pathlib import Path

from measuring import judge
from stage import Stage, wait_until

AGENTS = 100
SECONDS = 30
AGENT = """
touch "$0/up-$TIMON_TASK_ID"
until [ -e "$0/enough" ]; do seq -f 'Line %g of what the agent is saying' 10; sleep 1; done
timon task done "$TIMON_TASK_ID" --summary 'Closed by command'
"""


def percent_of_a_core(pid: int) -> float:
    def used() -> float:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    before = used()
    time.sleep(SECONDS)
    return (used() - before) / SECONDS * 100


def peak_megabytes(pid: int) -> float:
    return int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def main() -> bool:
    with Stage() as stage:
        tasks = stage.timon.tasks
        stage.hire("sh", "-ec", AGENT, stage.folder)
        stage.timon.config.set("max_running", AGENTS)
        stage.timon.backups.create()  # Or the engine would start with one.
        engine = stage.start_engine()
        idle = percent_of_a_core(engine.pid)

        for n in range(AGENTS):
            tasks.create(title=f"Task {n}", type="chore", agent="worker")
        wait_until(lambda: len(list(stage.folder.glob("up-*"))) == AGENTS)
        streaming = percent_of_a_core(engine.pid)
        (stage.folder / "enough").touch()
        wait_until(lambda: not stage.timon.queue.status().busy, seconds=900)

        page = tasks.list(status="DONE", limit=AGENTS).items
        clean = sum(task.summary == "Closed by command" and not task.failures for task in page)
        errors = AGENTS - clean + len((stage.folder / "stderr").read_text().splitlines())
        memory = peak_megabytes(engine.pid)
    print(f"engine while they stream, % of a core: {streaming:.2f}")
    met = [
        judge("idle engine, % of a core:", idle, most=0.5),
        judge("engine's peak memory, MB:", memory, most=150),
        judge("failed closes and errors of the engine:", errors, most=0),
    ]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
