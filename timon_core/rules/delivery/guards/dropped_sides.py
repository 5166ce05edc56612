"""Merges that lose what one of their sides changed.

Lines are compared as counts of their words, so that neither order nor layout matters.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

from timon_core.rules.delivery.guards.change import is_lock_file, listed
from timon_core.rules.delivery.guards.flags import Flag
from timon_core.rules.lazy import frozen

Line = tuple[str, ...]
Lines = Counter[Line]

_WORD = re.compile(r"\w+|[^\w\s,;'\"]")


@frozen(kw_only=True)
class Versions:
    """One file's text around a merge. None where it does not exist."""

    path: str
    ancestor: str | None
    sides: tuple[str | None, str | None]
    merged: str | None
    final: str | None  # In the commit that would land.


@frozen(kw_only=True)
class Merge:
    commit: str
    names: tuple[str, str]  # What to call each side, such as "the base".
    # Those that conflict, and those that the merge or a later commit has otherwise than git.
    files: Sequence[Versions]


def flags(merge: Merge) -> list[Flag]:
    """Where both sides changed a file, a loss counts also if a later commit brings it about."""
    found = []
    contested = [file.path for file in merge.files if file.ancestor not in file.sides]
    for side, name in enumerate(merge.names):
        suspect = {*contested, *lost_in(merge.files, side, [file.merged for file in merge.files])}
        at_last = (
            lost_in(merge.files, side, [file.final for file in merge.files]) if suspect else []
        )
        if lost := [path for path in at_last if path in suspect]:
            message = f"The merge {merge.commit[:10]} drops what {name} changed in {listed(lost)}."
            found.append(Flag(code="side_dropped", message=message, paths=tuple(lost)))
    return found


def lost_in(files: Sequence[Versions], side: int, results: Sequence[str | None]) -> list[str]:
    """The files whose result lacks a change of this side."""
    written: Lines = Counter()  # What neither side had there: combined, adapted or moved lines.
    retired: set[str] = set()  # Words that the other side did away with, as by a renaming.
    for file, result in zip(files, results, strict=True):
        if not is_lock_file(file.path):
            other = _lines(file.sides[1 - side])
            written += _lines(result) - (_lines(file.sides[side]) | other)
            retired |= _words(_lines(file.ancestor)).keys() - _words(other).keys()
    return [
        file.path
        for file, result in zip(files, results, strict=True)
        if _is_lost(file, side, result, written, retired)
    ]


def _is_lost(
    file: Versions, side: int, result: str | None, written: Lines, retired: set[str]
) -> bool:
    ancestor, own, other = file.ancestor, file.sides[side], file.sides[1 - side]
    if own in (ancestor, result):
        return False
    if own is None:
        return True
    if any("\0" in (text or "") for text in (ancestor, own, other)):
        return result in (ancestor, other, None)
    if result == ancestor and result is not None:
        return True
    if is_lock_file(file.path) and result not in (other, None):
        return False  # Made anew by its tool.
    before, mine, theirs, after = map(_lines, (ancestor, own, other, result))
    added, removed, gained = mine - before, before - mine, after - before
    for line in added:
        kept = line in gained or line in written
        if not kept and not _is_combined(line, removed, theirs - before, gained, written, retired):
            return True
    for line in removed:
        if after[line] >= before[line] and after[line] > mine[line] + (theirs - before)[line]:
            return True
        # Deleted here and edited there, and the edit stays.
        if line not in mine and line not in theirs and not _closest(line, added):
            edited = _closest(line, theirs - before)
            if edited in gained and edited not in mine and not _closest(edited, added):
                return True
    contested = {line for line in removed if line not in mine and line not in theirs}
    rewritten = _rewritten(ancestor, own, other, contested) if contested else []
    return any(line in gained and line not in mine for line in rewritten)


def _rewritten(
    ancestor: str | None, own: str | None, other: str | None, contested: set[Line]
) -> list[Line]:
    """What the other side wrote in the place of lines that this one only deleted."""
    before, mine, theirs = map(_in_order, (ancestor, own, other))
    deleted = {
        place
        for kind, start, end, _, _ in SequenceMatcher(None, before, mine).get_opcodes()
        for place in range(start, end)
        if kind == "delete" and before[place] in contested
    }
    return [
        line
        for kind, start, end, first, last in SequenceMatcher(None, before, theirs).get_opcodes()
        if kind == "replace" and deleted.issuperset(range(start, end))
        for line in theirs[first:last]
    ]


def _is_combined(
    line: Line, removed: Lines, theirs: Lines, gained: Lines, written: Lines, retired: set[str]
) -> bool:
    """Whether the edit that made `line` lives on in a line that holds more."""
    old = Counter(_closest(line, removed))
    put_in, taken_out = Counter(line) - old, old - Counter(line)
    if not put_in:  # Only shortened or reordered.
        heir = _closest(line, written + gained)
        if not taken_out:
            return heir in written
        return bool(heir) and all(heir.count(word) < old[word] for word in taken_out)
    if any(_holds(each, line) for each in gained):  # The other side did the same and more.
        return True
    shared = Counter(_closest(line, theirs))
    needed = {word for word in (put_in - shared) or put_in if word not in retired}
    needed = {word for word in needed if word[0].isalnum() or word[0] == "_"} or needed
    if not needed:
        return bool(_closest(line, written))
    return len(needed & _words(written).keys()) >= len(needed) * 2 / 3


def _closest(line: Line, among: Iterable[Line]) -> Line:
    """The line that is most likely another version of this one, if any is."""
    words = set(line)

    def likeness(other: Line) -> float:
        return 2 * len(words.intersection(other)) / (len(words) + len(set(other)))

    best = max(among, key=likeness, default=())
    return best if likeness(best) >= 0.5 else ()


def _holds(whole: Line, part: Line) -> bool:
    rest = iter(whole)
    return all(word in rest for word in part)


def _lines(text: str | None) -> Lines:
    return Counter(_in_order(text))


def _in_order(text: str | None) -> list[Line]:
    if not text or "\0" in text:
        return []
    return [tuple(_WORD.findall(each)) for each in text.splitlines() if re.search(r"\w", each)]


def _words(lines: Lines) -> Counter[str]:
    return Counter(word for line in lines for word in line)
