"""The manual's files, and searching them."""

import functools
import re
import sqlite3
from contextlib import closing
from pathlib import Path

from timon_core.rules.access.docs import Passage, Section, name_of, phrases_in, sections_of

_FOLDER = Path(__file__).parents[2] / "manual"  # In a checkout, a link to docs/.
_LAYOUT = re.compile(r"(?:[\s|]|---)+")
_TABLE = """
    CREATE VIRTUAL TABLE manual USING fts5(page UNINDEXED, title, text, topic, tokenize=porter)
"""
# The reference has hundreds of short entries, which would crowd out the pages that explain.
_SEARCH = """
    SELECT page, title, snippet(manual, 2, '', '', '…', 32) FROM manual WHERE manual MATCH :match
    ORDER BY
        page LIKE 'reference/%' AND replace(title, '`', '') IN (:query, 'timon ' || :query) DESC,
        bm25(manual, 0, 4, 1, 2) * CASE WHEN page LIKE 'reference/%' THEN 0.6 ELSE 1 END
    LIMIT :limit
"""


@functools.cache
def pages() -> dict[str, list[Section]]:
    files = {name_of(path.as_posix()): path for path in _FOLDER.glob("*/*.md")}
    return {name: sections_of(files[name].read_text("utf-8")) for name in sorted(files)}


def search(query: str, limit: int) -> tuple[Passage, ...]:
    """Any one phrase will do, since people and agents ask in sentences. A name comes first."""
    match = " OR ".join(f'"{each}"' for each in phrases_in(query))
    rows = [
        (f"{page}#{each.anchor}", each.title, each.text.partition("\n")[2], sections[0].title)
        for page, sections in pages().items()
        for each in sections
    ]
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute(_TABLE)
        index.executemany("INSERT INTO manual VALUES (?, ?, ?, ?)", rows)
        found = index.execute(_SEARCH, {"match": match, "query": query.strip(), "limit": limit})
        return tuple(
            Passage(page=page, title=title, snippet=_LAYOUT.sub(" ", snippet).strip())
            for page, title, snippet in found
        )
