"""Reading a file that a command names."""

import sys
from pathlib import Path
from typing import BinaryIO

from timon_core.foundation.json_values import read_argument
from timon_core.rules.board.attachments import MAX_FILE, MB, FileName, NewFile, check_together
from timon_core.rules.errors import InvalidInput, show
from timon_core.rules.text import decoded


def open_input(path: str) -> BinaryIO:
    """`-` is standard input, which stays open."""
    return open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-")


def read_text(path: str, longest: int) -> str:
    """`-` is standard input. Stops at more bytes than `longest` characters can take."""
    source = "Standard input" if path == "-" else f"The file {show(path)}"
    most = 4 * (longest + 1)
    try:
        with open_input(path) as stream:
            content = stream.read(most + 1)
    except OSError as error:
        cure = "Give the path of a text file, or - for standard input."
        raise InvalidInput(f"{source} cannot be read: {error.strerror}.", cure) from None
    if len(content) > most:
        raise InvalidInput(f"{source} has more than {longest:,} characters.", "Shorten it.")
    return decoded(source, content)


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
