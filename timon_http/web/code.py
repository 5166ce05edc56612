"""Lines of code as HTML. A template takes several times as long over thousands of them."""

from collections.abc import Sequence
from html import escape

from markupsafe import Markup

from timon_core.rules.delivery.diff_layout import Line, Piece, side_by_side

_CHUNK = 50  # Rows. A browser lays out only the chunks in view, and review.css knows their height.
_TAGS = {"added": "ins", "removed": "del", "same": "code"}


def rows(lines: Sequence[Line], *, split: bool) -> Markup:
    drawn = [_pair(*each) for each in side_by_side(lines)] if split else [*map(_line, lines)]
    whole = len(drawn) - len(drawn) % _CHUNK
    chunks = ("".join(drawn[start : start + _CHUNK]) for start in range(0, whole, _CHUNK))
    return Markup("".join([*(f'<div class="chunk">{it}</div>' for it in chunks), *drawn[whole:]]))


def block(lines: Sequence[Sequence[Piece]]) -> str:
    return "\n".join("".join(map(_piece, line)) for line in lines)


def _pair(left: Line | None, right: Line | None) -> str:
    if left and left.kind == "hunk":
        return _line(left)
    return f'<div class="sides">{_line(left)}{_line(right)}</div>'


def _line(line: Line | None) -> str:
    if line is None:
        return "<div></div>"
    code = "".join(map(_piece, line.pieces))
    if line.kind == "hunk":
        return f'<div class="hunk">{code}</div>'
    numbers, tag = f'data-old="{line.old or ""}" data-new="{line.new or ""}"', _TAGS[line.kind]
    return f'<div class="row {line.kind}" {numbers}><{tag}>{code}</{tag}></div>'


def _piece(piece: Piece) -> str:
    html = escape(piece.text, quote=False)
    if piece.colour:
        html = f'<span class="is-{piece.colour}">{html}</span>'
    return f"<mark>{html}</mark>" if piece.changed else html
