"""Setting the demo up, running it, and showing what came of it."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import attrs

from timon_cli import layout
from timon_cli.demo import briefs
from timon_cli.parser import Options, Parser
from timon_cli.progress import watch
from timon_cli.terminal import Styled, say, say_json
from timon_cli.views import board
from timon_core import InvalidInput, Timon, Unavailable
from timon_core.foundation.json_values import to_json
from timon_core.records import Task
from timon_core.rules.errors import show
from timon_core.rules.team.agents import BUILT_IN_BACKENDS

_SCRIPTED = "scripted"
_BACKENDS = (_SCRIPTED, *BUILT_IN_BACKENDS)
_PROJECT = "textkit"
_ROLES = ("coder", "reviewer", "merger")  # A docs agent would get a task after each landing.


def add_flags(parser: Parser) -> None:
    parser.add_argument(
        "--backend",
        metavar="NAME",
        default=_SCRIPTED,
        help=f"Run on {' or '.join(BUILT_IN_BACKENDS)}, which spends tokens. "
        "By default, a scripted agent does the work, with no account and no network.",
    )


def execute(options: Options, *, as_json: bool) -> int:
    backend = options["backend"]
    _require_programs(backend)
    folder = Path(tempfile.mkdtemp(prefix="timon-demo-")).resolve()
    home = folder / "home"
    with Timon.open(home) as timon:
        repository = Path(str(timon.projects.demo_create(_PROJECT).cwd))
        tasks = _fill_board(timon, backend)
        if not as_json:
            _introduce(folder, backend, tasks)
        try:
            summary = watch(timon, quiet=as_json, until_idle=True, max_wait=60)
        finally:  # Nobody would think of looking for agents in a throwaway home.
            if timon.queue.status().working:
                timon.queue.stop()
        if summary.working:
            summary = attrs.evolve(summary, working=(), left=timon.queue.status().waiting)
    if as_json:
        say_json({**to_json(summary), "home": str(home), "repository": str(repository)})
    else:
        board.summary(summary)
        _show_around(folder, repository, home)
    return 0 if {task.id for task in tasks} <= {task.id for task in summary.landed} else 1


def _require_programs(backend: str) -> None:
    if backend not in _BACKENDS:
        raise InvalidInput(
            f"The demo cannot run on {show(backend)}.", f"Give one of {', '.join(_BACKENDS)}."
        )
    for program in ["git"] if backend == _SCRIPTED else ["git", backend]:
        if shutil.which(program) is None:
            raise Unavailable(f"{program} is not on the PATH.", "Install it, and try again.")


def _fill_board(timon: Timon, backend: str) -> list[Task]:
    if backend == _SCRIPTED:
        agent = [sys.executable, "-P", "-m", "timon_cli.demo.agent"]
        timon.backends.add(_SCRIPTED, command=shlex.join(agent))
        timon.config.set("confinement", "off")  # It is Timon's own code, and needs no bubblewrap.
    timon.config.set("retry_delay_ms", 1000)
    # Named on each agent, because TIMON_DEFAULT_BACKEND would win over the setting.
    for role in _ROLES:
        timon.agents.create(f"{_PROJECT}.{role}", project=_PROJECT, backend=backend)

    def add(brief: briefs.Brief, *after: Task) -> Task:
        return timon.tasks.create(
            title=brief.title,
            description=brief.description,
            project=_PROJECT,
            depends_on=[task.id for task in after],
        )

    slugify, count = add(briefs.SLUGIFY), add(briefs.COUNT)
    return [slugify, count, add(briefs.COMMAND_LINE, slugify, count)]


def _introduce(folder: Path, backend: str, tasks: list[Task]) -> None:
    if backend == _SCRIPTED:
        layout.paragraph(
            "The agent in this demo is scripted: it is no model, and needs no account or network. "
            "The worktrees, commits, checks and merges are real."
        )
    else:
        layout.paragraph(f"This runs {backend} on your account, and spends tokens.", style="yellow")
    say(f"The repository and a throwaway home are in {folder}.")
    layout.heading("Tasks")
    for task in tasks:
        after = " and ".join(f"#{id}" for id in task.depends_on)
        waits = Styled(f" (after {after})" if after else "", "dim")
        say(Styled(f"  #{task.id} ", "bold"), task.title, waits)
    layout.heading("Progress")


def _show_around(folder: Path, repository: Path, home: Path) -> None:
    layout.heading("History of main")
    graph = ("log", "--graph", "--no-color", "--no-show-signature", "--format=%h %s", "main")
    # Named outright, because under a git hook GIT_DIR points to the user's repository.
    git = ("git", f"--git-dir={repository / '.git'}")
    layout.quoted(subprocess.check_output([*git, *graph], text=True, errors="replace"))

    # After `pipx run`, or from a virtual environment that is not active, there is no `timon`.
    up = os.path.relpath(home, repository)
    program = "timon" if shutil.which("timon") else f"{up}/bin/timon"
    emptied = [f"{name}=" for name in ("TIMON_URL", "TIMON_TOKEN") if os.environ.get(name)]
    timon = " ".join([*emptied, f"TIMON_HOME={up}", program])
    layout.suggest(
        {
            "Look around": f"cd {shlex.quote(str(repository))}",
            "The board": f"{timon} task list",
            "What landed": f"{timon} report",
            "What agents said": f"{timon} task log 1",
            "Remove it all": f"rm -rf {shlex.quote(str(folder))}",
        }
    )
