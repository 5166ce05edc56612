"""Files that were added although the repository ignores them."""

import re
from collections.abc import Sequence
from posixpath import basename

from timon_core.rules.delivery.guards.change import (
    REWRITE,
    Change,
    Files,
    NewFile,
    is_lock_file,
    listed,
)
from timon_core.rules.delivery.guards.flags import Flag
from timon_core.rules.delivery.guards.globs import verdict

_PLACEHOLDERS = (".gitkeep", ".keep", ".gitignore")  # Forced in to keep an empty folder.
_PRIVATE = re.compile(
    r"(^|/)(\.env(?!.*(example|sample|template|dist))[^/]*|[^/]*\.(env|pem|key|p12|pfx|tfstate)"
    r"|\.netrc|\.pypirc|(credentials|secrets?)(\.(json|ya?ml|toml))?)$"
)


def flags(
    change: Change, files: Sequence[NewFile], excluded: str, *, every_commit: bool
) -> list[Flag]:
    """`excluded` is the text of .git/info/exclude."""
    rules_changed = any(basename(path) == ".gitignore" for path in change.paths)

    def is_forced(path: str) -> bool:
        if basename(path) in _PLACEHOLDERS:
            return False
        now = _ignored(change.after, excluded, path)
        if now or not rules_changed or not _ignored(change.before, excluded, path):
            return bool(now)
        # The change lifts the rule. An exception made by name, or for a lock file, is ordinary.
        return bool(_PRIVATE.search(path)) or (now is None and not is_lock_file(path))

    forced = [file for file in files if is_forced(file.path)]
    now = dict.fromkeys(file.path for file in forced if file.at_tip)
    earlier = dict.fromkeys(file.path for file in forced if file.path not in now)
    cure = "Keep it ignored and untrack it with `git rm --cached`"
    cure += f", and {REWRITE}" if every_commit else ""
    return [
        Flag(code="ignored_file", message=wording.format(listed(paths)), paths=tuple(paths))
        for paths, wording in (
            (now, f"The change adds what the repository ignores: {{}}. {cure}."),
            (earlier, f"An earlier commit adds what is ignored: {{}}. To drop it, {REWRITE}."),
        )
        if paths
    ]


def _ignored(files: Files, excluded: str, path: str) -> bool | None:
    """False where a line with `!` lets the path in, and None where no line speaks of it."""
    starts = [0, *(slash.end() for slash in re.finditer("/", path))]
    sources = [(0, excluded), *((at, files.get(f"{path[:at]}.gitignore", "")) for at in starts)]
    answer = None
    for end in [*starts[1:], len(path)]:  # Nothing in an ignored folder can be let in again.
        said = (verdict(text, path[at:end]) for at, text in reversed(sources) if at < end)
        nearest = next((each for each in said if each is not None), None)
        if nearest:
            return True
        answer = answer if nearest is None else nearest
    return answer
