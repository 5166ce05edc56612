"""What came of importing servers or agents."""

import re
import unicodedata
from typing import Literal

from timon_core.rules.lazy import frozen

MOST_AGENTS = 500


@frozen(kw_only=True)
class Definition:
    """One server or agent of a file. A `known` one has that name already, and is left as it is."""

    name: str
    outcome: Literal["added", "known", "skipped"]
    detail: str
    notes: tuple[str, ...] = ()


@frozen(kw_only=True)
class Definitions:
    """The servers or agents that an import has added, or in a dry run would add, and the rest."""

    dry_run: bool
    entries: tuple[Definition, ...]


def as_name(text: str) -> str:
    """Empty if it has no letter or digit that a name can hold."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[^A-Za-z0-9_-]+", "-", plain).strip("-_")[:64]
