"""What a task changes in the code."""

import re
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple, TypeVar

from timon_core.rules.lazy import frozen

MOST_FILES = 1000
MOST_PATCHES = 300
LONGEST_PATCH = 3000  # Changed lines of one file, unless it is asked for alone.
MOST_LINES = 20_000  # Changed lines of all patches together,
ROOM = 2_000_000  # and their characters.
_HUNK = r"@@ -(\d+)(?:,\d+)? \+(\d+)"
K = TypeVar("K")


@frozen(kw_only=True)
class FileDiff:
    """A binary file has no counts. `patch` is null for one, and where the change is too large."""

    path: str
    old_path: str | None
    insertions: int | None
    deletions: int | None
    patch: str | None = None


@frozen(kw_only=True)
class Diff:
    """The difference between two commits. `unlisted` counts the files beyond the first thousand.

    If it is only what is new `since` a commit that you have read, `before` may be a tree.
    """

    task_id: int
    before: str
    after: str
    files: tuple[FileDiff, ...]
    unlisted: int
    since: str | None = None


class DiffLine(NamedTuple):
    """`old` and `new` are its numbers in the file before and after."""

    kind: Literal["hunk", "added", "removed", "same"]
    text: str
    old: int | None = None
    new: int | None = None


def worth_a_patch(files: Mapping[K, FileDiff], *, alone: bool) -> list[K]:
    """Those that are text and not too long, while there is room."""
    wanted, room = list[K](), MOST_LINES
    for key, file in files.items():
        if file.insertions is not None and file.deletions is not None:
            lines = file.insertions + file.deletions
            if lines <= (room if alone else min(room, LONGEST_PATCH)):
                wanted, room = [*wanted, key], room - lines
    return wanted[:MOST_PATCHES]


def lines_of(patch: str) -> Iterator[DiffLine]:
    """The lines of a patch's hunks, without git's headers."""
    old = new = 0
    in_hunk = False
    for line in patch.split("\n"):
        if hunk := re.match(_HUNK, line):
            old, new, in_hunk = int(hunk[1]), int(hunk[2]), True
            yield DiffLine("hunk", line)
        elif not in_hunk or line.startswith("diff "):
            in_hunk = False
        elif line.startswith("+"):
            yield DiffLine("added", line, new=new)
            new += 1
        elif line.startswith("-"):
            yield DiffLine("removed", line, old=old)
            old += 1
        elif line.startswith("\\"):
            yield DiffLine("hunk", line)
        else:
            yield DiffLine("same", line, old, new)
            old, new = old + 1, new + 1
