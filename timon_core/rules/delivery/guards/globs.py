"""Git's patterns for paths."""

import contextlib
import functools
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


def verdict(patterns: str, path: str) -> bool | None:
    """What the text of a .gitignore says of a path, or None where no line matches.

    A folder's path ends with a slash.
    """
    if not patterns:
        return None
    return _compiled(patterns, path.endswith("/")).check_file(path.rstrip("/")).include


def literal(path: str) -> str:
    return re.sub(r"[][*?\\]", r"\\\g<0>", path)


@functools.lru_cache(maxsize=64)
def _compiled(patterns: str, for_folders: bool) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    usable = []
    for line in patterns.removeprefix("\ufeff").splitlines():
        if line.rstrip().endswith("/"):  # pathspec would rank it below `*`, whatever their order.
            if not for_folders:
                continue
            line = line.rstrip().removesuffix("/")
        with contextlib.suppress(ValueError, re.error):  # Git also passes over a malformed line.
            GitIgnoreSpec.from_lines([line])
            usable.append(line)
    return GitIgnoreSpec.from_lines(usable)
