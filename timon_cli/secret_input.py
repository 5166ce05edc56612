"""Secrets come from standard input: any user of the machine can read a command line."""

import io
import re
import sys
from collections.abc import Sequence
from functools import lru_cache
from typing import BinaryIO

from timon_core import InvalidInput
from timon_core.rules.text import decoded

_MOST = 1_000_000  # Bytes.


def read_value(label: str, *, one_line: bool = False) -> str:
    if sys.stdin.isatty():
        from getpass import getpass

        try:
            return getpass(f"{label} (not shown): ")
        except EOFError:
            return ""
    stream = _piped(sys.stdin.buffer)
    text = stream.readline() if one_line else stream.read()
    # The end of a single line is `echo`'s or an editor's. A key file needs its own.
    return line if "\n" not in (line := text.rstrip("\n")) else text


@lru_cache(1)
def _piped(stream: BinaryIO) -> io.StringIO:
    """Read once and whole, since only its start says how its later lines are encoded."""
    content = stream.read(_MOST + 1)
    if len(content) > _MOST:
        raise InvalidInput(f"Standard input has more than {_MOST:,} bytes.", "Pipe only the value.")
    return io.StringIO(decoded("Standard input", content))


def read_pairs(words: Sequence[str]) -> dict[str, str]:
    """From `NAME=VALUE` or `Name: value`. A bare name takes a line of standard input."""
    pairs = {}
    for word in words:
        name, *value = re.split(r"=|: *", word, maxsplit=1)
        pairs[name] = value[0] if value else read_value(name, one_line=True)
        if not value and not pairs[name]:
            raise InvalidInput(
                "A name was given without a value, and standard input has no line for it.",
                "Give NAME=VALUE, or pipe one line for each bare name.",
            )
    return pairs
