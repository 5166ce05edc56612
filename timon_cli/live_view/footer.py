"""Lines that stay at the end of a terminal's output, while other lines scroll above them.

rich's `Live` finds its first line by counting up from its last, so it leaves copies behind once a
narrowed terminal has wrapped them. Here the cursor rests on an empty line above the others.
"""

import contextlib
import os
import signal
import sys
import termios
import threading
import tty
from collections.abc import Callable, Iterator
from typing import Any

from timon_cli import terminal

# Never from the screen's first cell, where tmux would copy the screen into its history.
_ERASE = "\r\x1b[K\n\x1b[J\x1b[A"
# Where a terminal finds a character wider than rich does, the line must still take one row.
_NO_WRAP, _WRAP = "\x1b[?7l", "\x1b[?7h"


class Footer:
    def __init__(self, lines: Callable[[int, int], list[str]]) -> None:
        """`lines` is given the width and the height."""
        self._lines = lines
        self._terminal = sys.stdout.fileno()
        self._lock = threading.RLock()
        self._size: tuple[int, int] | None = None
        self._is_over = False
        self._last: list[str] = []
        self._modes: list[Any] | None = None  # The user's, while the terminal has ours.

    @contextlib.contextmanager
    def shown(self) -> Iterator[None]:
        before = signal.signal(signal.SIGTSTP, self._suspend)
        try:
            with terminal.making_way(self._out_of_the_way):
                yield
        finally:
            signal.signal(signal.SIGTSTP, before)
            self._is_over = True
            self._give_back()

    def size(self) -> tuple[int, int]:
        """Not from COLUMNS and LINES, which miss a resize. The last column is kept for erasing."""
        columns, lines = os.get_terminal_size(self._terminal)
        return max((columns or 80) - 1, 1), lines or 24  # A terminal may report no size.

    def draw(self, *, afresh: bool = True) -> None:
        with self._lock, contextlib.suppress(OSError, termios.error):  # It may have hung up.
            if self._is_over or not terminal.in_foreground():
                return
            self._take()
            width, height = size = self.size()
            if afresh or size != self._size:
                self._size, self._last = size, self._lines(width, height)[: height - 1]
            if self._last:
                body = "".join(f"\n{line}\x1b[K" for line in self._last)
                self._write(f"{_NO_WRAP}\r\x1b[K{body}\x1b[J{_WRAP}\x1b[{len(self._last)}A\r")

    @contextlib.contextmanager
    def _out_of_the_way(self) -> Iterator[None]:
        with self._lock:
            if self._modes:
                self._write(_ERASE)
            yield
            self.draw(afresh=False)

    def _take(self) -> None:
        """An echoed Enter would move the cursor, as would output that Ctrl-C cut short."""
        if self._modes is None:
            self._modes = termios.tcgetattr(self._terminal)
            quiet = list(self._modes)
            quiet[tty.LFLAG] = quiet[tty.LFLAG] & ~termios.ECHO | termios.NOFLSH
            termios.tcsetattr(self._terminal, termios.TCSANOW, quiet)

    def _give_back(self) -> None:
        with self._lock, contextlib.suppress(OSError, termios.error):
            modes, self._modes = self._modes, None
            if modes:
                termios.tcsetattr(self._terminal, termios.TCSANOW, modes)
                self._write(_WRAP + _ERASE)

    def _suspend(self, *_: object) -> None:
        """Ctrl-Z. The first draw after `fg` takes the terminal again."""
        with self._lock:
            self._give_back()
            signal.signal(signal.SIGTSTP, signal.SIG_DFL)
            signal.raise_signal(signal.SIGTSTP)
            signal.signal(signal.SIGTSTP, self._suspend)

    def _write(self, text: str) -> None:
        """Not through `sys.stdout`, which a signal's handler may find in mid-write."""
        with open(self._terminal, "wb", closefd=False) as stream:
            stream.write(text.encode(sys.stdout.encoding, "replace"))
