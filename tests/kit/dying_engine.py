"""Engines that are killed with SIGKILL at every move of a workflow, until one finds nothing to do.

They take turns: one dies when it has made a move and not committed it, and the next when it has.
Each prints where it died.
"""

import itertools
import os
import signal
import sys

from timon_core import Timon
from timon_core.engine.automation import workflows
from timon_core.operations.automation import workflow_steps


def live(moment):
    make, advance, moved = workflow_steps.make, workflows._advance, []

    def die(when):
        if when == moment and moved:
            print(when, moved[-1], flush=True)
            os.kill(os.getpid(), signal.SIGKILL)

    def making(walk, visit, move):
        make(walk, visit, move)
        moved.append(visit.node_id)
        die("uncommitted")

    def advancing(session, id):
        advance(session, id)
        die("committed")

    workflow_steps.make, workflows._advance = making, advancing
    Timon.open().engine.run(until_idle=True)


if __name__ == "__main__":
    Timon.catalog()  # Imported once, so that each life is short.
    for moment in itertools.cycle(("uncommitted", "committed")):
        if os.fork() == 0:
            live(moment)
            sys.exit()
        if (code := os.waitstatus_to_exitcode(os.wait()[1])) != -signal.SIGKILL:
            sys.exit(code)
