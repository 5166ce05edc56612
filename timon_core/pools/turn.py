"""One turn on a worker, from the claim to the last delivery."""

import logging
import signal
import threading
import time
import uuid
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TypeVar, get_args

from attrs import evolve, frozen

from timon_core.backends import driver_for
from timon_core.backends.turn_rights import Turn
from timon_core.engine.missions.confined_turns import confined
from timon_core.engine.missions.pool_turns import PoolTurn
from timon_core.engine.missions.turn_command import LedgerAt, command_of
from timon_core.foundation.home import Home
from timon_core.host.confinement.wall import Confinement
from timon_core.host.delivery.worktrees import snapshots
from timon_core.host.delivery.worktrees.worktree import WorkFolder
from timon_core.host.folder_removal import remove_folder
from timon_core.host.missions.jobs import Command, Exit, Job
from timon_core.host.missions.shell import child_environment, script_command
from timon_core.pools.checkouts import below, check_out, lay_out, outgoing, reach_of
from timon_core.pools.coordinator_client import Coordinator
from timon_core.pools.messages import Chunk, Report, Spool
from timon_core.rules.confinement.policy import Reach
from timon_core.rules.errors import Conflict, GitFailed, TimonError, Unavailable
from timon_core.rules.missions.quoting import with_output

T = TypeVar("T")

_REPORT_EVERY = 1.0  # Seconds, like those below.
_SAVE_EVERY = 60.0  # For what is not committed. A commit goes at once.
_PATIENCE = 600.0  # With a Timon that does not answer. Then the agent is stopped.
_PATIENCE_WHEN_STOPPED = 10.0
_CHUNK = 4 << 20  # Bytes.

log = logging.getLogger("timon.worker")


@frozen(kw_only=True)
class Post:
    """What all of a worker's turns share."""

    name: str
    home: Home
    coordinator: Coordinator
    binaries: Mapping[str, str]
    confinement: Confinement | None
    lock: Path  # Held while the worker lives.


