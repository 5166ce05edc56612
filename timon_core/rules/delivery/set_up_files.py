"""Telling what a worktree's set-up did from what its agent did.

Files are known by their version: a mode and an object id, or "" where the path is absent.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple


class Replaced(NamedTuple):
    """What stood at a path before the set-up wrote it."""

    version: str
    was_committed: bool = True  # Otherwise it was only staged, as by a merge in progress.


def as_meant(
    version: str, replaced: Replaced | None, parents: Sequence[str], own: Collection[str]
) -> str:
    """What a commit should hold, where the agent's folder or commit has `version`.

    `replaced` is given if the set-up made that very version. `parents` are the versions in the
    commit's parents, and `own` those that the task itself has committed.
    """
    if replaced is None or version in parents:
        return version
    # Going back to what the set-up replaced may undo the task's change, but never the base's.
    newer = [each for each in parents if each != replaced.version and each not in own]
    return newer[-1] if newer and replaced.was_committed else replaced.version


def wrote(runs: Sequence[Sequence[int]], *, modified: int, changed: int) -> bool:
    """Whether an ignored file is the set-up's, by the file's times and the spans in which it ran.

    An unpacked file has an old modification time. One that the set-up only moved or gave another
    mode still has the agent's.
    """

    def during(time: int) -> bool:
        return any(start <= time <= end for start, end in runs)

    return during(changed) and (during(modified) or modified < runs[0][0])
