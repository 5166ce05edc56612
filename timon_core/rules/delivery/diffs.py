"""What a task changes in the code."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from timon_core.rules.lazy import frozen

MOST_FILES = 1000
MOST_PATCHES = 100
LONGEST_PATCH = 3000  # Changed lines of one file.
ROOM = 500_000  # Characters of all patches together.
_HUNK = r"@@ -(\d+)(?:,\d+)? \+(\d+)"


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
    """The difference between two commits. `unlisted` counts the files beyond the first thousand."""

    task_id: int
    before: str
    after: str
    files: tuple[FileDiff, ...]
    unlisted: int


class DiffLine(NamedTuple):
    """`old` and `new` are its numbers in the file before and after."""

    kind: Literal["hunk", "added", "removed", "same"]
    text: str
    old: int | None = None
    new: int | None = None


def is_worth_a_patch(file: FileDiff) -> bool:
    if file.insertions is None or file.deletions is None:
        return False
    return file.insertions + file.deletions <= LONGEST_PATCH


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
