"""From creating a task to its agent's first instruction, against huey polling every 10 ms."""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from measuring import in_turns, judge, program
from stage import Stage, wait_until

from timon_core.host.missions.fork_server import FORK_SERVER
from timon_core.host.missions.jobs import Command, Job

ROUNDS = 61
AGENT = ["sh", "-c", 'date +%s.%N > "$0"']
HUEY = """
import subprocess, sys, time
from huey import SqliteHuey

huey = SqliteHuey(filename="huey.db")

@huey.task()
def start(argv):
    subprocess.run(argv, check=True)

def produce():
    for _ in sys.stdin:
        created = time.time()
        start(sys.argv[1:])
        print(created, flush=True)
"""


def main() -> bool:
    consumer = Path(program("huey_consumer")).resolve()
    with Stage() as stage, FORK_SERVER.kept():
        os.mkfifo(started := stage.folder / "started")
        stage.hire(*AGENT, started)
        stage.timon.config.set("confinement", "off")  # What that adds has a benchmark of its own.
        stage.start_engine()
        (stage.folder / "peer.py").write_text(HUEY)
        stage.start(consumer, "peer.huey", "--quiet", "--delay=0.01", "--max-delay=0.01")
        produce = [consumer.with_name("python"), "-c", "import peer; peer.produce()"]
        with subprocess.Popen(
            [*produce, *AGENT, started],
            env=stage.env,
            cwd=stage.folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        ) as producer:

            def in_timon() -> float:
                created = time.time()
                stage.timon.tasks.create(title="Say when", type="chore", agent="worker")
                return created

            def in_huey() -> float:
                producer.stdin.write(b"\n")
                return float(producer.stdout.readline())

            def latency(create: Callable[[], float]) -> float:
                wait_until(lambda: not stage.timon.queue.status().busy)
                time.sleep(random.uniform(0.1, 0.11))  # At rest, and anywhere between two polls.
                created = create()
                return (float(started.read_text()) - created) * 1000

            def in_keeper() -> float:
                job = Job(Path(tempfile.mkdtemp(dir=stage.folder)))
                command = Command(argv=[*AGENT, str(started)], cwd=stage.folder, env={}, timeout=60)
                created = time.time()
                job.start(command, stage.folder / "no bell")
                return created

            sides = (partial(latency, each) for each in (in_timon, in_huey, in_keeper))
            timon, huey, keeper = in_turns(ROUNDS, *sides)
    print(f"Timon's keeper alone {keeper:.1f} ms; huey {huey:.1f} ms; ratio {keeper / huey:.1f}")
    return judge(f"Timon {timon:.1f} ms; huey {huey:.1f} ms; ratio", timon / huey, most=2)


if __name__ == "__main__":
    sys.exit(not main())
