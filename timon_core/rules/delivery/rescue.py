"""Reading a reflog: which commits were made in a worktree, and which were left behind."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

Parents = Mapping[str, Sequence[str]]

_ONLY_VISITS = re.compile(
    r"$|(checkout|reset|branch|timon)\b|[^:]*(\((start|abort|finish)\):|: Fast-f)"
)
# The last is Timon's own, which saves whatever it moves away from.
_REWRITES = re.compile(r"commit \(amend\):|(rebase|pull)\b[^:]*\(\w+\)|timon\b")


class Move(NamedTuple):
    """One entry of a reflog."""

    commit: str
    reason: str


def ancestry(parents: Parents, tips: Iterable[str]) -> set[str]:
    """The tips and their ancestors, as far as `parents` lists them."""
    found, waiting = set[str](), list(tips)
    while waiting:
        if (commit := waiting.pop()) in parents and commit not in found:
            found.add(commit)
            waiting += parents[commit]
    return found


def tips_of(parents: Parents, commits: Iterable[str]) -> list[str]:
    """The fewest of the commits whose history holds all that `parents` lists of them."""
    listed = [commit for commit in dict.fromkeys(commits) if commit in parents]
    covered = ancestry(parents, (parent for commit in listed for parent in parents[commit]))
    return [commit for commit in listed if commit not in covered]


def made_in(moves: Iterable[Move]) -> set[str]:
    """The commits that were made there, and not merely checked out."""
    return {move.commit for move in moves if not _ONLY_VISITS.match(move.reason)}


def left_behind(moves: Sequence[Move], unsaved: Parents) -> set[str]:
    """The unsaved commits that a ref moved away from, other than to improve on them.

    `moves` are those of one ref, oldest first.
    """
    left = set[str]()
    for before, move in pairwise(moves):
        if _REWRITES.match(move.reason):
            left -= ancestry(unsaved, [before.commit])
        elif before.commit in unsaved and before.commit not in ancestry(unsaved, [move.commit]):
            left.add(before.commit)
    return left
