"""Reading a CLI's settings. One that cannot be read counts as empty: the CLI will say why."""

import json
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from timon_core.rules.errors import InvalidInput
from timon_core.rules.text import decoded

# A string, which stays. Or else a comment, or a comma before a closing bracket.
_STRING = r'("(?:[^"\\]|\\.)*")'
_COMMENTS = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?\*/", re.DOTALL)
_LAST_COMMAS = re.compile(rf"{_STRING}|,(?=\s*[\]}}])")


def read(file: Path) -> dict[str, Any]:
    """TOML or JSON, by the file's name."""
    try:
        text = decoded(str(file), file.read_bytes())
        return tomllib.loads(text) if file.suffix == ".toml" else table(json.loads(text))
    except (OSError, ValueError, InvalidInput):
        return {}


def read_commented(file: Path) -> dict[str, Any]:
    try:
        return commented_json(decoded(str(file), file.read_bytes()))
    except (OSError, ValueError, InvalidInput):
        return {}


def commented_json(text: str) -> dict[str, Any]:
    try:
        return table(json.loads(_LAST_COMMAS.sub(r"\1", _COMMENTS.sub(r"\1", text))))
    except ValueError:
        return {}


def table(value: object, *keys: str) -> dict[str, Any]:
    """The mapping below these keys, or an empty one."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def texts(*values: object) -> list[str]:
    return [value for value in values if isinstance(value, str) and value]


def inside(folder: Path, patterns: str) -> list[Path]:
    return [path for pattern in patterns.split() for path in sorted(folder.glob(pattern))]


def with_link_targets(paths: Iterable[Path]) -> list[Path]:
    """A folder of skills often holds links to where they are kept."""
    found = [*paths]
    links = (each for path in found for each in path.glob("*") if each.is_symlink())
    return [*found, *(link.resolve() for link in links if link.exists())]
