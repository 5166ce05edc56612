"""The templates' filters. Whatever people and agents wrote comes out as text."""

import contextlib
import json
import re
import zlib
from collections.abc import Callable
from datetime import datetime
from typing import Any

from markupsafe import Markup, escape

from timon_core.rules.automation.schedules import Schedule
from timon_http.web.prose import markdown

_IN_A_SENTENCE = re.compile(
    r"\n\n(?P<fence>`{3,})\n(?P<output>(?s:.*?))(?:\n(?P=fence)|\Z)"  # Its end may be cut off.
    r"|`(?P<code>[^`\n]+)`"
    r"|(?<![\w/])#(?P<task>[0-9]{1,15})\b"
    r"|(?P<time>\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d[+-]\d\d:\d\d)"
)
_HUES = 8
_MAKERS = {
    "claude": r"claude|opus|sonnet|haiku|fable",
    "codex": r"gpt|codex|\bo\d",
    "gemini": r"gemini",
    "copilot": r"copilot",
    "opencode": r"opencode",
}


def sentence(message: str, *, links: bool = True) -> Markup:
    """One of Timon's messages, with its commands as code, its tasks as links and local times."""
    html, done = Markup(), 0
    for found in _IN_A_SENTENCE.finditer(message):
        html += escape(message[done : found.start()]) + _marked_up(found, links=links)
        done = found.end()
    return html + escape(message[done:])


def _marked_up(found: re.Match[str], *, links: bool) -> Markup:
    if found["fence"]:
        return Markup('<code class="output">{}</code>').format(found["output"])
    if found["code"]:
        return Markup("<code>{}</code>").format(found["code"])
    if found["task"] and links:
        return Markup('<a href="/tasks/{0}">#{0}</a>').format(found["task"])
    # A message may quote anything, and a browser throws at a date that is none.
    with contextlib.suppress(ValueError):
        at = datetime.fromisoformat(found["time"] or "")
        return Markup('<time datetime="{0}">{0}</time>').format(at.isoformat())
    return escape(found[0])


def moment(at: datetime, style: str = "date") -> Markup:
    """The browser rewrites it in its own zone: a `date`, `zoned`, `relative` or `elapsed`."""
    shape = Markup('<time datetime="{}" data-style="{}">{}</time>')
    return shape.format(at.isoformat(timespec="seconds"), style, f"{at:%d %b %H:%M %Z}")


def in_words(cron: str) -> str:
    return Schedule(cron, "UTC").in_words()


def plain(value: object) -> str:
    """Data that a person rules on. What would be invisible, or turn text round, is spelt out."""
    text = value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False)
    return "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text)


def label(word: str) -> str:
    return word.replace("_", " ").capitalize()


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def dollars(amount: float | None) -> str:
    if amount is None:
        return "—"
    return "<$0.01" if 0 < amount < 0.01 else f"${amount:,.2f}"


def compact(number: float | None) -> str:
    if number is None:
        return "—"
    for size, letter in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if number >= size:
            return f"{number / size:.1f}{letter}"
    return f"{number:.0f}"


def hue(name: str) -> int:
    return zlib.crc32(name.encode()) % _HUES


def initial(name: str) -> str:
    """That of `coder` in `acme.coder`."""
    return (name.rpartition(".")[2] or name)[:1].upper()


def maker(backend: str, model: str | None) -> str:
    """Whose mark a model carries. Some backends offer several makers' models."""
    for name in (model or "", backend):
        for mark, pattern in _MAKERS.items():
            if re.search(pattern, name):
                return mark
    return "terminal"


def beside_mark(model: str) -> str:
    """A chip has room for a few letters, and its mark says `claude-` already."""
    return re.sub(r"^claude-(?=[a-z])", "", model.rpartition("/")[2]) or model


FILTERS: dict[str, Callable[..., Any]] = {
    each.__name__: each
    for each in (
        markdown,
        sentence,
        plain,
        in_words,
        moment,
        label,
        counted,
        dollars,
        compact,
        hue,
        initial,
        maker,
        beside_mark,
    )
}
