"""The command that starts one turn of an agent."""

import os
import shlex
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from attrs import evolve, frozen

from timon_core.backends import driver_for
from timon_core.backends.binaries import find_binary
from timon_core.backends.turn_rights import Turn
from timon_core.engine.missions.confined_turns import OWN_SERVER, confined
from timon_core.engine.missions.toolsets import tools_for
from timon_core.engine.missions.turn_endings import open_spend
from timon_core.engine.step import environment
from timon_core.foundation.callers import check_may_work, issue_token, revoke_mission_tokens
from timon_core.foundation.home import Home
from timon_core.foundation.session import Session
from timon_core.foundation.transaction import Transaction
from timon_core.host.missions.jobs import Bridge, Command, Job
from timon_core.host.team.chromium import Chromium
from timon_core.operations.team.confinement import in_force
from timon_core.operations.team.forge_access import token_variables
from timon_core.operations.team.grants import permissions_on_base
from timon_core.rules.access.settings import Settings
from timon_core.rules.cards.commands import prompts
from timon_core.rules.confinement.policy import Reach
from timon_core.rules.missions.turns import Ending
from timon_core.rules.team.agents import TRUST_OF, Backend
from timon_core.store.missions.missions import MissionRow
from timon_core.store.missions.sessions import in_session
from timon_core.store.team.backends import backend_named

# Opens a transaction, unless the turn has been called off in the meantime.
Fenced = Callable[[], AbstractContextManager[tuple[Transaction, object]]]


@frozen(kw_only=True)
class Assignment:
    """What differs between the turn of a task and that of a conversation."""

    cwd: Path
    reach: Reach  # All that is its own, if it is confined. It includes `cwd`.
    prompt: str
    purpose: Literal["edit", "check", "read"]
    skills: Sequence[str]
    env: Mapping[str, str]
    readable: Sequence[Path] = ()
    git_folders: Sequence[Path] = ()
    web: bool = False  # Confined, it still gets the public web.
    checkout: Path | None = None  # The top of its worktree.


class LedgerAt(NamedTuple):
    """Where a live turn books its calls."""

    bridge: str  # The module that is run.
    address: Mapping[str, object]


@frozen(kw_only=True)
class Launcher:
    session: Session
    url: str | None
    writing: Fenced
    binary: str

    @property
    def home(self) -> Home:
        return self.session.home

    def command(self, mission: MissionRow, work: Assignment, job: Job) -> Command:
        with self.session.reading() as tx:
            project = mission.project()
            backend, settings = backend_named(mission.backend), tx.settings
            first, withheld = in_session(mission)[0], token_variables()
        confinement = in_force(self.session, project, work.cwd)
        launcher = evolve(self, url=self.url or OWN_SERVER) if confinement else self
        turn = launcher.turn(mission, work, job)
        variables = [name for name in driver_for(backend).variables if name not in withheld]
        env = environment(self.home, project, *variables, checkout=work.checkout)
        turn = evolve(turn, env={**env, **turn.env})
        address = {"home": str(self.home.path), "run_id": int(job.folder.name)}
        command = partial(
            command_of,
            ledger=LedgerAt("timon_core.engine.missions.bridge", address),
            home=self.home,
            backend=backend,
            timeout_ms=settings.turn_timeout_ms,
            silence_ms=settings.silence_timeout_ms,
        )
        if confinement is None:
            return command(turn)
        if project and "timon-browser" in turn.mcp_servers:
            Chromium(self.home, project.slug).show_servers_of(job)
        state = self.home.cli_state(first.task_id, first.id)
        return confined(
            confinement, turn, backend, command, reach=work.reach, state=state, web=work.web
        )

    def turn(self, mission: MissionRow, work: Assignment, job: Job) -> Turn:
        """Book the turn, and gather what it is given. Its `env` lacks the machine's own."""
        with self.session.reading():
            project = mission.project()
        asks = prompts(mission.backend, driven=mission.driven)
        on_base = permissions_on_base(self.home, project, asks=asks)
        with self.writing() as (tx, _):
            excluded_tools = mission.agent().excluded_tools
            open_spend(tx, mission)
            mission.change(folder=str(work.cwd))
            way_in = self._way_in(tx, mission)
            turn_tools = tools_for(self.home, mission, work.skills, way_in, job.folder)
        env = {**turn_tools.env, **way_in, **work.env}
        job.own_folder.mkdir(exist_ok=True)
        return Turn(
            binary=self.binary,
            folder=job.own_folder,
            cwd=work.cwd,
            env=env | {"TIMON_MODEL": mission.model or "", "PWD": str(work.cwd)},
            instructions=turn_tools.instructions + on_base.instructions,
            prompt=work.prompt,
            resume=mission.session_id,
            model=mission.model,
            trust=TRUST_OF[mission.permission_mode],
            attended=mission.driven,
            purpose=work.purpose,
            check=project.check if project else None,
            setup=project.setup if project else None,
            grants=[*turn_tools.grants, *on_base.allow],
            excluded_tools=[*excluded_tools, *on_base.deny],
            readable=[*work.readable, *turn_tools.copy_skills()],
            git_folders=work.git_folders,
            mcp_servers=turn_tools.mcp_servers,
            declared_by_agents=turn_tools.declared_by_agents,
        )

    def _way_in(self, tx: Transaction, mission: MissionRow) -> dict[str, str]:
        check_may_work(mission.account_id, mission.project_id)
        # An engine may have died after making a token and before starting the process.
        revoke_mission_tokens(mission.id, tx.now)
        _, token = issue_token(
            account_id=mission.account_id,
            label=mission.agent().name,
            mission_id=mission.id,
            task_id=mission.task_id,
            project_id=mission.project_id,
            created_at=tx.now,
        )
        where = {"TIMON_URL": self.url} if self.url else {"TIMON_HOME": str(self.home.path)}
        return where | {"TIMON_TOKEN": token, "TIMON_MISSION_ID": str(mission.id)}


def binary_of(backend: Backend, settings: Settings) -> str | Ending:
    """The path of a built-in CLI, or how a turn ends without it. A command backend has none."""
    if backend.acp and backend.command:
        program = shlex.split(backend.command)[0]
        in_its_folder = os.sep in program and not Path(program).is_absolute()
        if not (in_its_folder or shutil.which(program)):
            return Ending("missing", f"The program {program} was not found.")
    if backend.command is not None:
        return ""
    wanted = settings.binary(backend.name)
    return find_binary(wanted) or Ending("missing", f"The program {wanted} was not found.")


def command_of(
    turn: Turn, backend: Backend, timeout_ms: int, silence_ms: int, ledger: LedgerAt, home: Home
) -> Command:
    invocation = driver_for(backend).invocation(turn)
    bridge = None
    if live := invocation.live:
        bridge = Bridge(
            argv=[sys.executable, "-P", "-X", "utf8", "-m", ledger.bridge],
            env=dict(os.environ),  # Some are settings.
            order={"dialogue": live.dialogue, "opening": live.opening, "ledger": ledger.address},
            start_lock=home.lock(f"start-{backend.name}") if live.starts_alone else None,
        )
    return Command(
        argv=invocation.argv,
        cwd=turn.cwd,
        env=invocation.env,
        stdin=invocation.stdin,
        timeout=timeout_ms / 1000,
        one_stream=False,
        # A program of the user's may well say nothing until it has finished.
        silence=silence_ms / 1000 if backend.is_live else None,
        last_words=invocation.last_words,
        bridge=bridge,
    )
