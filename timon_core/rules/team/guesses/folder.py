"""A folder of the base branch, and the commands that one kind of file in it suggests."""

import json
import posixpath
import tomllib
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from timon_core.rules.lazy import frozen


@frozen(kw_only=True)
class Recipe:
    """`runner` goes before a command that needs what `setup` installed.

    `last_resort` is a check that no file declares, for when none declares any.
    """

    setup: str | None = None
    setup_from: str = ""
    check: str | None = None
    check_from: str = ""
    last_resort: str | None = None
    runner: str = ""
    programs: tuple[str, ...] = ()
    note: str | None = None


class Folder:
    """`files` has each committed file's text by its path from the top. `prefix` ends in a slash.

    A file that is missing or malformed reads as empty: verifying shows what its tool makes of it.
    """

    def __init__(self, files: Mapping[str, str], prefix: str = "") -> None:
        self._files, self.prefix = files, prefix

    def __contains__(self, name: str) -> bool:
        return posixpath.normpath(self.prefix + name) in self._files

    @cached_property
    def paths(self) -> list[str]:
        start = self.prefix
        return sorted(path.removeprefix(start) for path in self._files if path.startswith(start))

    def below(self, name: str) -> "Folder":
        return Folder(self._files, f"{self.prefix}{name}/")

    def upwards(self) -> list["Folder"]:
        """This one and those around it, where a workspace keeps its lock file."""
        parts = self.prefix.split("/")[:-1]
        starts = ("".join(f"{part}/" for part in parts[:n]) for n in range(len(parts), -1, -1))
        return [Folder(self._files, start) for start in starts]

    def first(self, *names: str) -> str | None:
        return next((name for name in names if name in self), None)

    def text(self, name: str) -> str:
        return self._files.get(posixpath.normpath(self.prefix + name), "").replace("\r\n", "\n")

    def toml(self, name: str) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text(name))
        except (ValueError, RecursionError):
            return {}

    def json(self, name: str) -> dict[str, Any]:
        try:
            return table(json.loads(self.text(name)))
        except (ValueError, RecursionError):
            return {}

    def yaml(self, name: str) -> dict[str, Any]:
        import yaml

        try:
            return table(yaml.load(self.text(name), yaml.BaseLoader))
        except (yaml.YAMLError, RecursionError):
            return {}

    def ignores(self, path: str) -> bool:
        from pathspec import GitIgnoreSpec

        def by(folder: Folder) -> bool:
            rules = GitIgnoreSpec.from_lines(folder.text(".gitignore").splitlines())
            return rules.match_file(self.prefix.removeprefix(folder.prefix) + path)

        try:
            return any(map(by, self.upwards()))
        except ValueError:  # Git passes over a pattern that pathspec refuses.
            return False


def table(value: object, *keys: str) -> dict[str, Any]:
    """The mapping under `keys`, or an empty one."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def texts(value: object) -> list[str]:
    return [value] if isinstance(value, str) else [x for x in items(value) if isinstance(x, str)]
