"""Timon's manual as sections, which are what a search finds and what a reader is given."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

from timon_core.rules.conversations.history import words_of
from timon_core.rules.errors import NotFound, show, some
from timon_core.rules.lazy import frozen

_LONGEST = 20_000  # Characters. An agent CLI cuts a tool's result that is much longer.
_FILLER = re.compile("(?i)a|an|at|can|do|does|how|i|in|is|it|my|of|on|the|to|what|when|which")


class Section(NamedTuple):
    anchor: str
    level: int
    title: str
    text: str  # With its heading, and without the sections below it.


@frozen(kw_only=True)
class Passage:
    """A section of the manual. `page` is the name to read it by."""

    page: str
    title: str
    snippet: str


@frozen(kw_only=True)
class ManualPage:
    """A page of the manual, or one section of it, in Markdown."""

    page: str
    title: str
    text: str


def sections_of(markdown: str) -> list[Section]:
    """Anchors are GitHub's, so that a link in a page is also a name to read."""
    marks = re.finditer(r"(?ms)^```.*?^```|^(#{1,6}) ([^\n]+)", markdown)
    headings = [mark for mark in marks if mark[1]]
    ends = [*(heading.start() for heading in headings[1:]), len(markdown)]
    return [
        Section(_anchor(heading[2]), len(heading[1]), heading[2], markdown[heading.start() : end])
        for heading, end in zip(headings, ends, strict=True)
    ]


def _anchor(title: str) -> str:
    return re.sub(r"[^\w -]", "", title.strip().lower()).replace(" ", "-")


def name_of(path: str) -> str:
    """A page is named as its file is, whatever its folder. Only `reference/` is part of a name."""
    *folders, file = path.removesuffix(".md").split("/")
    return f"reference/{file}" if folders[-1:] == ["reference"] else file


def place_of(name: str, pages: Collection[str]) -> tuple[str, str]:
    """The page and the anchor of a name, which may be written as a link or a path."""
    path, _, section = name.strip().lower().partition("#")
    page = name_of(path)
    if page not in pages:
        raise NotFound(f"The manual has no page {show(path)}.", f"Use one of {some(pages, 100)}.")
    return page, _anchor(section)


def excerpt(page: str, sections: Sequence[Section], anchor: str) -> ManualPage:
    """A section with those below it. Of a long one, the start and the names of its parts."""
    anchors = [each.anchor for each in sections]
    if anchor and anchor not in anchors:
        raise NotFound(
            f"The page {page} has no section {show(anchor)}.", f"Use one of {some(anchors, 50)}."
        )
    head, *later = sections[anchors.index(anchor) if anchor else 0 :]
    end = next((n for n, each in enumerate(later) if each.level <= head.level), len(later))
    text = "".join(each.text for each in later[:end])
    if len(text) > _LONGEST:
        text = "This is too long to give whole. Read one of:\n\n"
        text += "".join(f"- {page}#{each.anchor}\n" for each in later[:end])
    name = f"{page}#{anchor}" if anchor else page
    return ManualPage(page=name, title=head.title, text=head.text + text)


def contents(titles: dict[str, str]) -> ManualPage:
    lines = "".join(f"- {page}: {title}\n" for page, title in titles.items())
    return ManualPage(page="", title="Manual", text=f"# Manual\n\n{lines}")


def phrases_in(query: str) -> list[str]:
    """Each word, and each pair of neighbours, so that `kanban_add` or a set term ranks first."""
    typed = words_of(query)
    words = [word for word in typed if not _FILLER.fullmatch(word)] or typed
    return [*words, *map(" ".join, pairwise(words))]
