"""Lines from standard input, for a program that has more to do than wait for one."""

import contextlib
import importlib
import os
import select
import sys
import termios
import tty
from collections.abc import Callable, Iterator

from timon_cli.terminal import end_line, harmless

_POLL = 0.2  # Seconds.
_PASTE_GAP = 0.02  # Seconds. Lines that come closer than this were not typed.


class Abandoned(Exception):
    """What was asked no longer needs an answer."""


@contextlib.contextmanager
def keyboard() -> Iterator["Keyboard"]:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        yield Keyboard()
        return
    with contextlib.suppress(ImportError):  # Some builds of Python lack it.
        importlib.import_module("readline")  # Which `input` then uses.
    modes = termios.tcgetattr(sys.stdin)
    try:
        yield _Editor() if "readline" in sys.modules else Keyboard()
    finally:
        with contextlib.suppress(termios.error):  # The terminal may have hung up.
            termios.tcsetattr(sys.stdin, termios.TCSANOW, modes)


class Keyboard:
    def __init__(self) -> None:
        self._input = sys.stdin.fileno()
        self.interactive = os.isatty(self._input)
        self._buffer = b""
        self._ended = False
        self._prompt = ""  # The one that is on the screen.

    def prompt(self, text: str) -> None:
        if not self._prompt and self.interactive:
            end_line()
            self._prompt = harmless(text)
            print(self._prompt, end="", flush=True)

    def make_way(self) -> None:
        """Before other output, which would otherwise follow the prompt on its line."""
        if self._prompt:
            print(flush=True)
            self._prompt = ""

    def poll(self, *, pasted: bool = False) -> str | None:
        """The next line, if one comes in a moment. Raises `EOFError` at the end.

        With `pasted`, lines that reach a terminal together count as one text.
        """
        if b"\n" not in self._buffer:
            self._read(_POLL)
        whole = pasted and self.interactive
        while whole and self._buffer and self._read(_PASTE_GAP):
            pass
        line, end, rest = (self._buffer.rpartition if whole else self._buffer.partition)(b"\n")
        if not end and not self._ended:
            return None
        if not self._buffer:
            raise EOFError
        line, self._buffer = (line, rest) if end else (self._buffer, b"")
        self._prompt = ""
        return line.decode("utf-8-sig", errors="replace").strip()

    def ask(self, text: str, still_wanted: Callable[[], bool]) -> str:
        self.prompt(text)
        while (line := self.poll()) is None:
            if not still_wanted():
                self.make_way()
                raise Abandoned
        return line

    def _read(self, seconds: float) -> bool:
        if self._ended or not select.select([self._input], [], [], seconds)[0]:
            return False
        more = self._take()
        self._buffer += more
        self._ended = not more
        return bool(more)

    def _take(self) -> bytes:
        return os.read(self._input, 1 << 16)


class _Editor(Keyboard):
    """Readline takes over at a line's first key, so nothing is printed into what is being typed.

    The terminal's own editing has no arrow keys, and cuts a line at 4,095 bytes or fewer.
    """

    def __init__(self) -> None:
        super().__init__()
        sys.stdin.reconfigure(errors="surrogateescape")  # type: ignore[union-attr]
        self._set_keys(echo=False)

    def _read(self, seconds: float) -> bool:
        self._set_keys(echo=False)  # Each time, since a shell undoes it after Ctrl-Z.
        return super()._read(seconds)

    def _take(self) -> bytes:
        self._prompt = "  " if self._buffer else self._prompt or "> "
        end_line()
        print("\r", end="", flush=True)
        self._set_keys(echo=True)  # Or readline shows nothing, as for a password.
        try:
            return f"{input(self._prompt)}\n".encode(errors="surrogateescape")
        except EOFError:
            return b""

    def _set_keys(self, *, echo: bool) -> None:
        """Have each key come at once."""
        try:
            modes = termios.tcgetattr(self._input)
            modes[tty.LFLAG] &= ~(termios.ICANON | termios.ECHO)
            modes[tty.LFLAG] |= termios.ECHO if echo else 0
            modes[tty.CC][termios.VMIN], modes[tty.CC][termios.VTIME] = 1, 0
            termios.tcsetattr(self._input, termios.TCSANOW, modes)
        except termios.error:  # The terminal has hung up.
            self._ended = True
