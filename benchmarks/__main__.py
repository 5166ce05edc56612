"""`python benchmarks` runs each in a process of its own, and fails if any misses a target."""

import os
import subprocess
import sys
from pathlib import Path

ALL = (
    "dispatch",
    "confinement",
    "slow_remote",
    "warm",
    "chain",
    "throughput",
    "commands",
    "history",
    "scorecard",
    "api",
    "crowd",
    "board",
    "diff",
    "importing",
    "guards",
    "queue_runs",
    "first_request",
)

failed = []
for name in ALL:
    print(f"\n{name} ({os.cpu_count()} cores, load {os.getloadavg()[0]:.1f})", flush=True)
    if subprocess.call([sys.executable, Path(__file__).with_name(f"{name}.py")]):
        failed.append(name)
sys.exit(f"\nMissed a target, or did not run: {', '.join(failed)}." if failed else 0)
