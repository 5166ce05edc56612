"""Running the engine, or following the one that already runs."""

import contextlib
import threading
from collections.abc import Callable
from datetime import datetime

from timon_core.engine import clock_jumps
from timon_core.engine.loop import Loop
from timon_core.engine.team import closed_backends
from timon_core.engine.threads import log
from timon_core.foundation.operation import Port
from timon_core.foundation.session import Session
from timon_core.operations.access.events import Events
from timon_core.operations.board.queue import Queue
from timon_core.operations.board.tasks import Tasks
from timon_core.operations.delivery.worktrees import Worktrees
from timon_core.rules.access import permissions
from timon_core.rules.access.events import Event
from timon_core.rules.board.queue import QueueStatus, RunSummary, goes_on_soon, is_idle
from timon_core.rules.board.wait_reasons import Why
from timon_core.rules.delivery.merge_holds import WORTH_RETRYING
from timon_core.rules.errors import (
    Forbidden,
    InvalidInput,
    NewerDatabase,
    NotFound,
    StorageFailed,
    Unavailable,
    show,
)

_ENDINGS = ("task.done", "task.landed", "task.no_changes", "task.approved")


class Engine:
    """One engine runs for each home. Agents outlive it, and the next one adopts them."""

    def __init__(self, port: Port) -> None:
        self._port = port
        self._queue = Queue(port)
        self._leave = threading.Event()

    def tick(self) -> None:
        """Do all that can be done now, and return without waiting for any agent or check."""
        self.run(once=True)

    def run(
        self,
        *,
        until_idle: bool = False,
        once: bool = False,
        max_wait: float | None = None,
        on_event: Callable[[Event], object] | None = None,
        url: str | None = None,
    ) -> RunSummary:
        """Work through the board. If another engine is at it, follow that one's progress.

        Args:
            until_idle: Return when all that is left needs a person.
            once: Return as soon as there is nothing to do but wait.
            max_wait: With `until_idle`, do not wait for what is more than this many seconds away.
            on_event: Called with each event, on this thread.
            url: Where agents reach this home over HTTP. Without it they use stdio.
        """
        if max_wait is not None and not max_wait >= 0:
            raise InvalidInput(f"{show(max_wait)} is not a valid max_wait.", "Give 0 or more.")
        status = self._queue.status()
        progress = _Progress(self._port, status.last_event_id, on_event)
        # Two routines that take turns would keep the board from ever being idle.
        horizon = status.at if until_idle else None
        if until_idle:
            self._ask_held_merges_again(status)
        with contextlib.ExitStack() as stack:
            stack.callback(self._leave.clear)
            loop = None
            while not self._leave.is_set():
                loop = loop or self._take(stack, url, afresh=not once)
                if once:
                    if loop:
                        loop.settle()
                    break
                under_way = self._tick(loop, horizon) if loop else False
                progress.report()
                if until_idle and not under_way and self._is_idle(loop, horizon, max_wait):
                    break
                if loop:
                    loop.sleep()
                else:
                    progress.report(wait=1)
        progress.report()
        return progress.summary(self._queue.status())

    def run_task(self, id: int, *, on_event: Callable[[Event], object] | None = None) -> Why:
        """See one chore or research task through, and start nothing else. Gives how it stands.

        If another engine is at work, follow that. It returns early at a wait that may be long.
        """
        tasks = Tasks(self._port)
        if (type := tasks.get(id).type) not in ("chore", "research"):
            raise InvalidInput(f"Task #{id} is a {type} task.", "Run the whole board for it.")
        progress = _Progress(self._port, self._queue.status().last_event_id, on_event)
        with contextlib.ExitStack() as stack:
            stack.callback(self._leave.clear)
            loop = None
            while not self._leave.is_set():
                if loop := loop or self._take(stack, None, afresh=True):
                    loop.tick_one(id)
                progress.report()
                if not goes_on_soon(tasks.why(id), alone=loop is not None):
                    break
                if loop:
                    loop.sleep()
                elif isinstance(self._port, Session) or self._queue.status().engine_running:
                    progress.report(wait=1)
                else:
                    break
        return tasks.why(id)

    def shutdown(self) -> None:
        """Make `run` return soon. For another thread or a signal handler. Agents keep working."""
        self._leave.set()
        if isinstance(self._port, Session):
            self._port.home.wake_engine()

    def _take(self, stack: contextlib.ExitStack, url: str | None, *, afresh: bool) -> Loop | None:
        if not isinstance(self._port, Session):
            return None
        with self._port.reading() as tx:
            permissions.require(tx.caller, "kanban:change")
        try:
            loop = stack.enter_context(Loop.take(self._port, url, self._leave))
        except BlockingIOError:
            return None
        if afresh:
            with contextlib.suppress(StorageFailed):  # On a full disk, the ticks will say so.
                clock_jumps.shorten_waits(self._port)
                closed_backends.try_again(self._port)
        return loop

    def _tick(self, loop: Loop, horizon: datetime | None) -> bool:
        try:
            return loop.tick(horizon)
        except NewerDatabase:
            raise
        except (StorageFailed, OSError) as error:
            log.error("The engine waits: %s", error)
            return True

    def _is_idle(self, loop: Loop | None, horizon: datetime | None, max_wait: float | None) -> bool:
        if loop:
            loop.look_outside(horizon, before_rest=True)
        status = self._queue.status()
        if status.busy and not status.engine_running and not isinstance(self._port, Session):
            raise Unavailable(
                "That server has work to do and no engine.", "Run `timon run` on its machine."
            )
        return is_idle(status, max_wait)

    def _ask_held_merges_again(self, status: QueueStatus) -> None:
        for why in status.waiting:
            if why.kind in WORTH_RETRYING:
                with contextlib.suppress(Forbidden):  # A viewer may follow, and no more.
                    Worktrees(self._port).land(why.task_id, wait=0)


class _Progress:
    def __init__(self, port: Port, after: int, on_event: Callable[[Event], object] | None) -> None:
        self._events, self._tasks = Events(port), Tasks(port)
        self._cursor: str | None = str(after)
        self._on_event = on_event
        self._ended: dict[int, None] = {}

    def report(self, wait: int = 0) -> None:
        while (page := self._events.wait(cursor=self._cursor, seconds=wait)).items:
            self._cursor, wait = page.next_cursor, 0
            for event in page.items:
                if event.task_id and event.kind in _ENDINGS:
                    self._ended[event.task_id] = None
                if self._on_event:
                    self._on_event(event)

    def summary(self, status: QueueStatus) -> RunSummary:
        tasks = []
        for id in self._ended:
            with contextlib.suppress(NotFound):
                tasks.append(self._tasks.get(id))
        heads = [
            task
            for task in tasks
            if not (task.chain_id or task.attempt_of) and task.status == "DONE"
        ]
        return RunSummary(
            landed=tuple(task for task in heads if task.delivery == "landed"),
            finished=tuple(
                task for task in heads if task.delivery in (None, "no_changes", "approved")
            ),
            working=status.working,
            left=status.waiting,
            unlisted=status.unlisted,
            forges=status.forges,
        )
