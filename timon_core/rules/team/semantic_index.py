"""What a project's semantic index holds: which files, cut into which pieces."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from timon_core.rules.lazy import frozen

LARGEST_FILE = 200_000  # Bytes. Larger ones are data, or generated.
_GENERATED = ("*.lock", "*-lock.*", "go.sum", "*.min.*", "*.map", "*.svg")
_SHORTEST, _LONGEST = 120, 1000  # Characters. The model reads no more than the start of a piece.

Engine = Literal["built-in", "grepai"]


@frozen(kw_only=True)
class Index:
    """A project's index, as of `commit`. With no `engine` it has none. grepai gives no figures."""

    project: str
    engine: Engine | None
    model: str | None = None
    commit: str | None = None
    files: int | None = None
    pieces: int | None = None
    embedded: int | None = None  # By the update that gave this record.


@frozen(kw_only=True)
class Match:
    """Lines of a file, whose path starts from the project's folder. A `score` is at most 1."""

    path: str
    start_line: int
    end_line: int
    score: float
    text: str


class Piece(NamedTuple):
    start_line: int
    end_line: int
    text: str


def is_worth_indexing(path: str, mode: str, size: str) -> bool:
    """`mode` and `size` are as `git ls-tree` gives them. Links and submodules have other modes."""
    is_file = mode.startswith("100") and int(size) <= LARGEST_FILE
    return is_file and not any(map(PurePosixPath(path).match, _GENERATED))


def pieces_of(content: str) -> Iterator[Piece]:
    """About one definition or paragraph each, in any language: only the layout is read."""
    if "\0" in content:
        return
    lines = [line.rstrip()[:_LONGEST] for line in content.split("\n")]
    start, size = 0, 0
    for number, line in enumerate(lines):
        opens = number > start and line and not lines[number - 1]
        is_outer = opens and size >= _SHORTEST and _depth(line) <= _depth(lines[start])
        is_inner = opens and size >= _LONGEST // 2
        if is_outer or is_inner or size + len(line) > _LONGEST:
            yield from _piece(lines, start, number)
            start, size = number, 0
        size += len(line)
    yield from _piece(lines, start, len(lines))


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def _piece(lines: list[str], start: int, end: int) -> Iterator[Piece]:
    if filled := [number for number in range(start, end) if lines[number]]:
        yield Piece(filled[0] + 1, filled[-1] + 1, "\n".join(lines[filled[0] : filled[-1] + 1]))


def as_words(text: str) -> str:
    """Code as a model of prose reads it best: `retryAfter(max_wait)` is four words."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)))
