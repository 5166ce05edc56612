"""`task create` and `task list` as whole processes, on a board of 10,000 tasks.

With no engine, the times are the processor's: on a busy machine, the wall clock favours the
shortest process. With one, they are the wall's, since its command server does most of the work.
"""

import contextlib
import resource
import sqlite3
import sys
from functools import partial

from measuring import in_turns, judge, program, timed
from stage import TIMON, Stage

TASKS = 10_000
ROUNDS = 21
COMMANDS = {
    "create": (["--title=New", "--description=Why"], ["New", "--body=Why"]),
    "list": ([], []),
}


def fill_hermes(stage: Stage, hermes: str) -> None:
    """Copies of one task that it made itself."""
    stage.run(hermes, "kanban", "create", "Task", "--body=What it is for")
    [path] = stage.folder.glob(".hermes/**/kanban.db")
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        _, *fields = database.execute("SELECT * FROM tasks").fetchone()
        database.executemany(
            f"INSERT INTO tasks VALUES (?{', ?' * len(fields)})",
            ([f"t_{n:08x}", *fields] for n in range(1, TASKS)),
        )


def used_by_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> bool:
    hermes, met = program("hermes"), []
    with Stage() as stage:
        stage.import_tasks(TASKS)
        fill_hermes(stage, hermes)
        for verb, (ours, theirs) in COMMANDS.items():
            commands = [
                [TIMON, "task", verb, *ours],
                [hermes, "kanban", verb, *theirs],
                [sys.executable, "-c", "pass"],
                [sys.executable, "-c", "import argparse, cattrs, peewee"],
            ]
            sides = [timed(partial(stage.run, *argv), used_by_children) for argv in commands]
            in_turns(1, *sides)  # Writes the byte code.
            timon, peer, python, imports = in_turns(ROUNDS, *sides)
            said = f"{verb}: Timon {timon:.0f} ms;"
            met += [
                judge(f"{said} hermes {peer:.0f} ms; ratio", timon / peer, most=0.5),
                judge(f"{said} python {python:.0f} ms; ratio", timon / python, most=11),
            ]
            print(f"{said} its libraries' import {imports:.0f} ms; ratio {timon / imports:.2f}")
        stage.timon.queue.pause()
        stage.start_engine()
        for verb, (ours, _) in COMMANDS.items():
            commands = [TIMON, "task", verb, *ours], [sys.executable, "-c", "pass"]
            sides = [timed(partial(stage.run, *argv)) for argv in commands]
            in_turns(1, *sides)  # Starts the server.
            timon, python = in_turns(ROUNDS, *sides)
            said = f"{verb}, with an engine: Timon {timon:.0f} ms; python {python:.0f} ms; ratio"
            met += [judge(said, timon / python, most=5)]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
