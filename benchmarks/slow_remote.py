"""From creating a task to its agent's start, while another project's remote hangs."""

import os
import sys
import time

from measuring import judge
from stage import Stage, wait_until

ROUNDS = 7


def latency() -> float:
    """At the worst moment: four tasks hold every slot, and their fetch has only just begun."""
    with Stage() as stage:
        os.mkfifo(started := stage.folder / "started")
        asked, answer = stage.folder / "asked", stage.folder / "answer"
        stage.hire("sh", "-c", 'date +%s.%N > "$0"', started)
        hung = stage.repository("hung")
        stage.run("git", "-C", hung, "remote", "add", "origin", stage.repository("origin"))
        hang = f"touch {asked}; until [ -e {answer} ]; do sleep 0.1; done; git upload-pack"
        stage.timon.projects.create("hung", cwd=str(hung), remote="origin")
        stage.timon.projects.create("other", cwd=str(stage.repository("other")))
        stage.run("git", "-C", hung, "config", "remote.origin.uploadpack", hang)
        for _ in range(4):
            stage.timon.tasks.create(title="Wait", project="hung")
        stage.start_engine()
        wait_until(asked.exists)
        created = time.time()
        stage.timon.tasks.create(title="Say when", project="other")
        seconds = float(started.read_text()) - created
        answer.touch()
        return seconds


if __name__ == "__main__":
    slowest = max(latency() for _ in range(ROUNDS))
    sys.exit(not judge(f"Seconds to the start, the slowest of {ROUNDS}:", slowest, most=1))
