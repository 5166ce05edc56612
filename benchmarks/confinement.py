"""What confinement adds to the start of a process: from its command to its first instruction."""

import itertools
import os
import sys
import time
from pathlib import Path

from measuring import in_turns, judge
from stage import Stage

from timon_core.foundation.home import Home
from timon_core.host.confinement.project_checkout import Checkout
from timon_core.host.confinement.wall import Confinement, Openings
from timon_core.host.missions.fork_server import FORK_SERVER
from timon_core.host.missions.jobs import Command, Job
from timon_core.rules.confinement.policy import Reach

ROUNDS = 100

with Stage() as stage, FORK_SERVER.kept():
    # The machine's own toolchains and settings count, so HOME and PATH stay. It runs only `date`.
    env = {name: os.environ[name] for name in ("HOME", "PATH")}
    home, top, numbers = Home(stage.home), Path(sys.argv[-1]).resolve(), itertools.count()
    top = top if top.is_dir() else stage.repository("acme")
    (folder := home.worktree("acme", 1)).mkdir(parents=True)
    checkout = Checkout(top=top, git_dir=top / ".git", prefix="", base="main")
    wall = Confinement(home=home, hidden=[top], project="acme", checkout=checkout)

    def milliseconds(confined: bool) -> float:
        job, asked = Job(home.run(1, next(numbers))), time.time()
        command = Command(argv=["date", "+%s.%N"], cwd=folder, env=env, timeout=10)
        if confined:
            reach = Reach(writable=[folder], readable=[top])
            command = wall.command(command, reach, "agents", Openings(own_server=True))
        job.start(command, home.bell)
        job.wait()
        return (float(job.output()) - asked) * 1000

    free, confined = in_turns(ROUNDS, lambda: milliseconds(False), lambda: milliseconds(True))

print(f"Median ms to the start: {free:.1f} unconfined, {confined:.1f} confined.")
sys.exit(not judge("Added ms:", confined - free, most=30))
