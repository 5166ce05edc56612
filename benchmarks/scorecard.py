"""The scorecard, the report and the list of what needs a person, behind 10,000 landed chains."""

import sys
import time

from history import fill
from measuring import in_turns, judge, timed
from stage import Stage

CHAINS = 10_000
ROUNDS = 7

if __name__ == "__main__":
    with Stage() as stage:
        fill(stage, 3 * CHAINS)  # Each has a review and a merge.
        timon = stage.timon
        assert timon.queue.scorecard().total.landed >= CHAINS
        calls = {
            "scorecard": timon.queue.scorecard,
            "report of 100": timon.queue.report,
            "needs you": timon.inbox.get,
        }
        figures = in_turns(ROUNDS, *(timed(each, time.process_time) for each in calls.values()))
    met = [judge(f"{name}: ms", ms, most=1000) for name, ms in zip(calls, figures, strict=True)]
    sys.exit(not all(met))
