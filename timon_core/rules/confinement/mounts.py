"""A confined process's view of the file system.

The keeper imports this file, so it uses the standard library alone. Paths are text, which is
several times quicker than `Path`.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

# `scratch` and `hide` are empty folders, of which the first can be written. `mask` is for a file.
Mode = Literal["write", "read", "scratch", "hide", "mask", "link"]


class Mount(NamedTuple):
    mode: Mode
    source: str | None = None  # What is shown there, if that is not the place itself.


def above(path: str) -> Iterator[str]:
    """The folders that hold it, from the nearest."""
    while path != "/":
        path = path.rpartition("/")[0] or "/"
        yield path


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(f"{folder.rstrip('/')}/")


class View:
    """Built from the general to the particular. Of two mounts that nest, the inner counts."""

    def __init__(self, mounts: Mapping[str, Mount] | None = None) -> None:
        self.mounts = dict(mounts or {"/": Mount("read")})

    def holder(self, path: str) -> tuple[str, Mount]:
        if path not in self.mounts:
            path = next(each for each in above(path) if each in self.mounts)
        return path, self.mounts[path]

    def shows(self, path: str) -> bool:
        """Whether the machine's own file is seen there."""
        mount = self.holder(path)[1]
        return mount.mode in ("read", "write") and mount.source is None

    def writes(self, path: str) -> bool:
        return self.holder(path)[1] == Mount("write")

    def put(self, paths: Iterable[str], mode: Mode) -> None:
        self.mounts |= dict.fromkeys(paths, Mount(mode))

    def cover(self, paths: Iterable[str], mode: Mode) -> None:
        """Those of them that show."""
        for path in sorted(paths):
            if path != "/" and self.shows(path):
                self.mounts[path] = Mount(mode)

    def reveal(self, sources: Mapping[str, str]) -> None:
        """Read-only, those that do not show. A place that is covered as a whole stays so."""
        for path, source in sorted(sources.items()):
            holder, mount = self.holder(path)
            if holder != path and mount.mode != "read" and not self.shows(path):
                self.mounts[path] = Mount("read", None if source == path else source)

    def guard(self, paths: Iterable[str]) -> None:
        """They stay read-only inside whatever is writable."""
        self.put([path for path in paths if self.writes(path)], "read")

    def in_order(self) -> dict[str, Mount]:
        """From the root inwards."""
        # A mount cannot be renamed, but the folder around it could be, and a forgery put there.
        around = {each for path in self.mounts for each in above(path)} - self.mounts.keys()
        pinned = {each: Mount("write") for each in around if self.writes(each)}
        return dict(sorted((self.mounts | pinned).items()))
