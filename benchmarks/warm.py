"""From creating a code task to its agent's first instruction, with `npm ci` run and reused.

The packages are the usual tools of a TypeScript project. npm's cache is full on both sides.
"""

import json
import os
import sys
import time
from contextlib import ExitStack
from functools import partial

from measuring import in_turns, judge, program
from stage import Stage, wait_until

from timon_core.rules.team.inherited_environment import allowed

ROUNDS = 5
TOOLS = {
    "@types/jest": "29",
    "@types/node": "22",
    "eslint": "9",
    "jest": "29",
    "prettier": "3",
    "ts-jest": "29",
    "tsd": "0.31",
    "typescript": "5",
    "typescript-eslint": "8",
}
AGENT = 'now=$(date +%s.%N); node_modules/.bin/tsc --version && echo "$now" > "$0"'


def prepared(stage: Stage, limit_mb: int) -> Stage:
    """Only the way to a mirror of npm's registry is taken from this environment."""
    npm = program("npm")
    stage.env = allowed(os.environ, ()) | stage.env
    stage.env["PATH"] += f":{os.path.dirname(npm)}"  # noqa: PTH120
    repository = stage.repository("acme")
    (repository / "package.json").write_text(json.dumps({"name": "acme", "devDependencies": TOOLS}))
    (repository / ".gitignore").write_text("node_modules\n")
    stage.run("sh", "-c", "cd acme && npm install --package-lock-only && git add .")
    stage.run("git", "-C", "acme", "commit", "-m", "Add the tools")
    os.mkfifo(stage.folder / "started")
    stage.hire("sh", "-c", AGENT, stage.folder / "started")
    stage.timon.config.set("warm_limit_mb", limit_mb)
    stage.timon.projects.create("acme", cwd=str(repository), setup="npm ci --no-audit")
    stage.timon.agents.create("acme.coder", project="acme")
    stage.start_engine()
    return stage


def seconds(stage: Stage, *, with_spare: bool = True) -> float:
    if not with_spare:  # As for the second of several tasks that start together.
        stage.run("sh", "-c", "rm -r home/warm/acme/*/spare")
    created = time.time()
    stage.timon.tasks.create(title="Say when", project="acme")
    took = float((stage.folder / "started").read_text()) - created
    wait_until(lambda: not [*stage.home.glob("worktrees/acme/*")])
    wait_until(lambda: all((at / "spare").exists() for at in stage.home.glob("warm/acme/*")))
    return took


def main() -> bool:
    with ExitStack() as stack:
        cold, warm = (prepared(stack.enter_context(Stage()), limit) for limit in (0, 10_000))
        print(f"With npm's cache empty: {seconds(cold):.1f} s; and kept {seconds(warm):.1f} s")
        size = warm.run("sh", "-c", "du -sm home/warm/acme/*/files").split()[0]
        sides = (
            partial(seconds, cold),
            partial(seconds, warm),
            partial(seconds, warm, with_spare=False),
        )
        run, moved, copied = in_turns(ROUNDS, *sides)
    print(f"Copying its {size} MB, with no spare at hand {copied:.2f} s; ratio {copied / run:.2f}")
    return judge(f"Warm {moved:.2f} s; cold {run:.1f} s; ratio", moved / run, most=0.1)


if __name__ == "__main__":
    sys.exit(not main())
