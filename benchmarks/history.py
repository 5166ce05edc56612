"""A tick, a page of the list and `task why`, behind 1,000,000 finished tasks and behind 1,000.

The past is one chain that really landed, copied with its missions, runs, spend and events.
"""

import contextlib
import sqlite3
import sys
import time
from collections.abc import Callable

from chain import set_up_project
from measuring import in_turns, judge, timed
from stage import TIMON, Stage

from timon_core import Timon

SIZES = (1_000, 1_000_000)
ROUNDS = 21
TABLES = ("task", "mission", "run", "spend", "token", "remark", "landing", "event")
KEYS = ("id", "task_id", "chain_id", "mission_id", "run_id", "closed_order")
# What copy `n` holds instead. It is ten minutes older than the one before.
CHANGED = {key: f"{key} + n * 100" for key in KEYS} | {
    "digest": "digest || n",
    "at": "strftime('%Y-%m-%dT%H:%M:%f000+00:00', at, (-10 * n) || ' minutes')",
    "traced": "1",
}


def fill(stage: Stage, finished: int) -> dict[str, Callable[[], object]]:
    """Gives what is to be timed. Twenty tasks wait for one that is blocked."""
    timon: Timon = stage.timon
    set_up_project(stage)
    timon.config.set("backup.enabled", "off")
    timon.tasks.create(title="Landed", project="acme")
    stage.run(TIMON, "run", "--until-idle")
    with contextlib.closing(sqlite3.connect(stage.home / "timon.db")) as database, database:
        database.create_function("casefold", 1, str.casefold, deterministic=True)
        copies = finished // timon.tasks.count().done
        for table in TABLES:
            names = [name for _, name, *_ in database.execute(f"PRAGMA table_info({table})")]
            columns = ", ".join(f'"{name}"' for name in names)
            values = ", ".join(CHANGED.get(name, f'"{name}"') for name in names)
            database.execute(f"""
                WITH copy(n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM copy WHERE n < {copies})
                INSERT INTO {table} ({columns}) SELECT {values} FROM copy CROSS JOIN {table}
            """)
    assert timon.tasks.count().done >= finished
    stuck = timon.tasks.create(title="Stuck", project="acme")
    timon.tasks.block(stuck.id, reason="It needs a person.")
    for n in range(20):
        last = timon.tasks.create(title=f"Task {n}", project="acme", depends_on=[stuck.id])
    return {
        "tick": timon.engine.tick,
        "list page": timon.tasks.list,
        "task why": lambda: timon.tasks.why(last.id),
    }


def main() -> bool:
    met = []
    with Stage() as small, Stage() as large:
        boards = [fill(small, SIZES[0]), fill(large, SIZES[1])]
        for name in boards[0]:
            few, many = in_turns(ROUNDS, *(timed(b[name], time.process_time) for b in boards))
            said = f"{name}: 1,000 tasks {few:.1f} ms; 1,000,000 tasks {many:.1f} ms; ratio"
            met += [judge(said, many / few, most=1.2)]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
