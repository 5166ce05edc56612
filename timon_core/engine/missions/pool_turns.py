"""A turn on a pool. To the engine it is a job like any other, whose command is the relay.

What the worker needs waits, sealed, in the job's folder. The worker fills the job's spool, and
ends by giving the exit of the agent's process.
"""

import json
import sys
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from attrs import frozen

from timon_core.backends.turn_rights import Turn
from timon_core.engine.missions.turn_command import Assignment, Launcher
from timon_core.engine.step import Step
from timon_core.foundation.callers import AccountRow
from timon_core.foundation.json_values import read_result, to_json
from timon_core.foundation.sealing import seal
from timon_core.host.delivery.worktrees import snapshots
from timon_core.host.missions.jobs import Command, Job
from timon_core.host.missions.shell import child_environment
from timon_core.operations.delivery.worktree_lifecycle import sole_use, work_folder
from timon_core.operations.team.confinement import checkout_of
from timon_core.rules.access.permissions import OWNER_ID
from timon_core.rules.errors import Conflict
from timon_core.rules.team.agents import Backend
from timon_core.store.board.tasks import TaskRow, needs_of
from timon_core.store.missions.missions import MissionRow
from timon_core.store.missions.sessions import in_session
from timon_core.store.team.backends import backend_named
from timon_core.store.team.projects import ProjectRow

_SOME_URL = "http://timon.invalid"  # Each worker puts in the one under which it reaches Timon.
_SLACK = 1800  # Seconds. The worker keeps the turn's time, so the relay's limit is a backstop.


@frozen(kw_only=True)
class Checkout:
    """The code that a turn starts from."""

    project: str
    folder: Path  # Below the home.
    branch: str
    base: str
    base_tip: str
    parcel: str  # Its snapshot, by the name that stored turns and the protocol have.
    needed: Sequence[str]  # The commits of dependencies that it may be told to merge.
    copied: Sequence[str]
    identity: Mapping[str, str]  # Git settings.
    comes_back: bool


@frozen(kw_only=True)
class File:
    path: Path  # Below the home.
    content: bytes
    executable: bool


@frozen(kw_only=True)
class PoolTurn:
    """All that a worker needs for one turn. It holds secrets."""

    mission_id: int  # Of the mission that began its session.
    label: str
    home: Path
    turn: Turn
    backend: Backend
    checkout: Checkout
    files: Sequence[File]
    setup: str | None
    pass_env: Sequence[str]
    hosts: Sequence[str]
    mirrors: Sequence[str]
    web: bool
    turn_timeout_ms: int
    silence_timeout_ms: int
    check_timeout_ms: int

    def turn_at(self, root: Path, url: str) -> Turn:
        """The turn, for a worker that lays out its folders below `root` as the home does."""
        text = json.dumps(to_json(self.turn))
        for ours, theirs in (f"{self.home}/", f"{root}/"), (_SOME_URL, url):
            text = text.replace(json.dumps(ours)[1:-1], json.dumps(theirs)[1:-1])
        return read_result(json.loads(text), Turn)


def queue_of(pool: str) -> str:
    """For inside a transaction. Two homes that share a Temporal server have different queues."""
    home = zlib.crc32(AccountRow.by_id(OWNER_ID).created_at.isoformat().encode())
    return f"timon-{pool}-{home:08x}"


def offer_to_pool(step: Step, mission: MissionRow, work: Assignment, job: Job) -> Command:
    assert mission.pool is not None
    home = step.home
    with step.reading() as (tx, task):
        project, settings = ProjectRow.by_id(task.project_id), tx.settings
        backend, queue = backend_named(mission.backend), queue_of(mission.pool)
        first = in_session(mission)[0]
    checkout = _checkout(step, task, project)
    launcher = Launcher(session=step.session, url=_SOME_URL, writing=step.writing, binary="")
    turn = launcher.turn(mission, work, job)
    copied = (home.path / checkout.folder / path for path in checkout.copied)
    users_checkout = checkout_of(project)
    pool_turn = PoolTurn(
        mission_id=first.id,
        label=f"#{task.id} {task.title}",
        home=home.path,
        turn=turn,
        backend=backend,
        checkout=checkout,
        files=[*_files(home.path, [*copied, *(f for at in turn.readable for f in at.rglob("*"))])],
        setup=project.setup if task.in_worktree else None,
        pass_env=project.pass_env,
        hosts=project.allow_host,
        mirrors=users_checkout.mirrors() if users_checkout else (),
        web=work.web,
        turn_timeout_ms=settings.turn_timeout_ms,
        silence_timeout_ms=settings.silence_timeout_ms,
        check_timeout_ms=settings.check_timeout_ms,
    )
    (job.folder / "checkout").write_text(json.dumps(to_json(checkout)))
    (job.folder / "order").write_text(seal(home, json.dumps(to_json(pool_turn))))
    arguments = settings.temporal_address, queue, job.folder, settings.worker_timeout_ms / 1000
    return Command(
        argv=[sys.executable, "-P", "-m", "timon_core.pools.relay", *map(str, arguments)],
        cwd=job.folder,
        env=child_environment(home, ["TEMPORAL_*", "PYTHONPATH"]),
        timeout=(settings.turn_timeout_ms + settings.check_timeout_ms) / 1000 + _SLACK,
        one_stream=False,
    )


def _checkout(step: Step, task: TaskRow, project: ProjectRow) -> Checkout:
    """A task that has no worktree gets a copy of the base."""
    with sole_use(step.session, task.head_id):
        work = work_folder(step.session, task.head_id)
        git, base_tip = work.repository.git, work.repository.base_tip()
        if not task.in_worktree:
            snapshot = snapshots.make(git, f"{base_tip}^{{tree}}", [base_tip])
        elif problem := work.return_to_branch():
            raise Conflict(f"{work.folder} cannot be sent to a pool.", problem)
        else:
            snapshot = snapshots.pack(work)
    with step.reading():
        needs = [each for each in needs_of(task.head_id) if each.project_id == project.id]
    identity = {key: git.attempt("config", key).out for key in ("user.name", "user.email")}
    return Checkout(
        project=project.slug,
        folder=work.folder.relative_to(step.home.path),
        branch=work.branch,
        base=work.repository.base_name(),
        base_tip=base_tip,
        parcel=snapshot,
        needed=[each.commit for each in needs if each.commit and not each.released],
        copied=work.copied,
        identity={key: value for key, value in identity.items() if value},
        comes_back=task.in_worktree and task.type != "review",
    )


def _files(home: Path, paths: Sequence[Path]) -> Iterator[File]:
    """Links stay behind: an agent may have aimed one at the vault's key."""
    for path in paths:
        if path.is_file() and path.resolve() == path:
            executable = bool(path.stat().st_mode & 0o100)
            yield File(
                path=path.relative_to(home), content=path.read_bytes(), executable=executable
            )