class WorkerTurn:
    def __init__(self, post: Post, run_id: int) -> None:
        self.stopped = threading.Event()
        self._post = post
        self._run_id = run_id
        self._ticket = uuid.uuid4().hex
        self._sent: dict[Spool, int] = dict.fromkeys(get_args(Spool), 0)
        self._delivered = self._tip = ""
        self._save_at = time.monotonic() + _SAVE_EVERY

    def work(self) -> None:
        """Never raises: Temporal would store the error's text."""
        try:
            self._pool_turn = pool_turn = self._ask(self._post.coordinator.claim, self._post.name)
            log.info("Took %s", pool_turn.label)
            # Named after the mission, since a CLI looks for a session under the folder's path.
            self._root = self._post.home.path / "missions" / str(pool_turn.mission_id)
            set_aside(self._post.home, self._root)
            self._job = Job(self._root / "turn")
            self._job.make_folder()
            self._see_through(pool_turn)
        except Exception as error:
            expected = isinstance(error, TimonError | OSError)
            log.warning("Gave up run %s: %s", self._run_id, error, exc_info=not expected)

    def _see_through(self, pool_turn: PoolTurn) -> None:
        self._unsaved = False
        try:
            exit = self._take_turn(pool_turn)
        except (TimonError, OSError) as error:
            # Timon cannot rely on what it has of the turn. If it is what refused, it will again.
            exit = Exit(-signal.SIGKILL, "lost")
            self._remark(f"On the worker {self._post.name}: {error}")
            log.warning("Could not finish %s: %s", pool_turn.label, error)
        finally:
            # Before the exit is told, since the mission's next turn may then come here.
            self._job = Job(self._job.folder.rename(self._post.home.scratch(self._ticket)))
            if not self._unsaved:
                remove_folder(self._root)
            elif kept := set_aside(self._post.home, self._root):
                self._remark(f"What was not delivered is in {kept} on {self._post.name}.")
        try:
            while self._report():
                pass
            self._ask(self._post.coordinator.report, Report(exit=exit))
        finally:
            remove_folder(self._job.folder)
        log.info("Finished %s: it %s.", pool_turn.label, exit)

    def _take_turn(self, pool_turn: PoolTurn) -> Exit:
        post, driver = self._post, driver_for(pool_turn.backend)
        fetch = partial(self._ask, post.coordinator.fetch)
        confinement = post.confinement and evolve(
            post.confinement,
            project=below(post.home.path, Path(pool_turn.checkout.project)).name,
            hosts=pool_turn.hosts,
            mirrors=pool_turn.mirrors,
            pass_env=pool_turn.pass_env,
        )
        work = check_out(post.home, self._root, pool_turn.checkout, fetch, confinement)
        reach = reach_of(post.home, pool_turn.checkout, work.folder)
        self._delivered, self._tip = pool_turn.checkout.parcel, work.tip()
        lay_out(self._root, pool_turn.files)
        turn = pool_turn.turn_at(self._root, post.coordinator.url)
        turn.cwd.mkdir(parents=True, exist_ok=True)
        env = work.git.identity() | child_environment(post.home, pool_turn.pass_env)
        if pool_turn.setup:
            job = Job(self._root / "setup")
            command = script_command(pool_turn.setup, turn.cwd, env, pool_turn.check_timeout_ms)
            if confinement:
                command = confinement.command(command, reach, "agents")
            if not (exit := self._run(job, command)).ok:
                if job.denied():
                    (job.folder / "denied").rename(self._job.folder / "denied")
                said = f"The set-up `{pool_turn.setup}` {exit} on the worker {post.name}."
                self._remark(with_output(said, job.tail("stdout", 1500)))
                return exit if exit.cause == "handed_back" else Exit(1)
        self._job.own_folder.mkdir()
        turn = evolve(
            turn,
            binary=post.binaries.get(pool_turn.backend.name, pool_turn.backend.name),
            folder=self._job.own_folder,
            env={**env, **child_environment(post.home, driver.variables), **turn.env},
            git_folders=[work.repository.git_dir] if turn.git_folders else [],
        )
        command = self._command(turn, confinement, reach)
        self._unsaved = True
        exit = self._run(self._job, command, partial(self._deliver_news, work))
        if not pool_turn.checkout.comes_back:
            self._unsaved = turn.purpose == "edit" and snapshots.pack(work) != self._delivered
            return exit
        work.unlock()
        if problem := work.return_to_branch() or work.out_of_reach():
            raise Conflict("Its work cannot be delivered.", problem)
        self._deliver(work, snapshots.pack(work))
        self._unsaved = False
        return exit

    def _command(self, turn: Turn, confinement: Confinement | None, reach: Reach) -> Command:
        pool_turn, coordinator = self._pool_turn, self._post.coordinator
        address = {"url": coordinator.url, "token": coordinator.token, "ticket": self._ticket}
        command = partial(
            command_of,
            ledger=LedgerAt("timon_core.pools.bridge", {**address, "run_id": self._run_id}),
            home=self._post.home,
            backend=pool_turn.backend,
            timeout_ms=pool_turn.turn_timeout_ms,
            silence_ms=pool_turn.silence_timeout_ms,
        )
        if confinement is None:
            return command(turn)
        state = self._post.home.cli_state(None, pool_turn.mission_id)
        state.mkdir(parents=True, exist_ok=True)
        state.touch()
        return confined(
            confinement,
            turn,
            pool_turn.backend,
            command,
            reach=reach,
            state=state,
            web=pool_turn.web,
        )

    def _run(
        self, job: Job, command: Command, meanwhile: Callable[[], None] = lambda: None
    ) -> Exit:
        job.start(evolve(command, leash=self._post.lock), self._post.home.bell)
        try:
            report_at = 0.0
            while job.state() == "running" and not self.stopped.wait(0.05):
                if time.monotonic() >= report_at and not self._report(job):
                    meanwhile()
                    report_at = time.monotonic() + _REPORT_EVERY
        finally:
            job.stop()
            job.wait()
        exit = job.exit()
        return evolve(exit, cause="handed_back") if exit.cause == "stopped" else exit

    def _report(self, running: Job | None = None) -> bool:
        """Send new output, and hear what Timon wants. Says whether more is waiting."""
        chunks = []
        for spool, offset in self._sent.items():
            if (path := self._job.folder / spool).is_file() and path.stat().st_size > offset:
                with path.open("rb") as file:
                    file.seek(offset)
                    chunks += [Chunk(spool=spool, offset=offset, data=file.read(_CHUNK))]
        reply = self._ask(self._post.coordinator.report, Report(chunks=chunks))
        for chunk in chunks:
            self._sent[chunk.spool] += len(chunk.data)
        if reply.stop:
            self.stopped.set()
        if reply.rung:
            self._job.ring()
        if reply.excused and running:
            running.excuse()
        return any(len(chunk.data) == _CHUNK for chunk in chunks)

    def _deliver_news(self, work: WorkFolder) -> None:
        if not self._pool_turn.checkout.comes_back:
            return
        try:
            tip = work.tip()
            if tip == self._tip and time.monotonic() < self._save_at:
                return
            if work.git.branch() != work.branch or work.out_of_reach():  # As during a rebase.
                return
            snapshot = snapshots.pack(work)
        except (GitFailed, OSError):  # The agent is at work, and files come and go.
            return
        self._deliver(work, snapshot)
        self._tip, self._save_at = tip, time.monotonic() + _SAVE_EVERY

    def _deliver(self, work: WorkFolder, snapshot: str) -> None:
        if snapshot != self._delivered:
            bundle, base_tip = outgoing(self._root), self._pool_turn.checkout.base_tip
            snapshots.write_bundle(work.git, bundle, [snapshot], known=base_tip)
            self._ask(self._post.coordinator.deliver, snapshot, bundle)
            self._delivered = snapshot

    def _remark(self, text: str) -> None:
        with (self._job.folder / "stderr").open("a", encoding="utf-8", errors="replace") as spool:
            spool.write(f"{text}\n")

    def _ask(self, request: Callable[..., T], *arguments: object) -> T:
        """Timon's server may only be restarting."""
        began = time.monotonic()
        while True:
            try:
                return request(self._run_id, self._ticket, *arguments)
            except Unavailable:
                patience = _PATIENCE_WHEN_STOPPED if self.stopped.is_set() else _PATIENCE
                if time.monotonic() - began > patience:
                    raise
                time.sleep(0.5)


def set_aside(home: Home, root: Path) -> Path | None:
    """Keep a mission's checkout for a person, and drop the rest, which holds its secrets."""
    for job in (Job(root / "setup"), Job(root / "turn")):
        if job.state() in ("running", "lost"):
            job.stop()
            job.wait()
            job.exit()  # Ends the survivors of a keeper that was killed.
    kept = None
    for checkout in root.glob("worktrees/*/*[0-9]"):  # Not the notes beside it.
        name = f"{checkout.parent.name}-task-{checkout.name}-{uuid.uuid4().hex[:6]}"
        (home.path / "kept").mkdir(exist_ok=True)
        kept = checkout.rename(home.path / "kept" / name)
        log.warning("Kept %s, which may hold work that Timon does not have.", kept)
    remove_folder(root)
    return kept
