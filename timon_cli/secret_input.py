"""Secrets come from standard input: any user of the machine can read a command line."""

import re
import sys
from collections.abc import Sequence

from timon_core import InvalidInput

_MOST = 100_000  # Characters. Enough for the core to refuse an endless stream.


def read_value(label: str, *, one_line: bool = False) -> str:
    if sys.stdin.isatty():
        from getpass import getpass

        try:
            return getpass(f"{label} (not shown): ")
        except EOFError:
            return ""
    stream = sys.stdin.buffer
    try:
        text = (stream.readline(_MOST) if one_line else stream.read(_MOST)).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidInput("Standard input is not UTF-8 text.", "Save it as UTF-8.") from None
    # The end of a single line is `echo`'s or an editor's. A key file needs its own.
    return line if "\n" not in (line := text.rstrip("\r\n")) else text.replace("\r\n", "\n")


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
