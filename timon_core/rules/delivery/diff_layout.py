"""A patch as a person reads it: its code in colours, in one column or in two."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import groupby, zip_longest
from typing import Any, Literal, NamedTuple

from timon_core.rules.delivery.diffs import FileDiff, lines_of

FOLDED_ABOVE = 1000  # Changed lines of one file,
_FOLDED_ABOVE_CHARACTERS = 200_000  # or characters of its patch.
_LONGEST_COLOURED = 1000  # Some lexers take quadratic time over a line.
# What would be invisible, or turn the text round.
_HIDDEN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2066-\u2069\ufeff]")
_WORD = re.compile(r"\w+|\W")

Colour = Literal["", "comment", "keyword", "string", "number", "name"]
_COLOURS: dict[str, Colour] = {
    "Comment": "comment",
    "Keyword": "keyword",
    "Operator.Word": "keyword",
    "Literal.String": "string",
    "Literal.Number": "number",
    "Name.Attribute": "name",
    "Name.Builtin": "name",
    "Name.Class": "name",
    "Name.Decorator": "name",
    "Name.Function": "name",
    "Name.Tag": "name",
    "Generic.Heading": "name",
    "Generic.Subheading": "name",
}


class Piece(NamedTuple):
    """It is `changed` if it is where a line differs from the one that it replaces."""

    text: str
    colour: Colour = ""
    changed: bool = False


class Line(NamedTuple):
    kind: Literal["hunk", "added", "removed", "same"]
    pieces: Sequence[Piece]
    old: int | None
    new: int | None


def is_large(file: FileDiff) -> bool:
    """Such a file is shown only when it is asked for."""
    if file.insertions is None or file.deletions is None:
        return False
    too_many = file.insertions + file.deletions > FOLDED_ABOVE
    return too_many or file.patch is None or len(file.patch) > _FOLDED_ABOVE_CHARACTERS


def coloured_at_once(files: Sequence[FileDiff], room: int) -> set[str]:
    """The paths of those that fit in `room` lines. Pygments takes up to 0.2 ms for each line."""
    paths = set()
    for file in files:
        if not is_large(file) and (lines := (file.patch or "").count("\n")) <= room:
            paths.add(file.path)
            room -= lines
    return paths


def without_lines(file: FileDiff) -> str:
    """What to say of a file that has no line to show."""
    if file.insertions is None:
        return "A binary file."
    if file.patch is None:
        return "Too large to show. Read it with git."
    return mode_of(file) or ("Renamed, with no change." if file.old_path else "No line changes.")


def mode_of(file: FileDiff) -> str:
    """What git's header says beyond the lines."""
    header = (file.patch or "").partition("\n@@")[0]
    if modes := re.search(r"\nold mode (\d+)\nnew mode (\d+)", header):
        return f"Mode {modes[1]} → {modes[2]}"
    if found := re.search(r"\n(new|deleted) file mode (\d+)", header):
        kind = {"100755": "executable", "120000": "link", "160000": "submodule"}
        return f"{found[1].capitalize()} {kind.get(found[2], 'file')}"
    return ""


def laid_out(file: FileDiff, *, coloured: bool = True) -> list[Line]:
    lexer = _lexer_for(file.path.rpartition("/")[2]) if coloured else None
    lines: list[Line] = []
    for is_heading, group in groupby(lines_of(file.patch or ""), lambda it: it.text[:1] == "@"):
        hunk = list(group)
        code = [each for each in hunk if each.kind != "hunk"]
        # A line's end is spelt out only where it differs from that of its neighbours.
        end = -1 if all(each.text.endswith("\r") for each in code) else None
        before, after = (
            iter(
                _coloured(
                    [spelt_out(it.text[1:end]) for it in code if it.kind != other], with_lexer
                )
            )
            for other, with_lexer in (
                ("added", lexer if any(it.kind == "removed" for it in code) else None),
                ("removed", lexer),
            )
        )
        for kind, text, old, new in hunk:
            if is_heading or kind == "hunk":
                lines.append(Line("hunk", [Piece(spelt_out(text.removesuffix("\r")))], None, None))
                continue
            earlier = next(before) if kind != "added" else []
            lines.append(Line(kind, earlier if kind == "removed" else next(after), old, new))
    return _with_changes_marked(lines)


