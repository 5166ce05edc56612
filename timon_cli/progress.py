"""Running the engine in the foreground: its events as they happen, and Ctrl-C."""

import contextlib
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from datetime import datetime

from timon_cli.layout import paragraph, text_of
from timon_cli.terminal import Style, Styled, say
from timon_core import Timon, TimonError
from timon_core.records import Event, QueueStatus, RunSummary

_NOISE = {"agent.created", "worktree.created", "worktree.removed"}
_IN_THE_LIVE_VIEW = {"task.started"}
_STYLES: dict[str, Style] = {
    "task.landed": "green",
    "task.blocked": "red",
    "task.failed": "red",
    "check.failed": "red",
    "base.failing": "red",
    "task.dropped": "red",
    "task.awaiting_approval": "yellow",
    "task.cancelled": "yellow",
    "batch.failed": "yellow",
    "check.flaky": "yellow",
    "merge.conflict": "yellow",
    "merge.held": "yellow",
    "forge.waiting": "yellow",
    "forge.failed": "red",
    "fetch.failed": "yellow",
    "base.behind": "yellow",
    "task.denied": "yellow",
    "task.deferred": "yellow",
    "task.no_changes": "yellow",
    "worktree.kept": "yellow",
    "worktree.rescued": "yellow",
}
_LULL = 0.5  # Seconds without an event.


def watch(
    timon: Timon,
    *,
    quiet: bool,
    live: bool = False,
    on_signal: Callable[[int], object] = lambda _: None,
    until_idle: bool = False,
    once: bool = False,
    max_wait: float | None = None,
) -> RunSummary:
    """Run the engine until it returns, or until Ctrl-C or SIGTERM."""
    with contextlib.ExitStack() as stack:
        stack.enter_context(_leaving_on_signals(timon, on_signal))
        stack.enter_context(warnings_as_lines())
        tell: Callable[[Event], None] | None = None
        if not quiet:
            board = timon.queue.status()
            _introduce(board, endless=not (until_idle or once))
            progress = _Progress(timon, max_wait)
            tell = progress.tell
            if live:
                tell = stack.enter_context(_above_live_view(timon, board, progress.tell))
            elif not once:
                stack.enter_context(progress.telling_waits(board))
        return timon.engine.run(until_idle=until_idle, once=once, max_wait=max_wait, on_event=tell)


@contextlib.contextmanager
def _above_live_view(
    timon: Timon, board: QueueStatus, tell: Callable[[Event], None]
) -> Iterator[Callable[[Event], None]]:
    from timon_cli.live_view.view import LiveView

    view = LiveView(timon, board.at)

    def tell_above(event: Event) -> None:
        view.count(event)
        if event.kind not in _IN_THE_LIVE_VIEW:
            tell(event)

    with view.shown():
        yield tell_above


def _introduce(board: QueueStatus, *, endless: bool) -> None:
    leave = " Ctrl-C leaves; agents keep working." if endless else ""
    if board.engine_running:
        paragraph(f"An engine is already running, so this one follows its progress.{leave}")
    elif url := os.environ.get("TIMON_URL"):
        paragraph(f"This follows the server at {url}, where no engine is running.{leave}")
    elif endless:
        paragraph(f"Starting tasks as they become ready.{leave}")
    if board.paused and endless:
        paragraph("The board is paused. Go on with `timon resume --board-only`.")


class _Progress:
    def __init__(self, timon: Timon, max_wait: float | None) -> None:
        self._timon = timon
        self._max_wait = max_wait
        self._events = 0
        self._awaited: datetime | None = None

    def tell(self, event: Event) -> None:
        self._events += 1
        opens_step = event.kind == "task.created" and "chain_id" in event.data
        if event.kind in _NOISE or opens_step:
            return
        objects = event.data.get("verdict") == "changes_requested"
        _line(event.at, event.message, "yellow" if objects else _STYLES.get(event.kind, "plain"))

    @contextlib.contextmanager
    def telling_waits(self, board: QueueStatus) -> Iterator[None]:
        """Waiting makes no event, so a thread looks at the board whenever events have paused."""
        self._tell_wait(board)
        over = threading.Event()
        thread = threading.Thread(target=self._look_in_lulls, args=(over,), daemon=True)
        thread.start()
        try:
            yield
        finally:
            over.set()
            thread.join()

    def _look_in_lulls(self, over: threading.Event) -> None:
        before = looked_after = 0
        with self._timon:
            while not over.wait(_LULL):
                if looked_after != before == self._events:
                    looked_after = before
                    with contextlib.suppress(TimonError, OSError):  # The engine reports these.
                        self._tell_wait(self._timon.queue.status())
                before = self._events

    def _tell_wait(self, board: QueueStatus) -> None:
        due, told, self._awaited = board.next_at, self._awaited, board.next_at
        if due is None or due == told:
            return
        if self._max_wait is None or (due - board.at).total_seconds() <= self._max_wait:
            first = [why for why in board.waiting if why.until == due and why.kind != "dependency"]
            who, title = (
                (f"#{first[0].task_id}", f": {first[0].title}") if first else ("A task", "")
            )
            _line(board.at, f"{who} waits until {text_of(due)}{title}", "plain")


def _line(at: datetime, message: str, style: Style) -> None:
    paragraph(message, lead=Styled(f"{at.astimezone():%H:%M:%S}  ", "dim"), style=style)


@contextlib.contextmanager
def _leaving_on_signals(timon: Timon, on_signal: Callable[[int], object]) -> Iterator[None]:
    """The first signal lets the engine finish its step. A second one is not caught."""
    engine = timon.engine

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def leave(number: int, _: object) -> None:
        restore()
        on_signal(number)
        engine.shutdown()

    before = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    for number in before:
        signal.signal(number, leave)
    try:
        yield
    finally:
        restore()


class _WarningLine(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        cause = f" {record.exc_info[1]!r}" if record.exc_info else ""
        say(Styled("warning: ", "yellow"), record.getMessage(), cause, to=sys.stderr)


@contextlib.contextmanager
def warnings_as_lines() -> Iterator[None]:
    """Left to itself, logging would print the engine's tracebacks."""
    log = logging.getLogger("timon")
    handler = logging.StreamHandler() if sys.flags.dev_mode else _WarningLine()
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
