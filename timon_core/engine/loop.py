"""The engine that holds a home's lock."""

import contextlib
import os
import select
import threading
from collections.abc import Hashable, Iterator
from datetime import datetime
from functools import partial
from typing import NamedTuple

from timon_core.engine import clock_jumps, housekeeping, outbox
from timon_core.engine.automation import triggers, workflows
from timon_core.engine.command_socket import taking_commands
from timon_core.engine.conversations import conversations, orchestrator_returns
from timon_core.engine.delivery import warm_checkouts
from timon_core.engine.delivery.gate.merge_queue import work_gate
from timon_core.engine.delivery.project_watch import ProjectWatch
from timon_core.engine.dispatch import dispatch, dispatch_one
from timon_core.engine.missions import turn_endings
from timon_core.engine.next_step import advance
from timon_core.engine.preflight import check_confinement
from timon_core.engine.step import Step
from timon_core.engine.team.probes import Prober
from timon_core.engine.threads import Threads
from timon_core.foundation.callers import Local
from timon_core.foundation.locks import locked
from timon_core.foundation.session import Session
from timon_core.host.delivery.warm_checkouts.kept_results import lacks_spares
from timon_core.host.missions.fork_server import FORK_SERVER
from timon_core.host.missions.shell import install_launcher
from timon_core.host.team.chromium import Chromium
from timon_core.operations.board.live_work import LiveWork
from timon_core.operations.delivery import worktree_lifecycle
from timon_core.operations.missions import spans
from timon_core.operations.missions.runs import end_run, job_of, supervise
from timon_core.operations.team import browsers, confinement
from timon_core.store.board.tasks import TaskRow

# Commits and keepers ring the bell. This catches what cannot: a keeper that was killed.
_POLL = 2.0  # Seconds.
_GLANCE = 0.1  # While threads work, since nothing rings when a fetch becomes slow.


class _Look(NamedTuple):
    project_id: int


