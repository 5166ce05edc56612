"""A diff's files and lines, with the comments on them."""

from __future__ import annotations

import shlex
from collections import defaultdict
from collections.abc import Iterator
from itertools import zip_longest
from typing import TYPE_CHECKING

from timon_cli import layout, terminal
from timon_cli.terminal import Style, Styled, say
from timon_cli.views.reviews import thread
from timon_core.rules.delivery import diff_layout
from timon_core.rules.delivery.diff_layout import Colour, Line

if TYPE_CHECKING:
    from timon_core.records import Comment, Diff, FileDiff, Review

Row = list[Styled]
Place = tuple[str, int | None]  # A side, and a line's number there.

# Green and red are kept for what comes and goes.
_STYLES: dict[Colour, Style] = {
    "": "plain",
    "comment": "dim",
    "keyword": "magenta",
    "string": "yellow",
    "number": "cyan",
    "name": "blue",
}
_SIGNS: dict[str, Styled] = {
    "added": Styled("+", "green"),
    "removed": Styled("-", "red"),
    "same": Styled(" ", "dim"),
}
_COLOURED_LINES = 1000  # The rest is only green and red.
_PIPED_WIDTH = 160
_TAB = " " * 4


def file_list(diff: Diff, *, since_asked: bool) -> None:
    count = len(diff.files) + diff.unlisted
    since = f" since {diff.since[:10]}, which you last read" if diff.since else ""
    layout.heading(f"{count} file{'s' * (count != 1)} changed{since}")
    if since_asked and not diff.since:
        layout.paragraph("You have read no earlier commit, so this is all of it.", lead="  ")
    rows = [
        {
            "file": _name(file),
            "added": Styled(
                "binary" if file.insertions is None else f"+{file.insertions}", "green"
            ),
            "removed": Styled("" if file.deletions is None else f"-{file.deletions}", "red"),
        }
        for file in diff.files
    ]
    if rows:
        layout.table(rows, indent="  ", head=False)
    if diff.unlisted:
        command = f"git diff {diff.before[:12]} {diff.after[:12]}"
        layout.paragraph(f"{diff.unlisted} are not listed. `{command}` shows all.", lead="  ")


def files(diff: Diff, review: Review, *, split: bool, alone: bool) -> None:
    """A file that is asked for `alone` is not folded. Comments that lie on no line come last."""
    left = {each.id: each for each in review.comments}
    coloured = diff_layout.coloured_at_once(diff.files, _COLOURED_LINES * terminal.has_colour())
    for file in diff.files:
        own = [each for each in review.comments if each.file in (file.path, file.old_path or "")]
        layout.heading(" ".join(filter(None, ("──", _name(file), _mode(file)))))
        if diff_layout.is_large(file) and not alone:
            flags = f"{' --since-last-look' * bool(diff.since)} --file={shlex.quote(file.path)}"
            say("  Folded. To read it: ", Styled(f"timon task diff {diff.task_id}{flags}", "cyan"))
            continue
        under = defaultdict(list)
        for each in own:
            under[_place(each, diff, review)].append(each)
        waiting: list[Row] = []  # One write for each line would take longer than all the rest.
        for rows, places in _drawn(file, split=split, coloured=file.path in coloured):
            waiting += rows
            for each in (it for place in places if place[1] for it in under.pop(place, ())):
                _flush(waiting)
                thread(left.pop(each.id), with_code=False, indent="      ")
        _flush(waiting)
    paths = {path for file in diff.files for path in (file.path, file.old_path) if path}
    others = [each for each in left.values() if not alone or each.file in paths]
    if others:
        layout.heading("Outdated and other comments")
    for each in others:
        thread(each, with_code=True)


def _name(file: FileDiff) -> str:
    name = f"{file.old_path} → {file.path}" if file.old_path else file.path
    return diff_layout.spelt_out(name).replace("\n", r"\n")


def _mode(file: FileDiff) -> str:
    return (mode := diff_layout.mode_of(file)) and f"({mode.lower()})"


def _place(comment: Comment, diff: Diff, review: Review) -> Place:
    """`line_now` counts in the work that the review saw, and on the old side in the base."""
    fits = review.commit == diff.after and not (diff.since and comment.side == "old")
    return comment.side, comment.line_now if fits else None


def _flush(rows: list[Row]) -> None:
    if rows:
        say(*[part for row in rows for part in (Styled("\n"), *row)][1:])
    rows.clear()


def _drawn(
    file: FileDiff, *, split: bool, coloured: bool
) -> Iterator[tuple[list[Row], list[Place]]]:
    """The rows of each line, or of each pair, and the places that they show."""
    lines = diff_layout.laid_out(file, coloured=coloured)
    if not lines:
        yield [[Styled(f"  {diff_layout.without_lines(file)}", "dim")]], []
        return
    digits = len(str(max(max(line.old or 0, line.new or 0) for line in lines)))
    room = max(((terminal.width() or _PIPED_WIDTH) - 3) // 2 - digits - 3, 10)
    for left, right in diff_layout.side_by_side(lines) if split else ((it, it) for it in lines):
        places = [("old", left and left.old), ("new", right and right.new)]
        if left and left.kind == "hunk":
            yield [[Styled(left.pieces[0].text, "cyan")]], []
        elif split:
            yield [*_pair(left, right, digits, room)], places
        elif left:
            numbers = f"{left.old or '':>{digits}} {left.new or '':>{digits}}"
            yield [[_gutter(left, numbers), *_code(left)]], places


def _gutter(line: Line, numbers: str) -> Styled:
    sign = _SIGNS[line.kind]
    return Styled(f"{numbers} {sign.text} ", sign.style)


def _code(line: Line) -> list[Styled]:
    if line.kind == "removed":
        return [Styled("".join(piece.text for piece in line.pieces), "red")]
    return [
        Styled(text, "green" if line.kind == "added" and not colour else _STYLES[colour])
        for text, colour, _ in line.pieces
    ]


def _pair(left: Line | None, right: Line | None, digits: int, room: int) -> Iterator[Row]:
    """A long line is wrapped, never cut: its end may be what has changed."""
    old = _column(left, left and left.old, digits, room)
    new = _column(right, right and right.new, digits, room)
    for ours, theirs in zip_longest(old, new, fillvalue=Row()):
        padding = digits + 3 + room - sum(layout.length(part.text) for part in ours)
        yield [*ours, Styled(" " * padding), Styled(" │ " if theirs else " │", "dim"), *theirs]


def _column(line: Line | None, number: int | None, digits: int, room: int) -> list[Row]:
    if line is None:
        return []
    rows, used = [[_gutter(line, f"{number:>{digits}}")]], 0
    for given, style in _code(line):
        text = given.replace("\t", _TAB)
        for part in [text] if used + layout.length(text) <= room else text:
            if used + (size := layout.length(part)) > room:
                rows.append([_gutter(line, " " * digits)])
                used = 0
            rows[-1].append(Styled(part, style))
            used += size
    return rows
