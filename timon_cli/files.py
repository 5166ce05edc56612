"""Reading a file that a command names."""

import sys
from pathlib import Path
from typing import BinaryIO

from timon_core.foundation.json_values import read_argument
from timon_core.rules.board.attachments import MAX_FILE, MB, FileName, NewFile, check_together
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


def read_attachment(path: str) -> NewFile:
    content = read_limited(path, MAX_FILE)
    if len(content) > MAX_FILE:
        raise InvalidInput(
            f"{show(path)} is over the {MAX_FILE // MB} MB that a file may have.",
            "Attach a smaller copy, or the part that matters.",
        )
    return NewFile(name=read_argument("name", Path(path).name, FileName), content=content)


def read_attachments(paths: list[str]) -> list[NewFile]:
    """Stops at the first that does not fit, so that no more is held in memory."""
    files = []
    for path in paths:
        files += [read_attachment(path)]
        check_together(files)
    return files
