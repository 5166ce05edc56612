"""The facts that the guards judge, and the words that their messages share."""

from collections.abc import Iterable, Mapping, Sequence
from posixpath import basename

from timon_core.rules.lazy import frozen

Files = Mapping[str, str]  # Text by path from the repository's top. A binary file's holds a NUL.

REWRITE = "rewrite the branch's history so that no commit holds it"


@frozen
class Change:
    """`paths` are those that differ. A move is a removal and an addition."""

    before: Files
    after: Files
    paths: Sequence[str]


@frozen(kw_only=True)
class NewFile:
    """A file that would land, whose path and content the base lacks."""

    path: str
    size: int
    at_tip: bool  # False if only an earlier commit holds it.


def is_lock_file(path: str) -> bool:
    name = basename(path)
    endings = (".lock", ".lockb", ".lockfile", "-lock.json", "-lock.yaml", ".lock.json")
    return name.endswith(endings) or name in ("go.sum", "go.work.sum", "npm-shrinkwrap.json")


def listed(names: Iterable[str]) -> str:
    """Enough names to recognise the matter by. The flag's paths are complete."""
    distinct = [name if len(name) <= 120 else f"{name[:117]}..." for name in dict.fromkeys(names)]
    if len(distinct) > 4:
        distinct[3:] = [f"{len(distinct) - 3} more"]
    *first, last = distinct
    return f"{', '.join(first)} and {last}" if first else last
