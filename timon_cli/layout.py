"""Tables, lists of fields and paragraphs, fitted to the terminal."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from datetime import datetime

from timon_cli import terminal
from timon_cli.terminal import Style, Styled, harmless, say

_GAP = "  "
_NARROWEST = 12  # A column is not cut below this, so ids, states and short commits stay whole.


def text_of(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case datetime():
            return f"{value.astimezone():%Y-%m-%d %H:%M:%S}"
        case Styled():
            return value.text
        case tuple() | list():
            return ", ".join(map(text_of, value))
    return str(value)


def table(rows: Sequence[Mapping[str, object]], *, indent: str = "", head: bool = True) -> None:
    """Leaves out the columns that are empty, and cuts the widest until the rest fit."""
    cells = [{name: _cell(value) for name, value in row.items()} for row in rows]
    names = [name for name in cells[0] if any(row[name].text for row in cells)]
    if head:
        cells.insert(0, {name: Styled(name.replace("_", " ").upper(), "dim") for name in names})
    widths = {name: max(length(row[name].text) for row in cells) for name in names}
    if columns := terminal.width():
        room = columns - len(indent) - len(_GAP) * (len(names) - 1)
        widths = {name: min(each, columns) for name, each in widths.items()}
        while sum(widths.values()) > room and max(widths.values()) > _NARROWEST:
            widths[max(widths, key=widths.__getitem__)] -= 1
    for row in cells:
        parts: list[str | Styled] = []
        padding = indent
        for name in names:
            if text := _cut(row[name].text, widths[name]):
                parts += [padding, Styled(text, row[name].style)]
                padding = ""
            padding += " " * (widths[name] - length(text)) + _GAP
        say(*parts)


def fields(values: Mapping[str, object]) -> None:
    """One line for each value that is set. Longer texts follow, each under its name."""
    texts = {name.replace("_", " "): (text_of(value), value) for name, value in values.items()}
    long = {name: text for name, (text, _) in texts.items() if "\n" in text.strip()}
    short = {name: pair for name, pair in texts.items() if pair[0].strip() and name not in long}
    width = max(map(len, short), default=0)
    for name, (text, value) in short.items():
        style = value.style if isinstance(value, Styled) else "plain"
        paragraph(text.strip(), lead=Styled(f"{name:{width}}{_GAP}", "dim"), style=style)
    for name, text in long.items():
        section(name, text)


def section(name: str, text: str) -> None:
    heading(name.capitalize())
    paragraph(text.strip("\r\n"), lead=_GAP)


def heading(text: str) -> None:
    say()
    say(Styled(text, "bold"))


def quoted(text: str, indent: str = _GAP) -> None:
    """A program's output, with its lines as they were."""
    for line in text.strip("\r\n").split("\n"):
        say(f"{indent}{line}".rstrip())


def paragraph(text: str, *, lead: str | Styled = "", style: Style = "plain") -> None:
    """Wraps under `lead`. A `command` stays on one line, so that it can be copied."""
    margin = length(text_of(lead))
    columns = terminal.width()
    for given in harmless(text).split("\n"):
        for line in _wrap(given, columns - margin) if columns else [given]:
            pieces = re.split(r"(`[^`]+`)", line)
            say(lead, *(Styled(p, "cyan" if n % 2 else style) for n, p in enumerate(pieces) if p))
            lead = " " * margin


def suggest(steps: dict[str, str]) -> None:
    """Commands to type next, each on a line of its own and never cut."""
    say()
    width = max(map(len, steps)) + 1
    for purpose, command in steps.items():
        say(f"{purpose + ':':{width}}  ", Styled(command, "cyan"))


def _wrap(text: str, room: int) -> list[str]:
    lines, used = [""], 0
    for word in re.findall(r"\s*(?:`[^`]+`|\S)+", text.rstrip()):
        if used and used + length(word) > room:
            word, used = word.lstrip(), 0
            lines.append("")
        lines[-1] += word
        used += length(word)
    return lines


def _cell(value: object) -> Styled:
    line = " ".join(harmless(text_of(value)).split())
    return Styled(line, value.style if isinstance(value, Styled) else "plain")


def _cut(text: str, most: int) -> str:
    if length(text) <= most:
        return text
    text = text[:most]
    while length(text) >= most:
        text = text[:-1]
    return f"{text}…"


def length(text: str) -> int:
    """In columns: an accent takes none, and a Chinese character two."""
    if text.isascii():
        return len(text)
    visible = (each for each in text if unicodedata.category(each) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in visible)
