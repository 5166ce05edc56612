"""Reading a file that a command names."""

import sys
from pathlib import Path
from typing import BinaryIO

from timon_core.rules.errors import InvalidInput, show


def open_input(path: str) -> BinaryIO:
    """`-` is standard input, which stays open."""
    return open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-")


def read_limited(path: str, most: int) -> bytes:
    """Stops one byte past `most`, which is enough to refuse an endless file."""
    try:
        with Path(path).open("rb") as stream:
            return stream.read(most + 1)
    except OSError as error:
        raise InvalidInput(
            f"The file {show(path)} cannot be read: {error.strerror}.", "Give the path of a file."
        ) from None
