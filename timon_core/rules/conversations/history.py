"""Looking up past missions."""

import re
from datetime import datetime

from timon_core.rules.errors import InvalidInput, show
from timon_core.rules.lazy import frozen
from timon_core.rules.missions.turns import EntryKind

LATEST_SPANS = 500


@frozen(kw_only=True)
class Hit:
    """A mission, with the passage in it that matches best."""

    mission_id: int
    title: str
    agent: str
    task_id: int | None
    snippet: str
    at: datetime


@frozen(kw_only=True)
class Span:
    """One thing that an agent did. `at` is when its CLI printed it, to within a second."""

    mission_id: int
    turn: int
    kind: EntryKind
    text: str
    at: datetime


@frozen(kw_only=True)
class Trace:
    """The latest spans of a mission and of all that it started. `more` says that some are cut."""

    mission_id: int
    spans: tuple[Span, ...]
    total: int
    more: bool


@frozen(kw_only=True)
class Rebuilt:
    """How many remarks were indexed, or turns traced."""

    count: int


def words_of(query: str) -> list[str]:
    if words := re.findall(r"[^\W_]+", query):
        return words
    raise InvalidInput(f"{show(query)} holds no word to look for.", "Give one or more words.")


def match_all(query: str) -> str:
    """An FTS5 query for all of these words, in which nothing that was typed is syntax."""
    return " ".join(f'"{word}"' for word in words_of(query))
