"""All output goes through here, so that nobody's text can steer the terminal."""

import contextlib
import json
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple, TextIO

Style = Literal["plain", "bold", "dim", "red", "green", "yellow", "blue", "magenta", "cyan"]

_CODES: dict[Style, int] = {
    "bold": 1,
    "dim": 2,
    "red": 31,
    "green": 32,
    "yellow": 33,
    "blue": 34,
    "magenta": 35,
    "cyan": 36,
}
# Programs' colours and line ends say nothing, and are dropped. Other controls are spelled out.
_DROPPED = re.compile(r"\x1b\[[0-9;]*m|\r(?=\n|\Z)")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")

_Way = Callable[[], contextlib.AbstractContextManager[object]]

_line_is_open = False
_make_way: _Way = contextlib.nullcontext


class Styled(NamedTuple):
    text: str
    style: Style = "plain"


def harmless(text: str) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], _DROPPED.sub("", text))


def width() -> int | None:
    """The terminal's columns. A pipe or a file has no limit."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def has_colour(stream: TextIO | None = None) -> bool:
    is_terminal = (stream or sys.stdout).isatty()
    return is_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def can_redraw() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM", "") not in ("", "dumb", "unknown")


def in_foreground() -> bool:
    """False after `&` or `bg`, when the terminal is another program's."""
    try:
        return os.tcgetpgrp(sys.stdout.fileno()) == os.getpgrp()
    except OSError:  # It is not this process's controlling terminal, so it has no jobs.
        return True


@contextlib.contextmanager
def making_way(way: _Way) -> Iterator[None]:
    """Meanwhile, each write is made inside `way()`."""
    global _make_way
    before, _make_way = _make_way, way
    try:
        yield
    finally:
        _make_way = before


def say(*parts: str | Styled, to: TextIO | None = None) -> None:
    """Print one line, at once."""
    stream = to or sys.stdout
    colour = has_colour(stream)
    line = ""
    for part in parts:
        text, style = Styled(part) if isinstance(part, str) else part
        text = harmless(text)
        line += f"\x1b[{_CODES[style]}m{text}\x1b[0m" if colour and style != "plain" else text
    _write(line, stream)


def say_on(text: str) -> None:
    """Print words that more will follow. Any other output ends their line first."""
    global _line_is_open
    if text := harmless(text):
        _put(text, sys.stdout)
        _line_is_open = not text.endswith("\n")


def line_is_open() -> bool:
    return _line_is_open


def end_line() -> None:
    if _line_is_open:
        say_on("\n")


def note(text: str) -> None:
    """A remark about the output, which stays out of a pipe."""
    say(Styled(text, "dim"), to=sys.stderr)


def say_json(value: object, to: TextIO | None = None) -> None:
    stream = to or sys.stdout
    _write(json.dumps(value, indent=2 if stream.isatty() else None), stream)


def _write(line: str, stream: TextIO) -> None:
    end_line()
    _put(f"{line}\n", stream)


def _put(text: str, stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    with _make_way():
        stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
        stream.flush()
