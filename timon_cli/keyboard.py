"""Lines from standard input, for a program that has more to do than wait for one."""

import os
import select
import sys
from collections.abc import Callable

from timon_cli.terminal import harmless

_POLL = 0.2  # Seconds.


class Abandoned(Exception):
    """What was asked no longer needs an answer."""


class Keyboard:
    def __init__(self) -> None:
        self._input = sys.stdin.fileno()
        self.interactive = os.isatty(self._input)
        self._buffer = b""
        self._ended = False
        self._prompting = False

    def prompt(self, text: str) -> None:
        if not self._prompting and self.interactive:
            print(harmless(text), end="", flush=True)
            self._prompting = True

    def make_way(self) -> None:
        """Before other output, which would otherwise follow the prompt on its line."""
        if self._prompting:
            print(flush=True)
            self._prompting = False

    def poll(self, *, pasted: bool = False) -> str | None:
        """The next line, if one comes in a moment. Raises `EOFError` at the end.

        With `pasted`, lines that reach a terminal together count as one text.
        """
        if b"\n" not in self._buffer:
            self._read(_POLL)
        whole = pasted and self.interactive
        while whole and self._buffer and self._read(0.02):
            pass
        line, end, rest = (self._buffer.rpartition if whole else self._buffer.partition)(b"\n")
        if not end and not self._ended:
            return None
        if not self._buffer:
            raise EOFError
        line, self._buffer = (line, rest) if end else (self._buffer, b"")
        self._prompting = False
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
        more = os.read(self._input, 1 << 16)
        self._buffer += more
        self._ended = not more
        return bool(more)