class Loop:
    def __init__(
        self, session: Session, url: str | None, bell: int, threads: Threads, leave: threading.Event
    ) -> None:
        self._session = session
        self._url = url
        self._bell = bell
        self._leave = leave
        self._threads = threads
        self._next_due: datetime | None = None
        self._confinement: str | None = None
        self._chores = clock_jumps.Chores()
        self._chores.every(3).seconds.do(self._watch)
        self._projects = ProjectWatch(session)
        self._prober = Prober(session, at_once=url is not None)
        self._chores.every().minute.do(self._back_up).run()
        self._chores.every().minute.do(
            threads.submit, "clock", partial(clock_jumps.shorten_waits, session)
        )
        self._chores.every().minute.do(self._tidy)
        self._chores.every().hour.do(
            threads.submit, "the past", partial(housekeeping.forget_the_old, session)
        )

    @classmethod
    @contextlib.contextmanager
    def take(cls, session: Session, url: str | None, leave: threading.Event) -> Iterator["Loop"]:
        """Become the home's one engine. Raises `BlockingIOError` if it has one."""
        home, session = session.home, session.acting_as(Local.ENGINE)
        with locked(home.lock("engine"), wait=False), contextlib.ExitStack() as stack:
            home.bell.unlink(missing_ok=True)  # A copied home may hold a plain file here.
            os.mkfifo(home.bell, 0o600)
            bell = os.open(home.bell, os.O_RDWR | os.O_NONBLOCK)
            stack.callback(os.close, bell)
            install_launcher(home)
            stack.enter_context(FORK_SERVER.kept())
            stack.enter_context(taking_commands(home))
            threads = stack.enter_context(contextlib.closing(Threads(session)))
            loop = cls(session, url, bell, threads, leave)
            stack.callback(loop._prober.close)
            yield loop

    def tick(self, horizon: datetime | None = None) -> bool:
        """Reconcile, then dispatch. Says whether any work is under way.

        Schedules that fall due after `horizon` are left to a later run.
        """
        self._chores.run_pending()
        # Taken before the snapshot, so that a thread that ends in between is not taken for idle.
        busy = self._threads.busy()
        live_work, ready = self._look()
        if self._collect_ended(live_work, busy):
            self._book_stopped_turns()
            live_work, ready = self._look()
        if ready:
            dispatch(self._session)
            live_work, ready = self._look()
            if ready:
                self._session.home.wake_engine()

        occupied = set(busy) | {
            live_work.tasks[task_id].lane
            for task_id, run in live_work.runs.items()
            if self._is_void(live_work, task_id) or job_of(self._session.home, run).state() != "new"
        }
        occupied |= {live_work.tasks[id].lane for id in live_work.stalled | live_work.without_slot}
        for task in live_work.tasks.values():
            if (
                task.lane not in occupied
                and live_work.is_owed_a_step(task)
                and task.id not in live_work.queued
            ):
                step = Step(self._session, task.id, task.attempt, self._url)
                self._threads.submit(task.lane, partial(advance, step), live_work.repository(task))
        for gate in self._free_gates(live_work, occupied):
            self._threads.submit(gate, partial(work_gate, self._session, self._url, gate))
        live_chains = {task.head_id for task in live_work.tasks.values()}
        for head_id in {*live_work.spent_worktrees} - occupied - live_chains:
            clean_up = partial(worktree_lifecycle.clean_up, self._session, head_id)
            self._threads.submit(head_id, clean_up, live_work.spent_worktrees[head_id])
        if any(each.request.exists() for each in Chromium.all(self._session.home)):
            self._threads.submit("browsers", partial(browsers.launch_asked, self._session))
        conversations.attend(self._session, live_work, self._threads, self._url)
        fired = triggers.attend(self._session, horizon)
        fired |= workflows.attend(self._session, self._threads)
        fired |= orchestrator_returns.deliver(self._session)
        fired |= outbox.attend(self._session, self._threads)
        return fired or live_work.is_under_way()

    def tick_one(self, id: int) -> None:
        """Take just this task further. It is in no chain, and nothing else starts or lands."""
        busy = self._threads.busy()
        live_work, _ = self._look()
        self._collect_ended(live_work, busy)
        self._book_stopped_turns()
        with self._session.reading() as tx:
            live_work, pending = LiveWork(tx), TaskRow.find(id=id, status="PENDING")
            is_ready = pending is not None and not live_work.wait_of(pending)
        task, run = live_work.tasks.get(id), live_work.runs.get(id)
        is_running = run is not None and job_of(self._session.home, run).state() != "new"
        is_free = not is_running and id not in {*busy, *live_work.stalled, *live_work.without_slot}
        if is_ready:
            dispatch_one(self._session, id)
        elif task and is_free and live_work.is_owed_a_step(task):
            step = Step(self._session, id, task.attempt, self._url)
            self._threads.submit(id, partial(advance, step))

    def settle(self) -> None:
        """Tick until all that is left is to wait for processes or for time."""
        self.look_outside()
        while not self._leave.is_set():
            self._drain_bell()
            self.tick()
            self._wait_for([*self._threads.busy()])
            if not (self._threads.busy() or self._drain_bell()):
                return

    def look_outside(self, horizon: datetime | None = None, *, before_rest: bool = False) -> None:
        """See now what people have done in the repositories. Other work goes on meanwhile."""
        # A look that is under way began too early to count.
        self._wait_for([key for key in self._threads.busy() if isinstance(key, _Look)], horizon)
        self._wait_for(self._start_looks(before_rest=before_rest), horizon)

    def _start_looks(self, *, before_rest: bool = False) -> list[Hashable]:
        due = self._projects.due(before_rest=before_rest)
        for id, waits in due.items():
            look = partial(self._projects.look, id, waits=waits, before_rest=before_rest)
            self._threads.submit(_Look(id), look)
        return [_Look(id) for id in due]

    def _wait_for(self, keys: list[Hashable], horizon: datetime | None = None) -> None:
        while not (self._threads.wait(keys, _GLANCE) or self._leave.is_set()):
            if self._projects.has_slow_remote():
                self.tick(horizon)

    def sleep(self) -> None:
        self._prober.look()
        seconds = _GLANCE if self._threads.busy() else _POLL
        if self._next_due is not None:
            seconds = min(seconds, (self._next_due - self._session.clock()).total_seconds())
        poller = select.poll()
        poller.register(self._bell, select.POLLIN)
        poller.poll(max(seconds, 0.001) * 1000)
        self._drain_bell()

    def _drain_bell(self) -> bool:
        try:
            return bool(os.read(self._bell, 1 << 16))
        except BlockingIOError:
            return False

    def _look(self) -> tuple[LiveWork, bool]:
        with self._session.reading() as tx:
            self._confine(tx.settings.confinement)
            live_work = LiveWork(tx)
            if live_work.next_to_start():
                return live_work, True  # The next look is at once, so no time need be kept.
            self._next_due = live_work.next_due()
            return live_work, False

    def _confine(self, setting: str) -> None:
        if setting != self._confinement:
            check_confinement(setting)
            confinement.decide(self._session, setting)
            self._confinement = setting

    def _book_stopped_turns(self) -> None:
        with self._session.reading():
            if turn_endings.abandoned():
                self._threads.submit("spend", partial(turn_endings.settle_abandoned, self._session))

    def _back_up(self) -> None:
        with self._session.reading() as tx:
            if tx.settings.backup__enabled == "on":
                self._threads.submit("backup", partial(housekeeping.back_up_if_due, self._session))

    def _watch(self) -> None:
        self._book_stopped_turns()
        with self._session.reading():
            if spans.untraced(1):
                self._threads.submit("traces", partial(spans.trace_all, self._session))
        if lacks_spares(self._session.home):
            self._tidy()
        self._start_looks()

    def _tidy(self) -> None:
        self._threads.submit("warm checkouts", partial(warm_checkouts.tidy, self._session))

    def _free_gates(self, live_work: LiveWork, occupied: set[object]) -> set[str]:
        """The repositories whose queue has work, and no process."""
        wanted, taken = set(), set()
        for id, entry in live_work.entries.items():
            task, run = live_work.tasks[id], live_work.runs.get(id)
            if id in live_work.queued:
                wanted.add(live_work.gates[id])
                waits = task.lane in occupied
            elif run:  # A check that was stopped may still be in the gate's checkout.
                waits = run.mission_id is None and self._is_void(live_work, id)
            else:  # It is a moment from joining the batch.
                waits = entry.state == "arriving" and id not in live_work.stalled
            if waits:
                taken.add(live_work.gates[id])
        return {gate for gate in wanted - taken - occupied if live_work.may_check(gate)}

    @staticmethod
    def _is_void(live_work: LiveWork, task_id: int) -> bool:
        task = live_work.tasks[task_id]
        return live_work.runs[task_id].attempt != task.attempt or not live_work.is_owed_a_step(task)

    def _collect_ended(self, live_work: LiveWork, busy: set[object]) -> bool:
        """Stop the processes of void attempts, and record those that have ended."""
        ended = []
        for task_id, run in live_work.runs.items():
            void = self._is_void(live_work, task_id)
            in_hand = live_work.tasks[task_id].lane in busy or live_work.gates.get(task_id) in busy
            if supervise(self._session.home, run, void=void, in_hand=in_hand) == "ended":
                ended.append(run)
        if ended:
            with self._session.writing() as tx:
                for run in ended:
                    end_run(tx, run)
        return bool(ended)