def block_in_colours(code: str, language: str) -> list[list[Piece]]:
    """What would be invisible is spelt out, since people copy such a block and run it."""
    texts = [spelt_out(line) for line in code.removesuffix("\n").split("\n")]
    return _coloured(texts, _lexer_named(language) if len(texts) <= FOLDED_ABOVE else None)


def side_by_side(lines: Sequence[Line]) -> Iterator[tuple[Line | None, Line | None]]:
    """A line that is on both sides is given twice."""
    for is_change, run in _runs(lines):
        if is_change:
            removed = [each for each in run if each.kind == "removed"]
            yield from zip_longest(removed, [each for each in run if each.kind == "added"])
        else:
            yield from zip(run, run, strict=True)


def _runs(lines: Sequence[Line]) -> Iterator[tuple[bool, list[Line]]]:
    for is_change, run in groupby(lines, lambda line: line.kind in ("added", "removed")):
        yield is_change, list(run)


def spelt_out(text: str) -> str:
    return _HIDDEN.sub(lambda found: ascii(found[0])[1:-1], text)


@lru_cache(maxsize=1000)
def _lexer_for(name: str) -> Any:
    from pygments.lexers import find_lexer_class_for_filename

    found = find_lexer_class_for_filename(name)
    return found and found()


@lru_cache(maxsize=1000)
def _lexer_named(language: str) -> Any:
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        return get_lexer_by_name(language)
    except ClassNotFound:
        return None


@cache
def _colour_of(token: tuple[str, ...]) -> Colour:
    return _COLOURS.get(".".join(token[:2])) or _COLOURS.get("".join(token[:1]), "")


def _coloured(texts: list[str], lexer: Any) -> list[list[Piece]]:
    plain = [[Piece(text)] for text in texts]
    if lexer is None or not texts or max(map(len, texts)) > _LONGEST_COLOURED:
        return plain
    source = "\n".join(texts) + "\n"
    tokens = [(_colour_of(kind), text) for _, kind, text in lexer.get_tokens_unprocessed(source)]
    if "".join(text for _, text in tokens) != source:  # No lexer may hide code from its reviewer.
        return plain
    lines: list[list[Piece]] = [[]]
    for colour, alike in groupby(tokens, lambda token: token[0]):
        first, *others = "".join([text for _, text in alike]).split("\n")
        if first:
            lines[-1].append(Piece(first, colour))
        lines += [[Piece(text, colour)] for text in others]
    return lines[:-1]


def _with_changes_marked(lines: list[Line]) -> list[Line]:
    """Only where as many lines come as go is it plain which replaces which."""
    marked: list[Line] = []
    for _, run in _runs(lines):
        half = len(run) // 2
        if [each.kind for each in run] == ["removed"] * half + ["added"] * half:
            pairs = [_compared(*pair) for pair in zip(run[:half], run[half:], strict=True)]
            marked += [pair[side] for side in (0, 1) for pair in pairs]
        else:
            marked += run
    return marked


def _compared(old: Line, new: Line) -> tuple[Line, Line]:
    was, now = (_WORD.findall("".join([it.text for it in line.pieces])) for line in (old, new))
    start = _alike(was, now)
    head = "".join(was[:start])
    end = _alike(was[start:][::-1], now[start:][::-1])
    tail = "".join(was[len(was) - end :])
    if not (head + tail).strip():
        return old, new
    return _marked(old, len(head), len(tail)), _marked(new, len(head), len(tail))


def _alike(ones: list[str], others: list[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(ones, others, strict=False)) if a != b)
    return next(differing, min(len(ones), len(others)))


def _marked(line: Line, head: int, tail: int) -> Line:
    """All but its first `head` and last `tail` characters."""
    start, stop = head, sum(len(piece.text) for piece in line.pieces) - tail
    pieces = []
    for text, colour, _ in line.pieces:
        first, last = max(start, 0), max(stop, 0)
        parts = ((text[:first], False), (text[first:last], True), (text[last:], False))
        pieces += [Piece(part, colour, changed) for part, changed in parts if part]
        start, stop = start - len(text), stop - len(text)
    return line._replace(pieces=pieces)
