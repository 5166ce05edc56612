"""When the result of one set-up may stand in for another run of it, and which results stay."""

import json
import posixpath
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any, Literal, NamedTuple

from timon_core.rules.delivery.kept_files import product_at

MOST_STATES = 2  # Of one project: today's, and the one before or after a change of its lock file.
MOST_SECONDS = 24 * 3600  # Without a lock file, a fresh install takes up new releases.

_RUN_ON_INSTALL = """
    preinstall install postinstall prepublish preprepare prepare postprepare dependencies
    pnpm:devPreinstall
""".split()  # noqa: SIM905
_READS_NO_SOURCES = re.compile(
    r"(is-ci \|\| )?(npx (-y )?)?(husky( install)?|patch-package|only-allow \w+)( \|\| true)?"
)
_ONLY_LINK_SOURCES = ("setuptools", "hatchling", "flit_core", "poetry", "pdm", "uv_build")
_BUILD_STEPS = re.compile(
    r"""project\.dynamic | build-system\.backend-path
    | tool\.(setuptools_scm | setuptools\.(ext-modules|cmdclass) | poetry\.build
      | poetry-dynamic-versioning | hatch\.(.+\.)?(hooks|force-include|shared-data))""",
    re.VERBOSE,
)
_BY_PRODUCTS = ("*.egg-info", "__pycache__", ".husky/_", ".pnp.*", ".pdm-python")


class ColdReason(NamedTuple):
    """Why a result is not reused, and what would have to change."""

    reason: str
    cure: Literal["inputs", "environment", "limit", "set-up"]


class Moment(NamedTuple):
    """By the time of day, and by the clock that starts with the machine."""

    wall: float
    uptime: float


def is_fresh(made: Moment, now: Moment) -> bool:
    """Not after a restart of the machine: the files may never have reached the disk."""
    age = now.wall - made.wall
    return 0 <= age < MOST_SECONDS and abs(now.uptime - made.uptime - age) < 5


def is_of_a_package_manager(path: str) -> bool:
    return product_at(path) == "packages" or any(map(PurePosixPath(path).match, _BY_PRODUCTS))


def node_builds(path: str, manifest: str) -> str | None:
    """How installing the package with this `package.json` depends on its sources, if it does."""
    try:
        scripts = dict(json.loads(manifest).get("scripts") or {})
    except (ValueError, TypeError, AttributeError):
        return None  # A test's fixture. No package manager has accepted it.
    for name in _RUN_ON_INSTALL:
        if scripts.get(name) and not _READS_NO_SOURCES.fullmatch(str(scripts[name])):
            return f"{path} has a `{name}` script"
    if re.search(r'"(file|portal|exec):|"injected"\s*:\s*true', manifest):
        return f"{path} installs a copy of a local package"
    return None


def python_builds(folder: str, files: Mapping[str, str]) -> str | None:
    """The same for an editable install. `files` has the texts of the project's top folder."""
    for name in ("setup.py", "pdm_build.py", "hatch.toml"):
        if name in files:
            return f"{posixpath.join(folder, name)} may build from the sources"
    if re.search(r"(?m)^(?!long_desc)\w+\s*=\s*(attr|file):", files.get("setup.cfg", "")):
        return f"{posixpath.join(folder, 'setup.cfg')} takes values from other files"
    path, settings = posixpath.join(folder, "pyproject.toml"), files.get("pyproject.toml", "")
    project = tomllib.loads(settings.removeprefix("\ufeff"))
    backend = project.get("build-system", {}).get("build-backend", "setuptools")
    if backend.partition(".")[0] not in _ONLY_LINK_SOURCES:
        return f"{path} builds with {backend}"
    step = next(filter(_BUILD_STEPS.fullmatch, _keys(project)), None)
    return step and f"{path} sets {step}"


def _keys(table: Mapping[str, Any], above: str = "") -> Iterator[str]:
    for name, value in table.items():
        yield above + name
        if isinstance(value, dict):
            yield from _keys(value, f"{above}{name}.")


class Kept(NamedTuple):
    project: str
    size: int  # With its spare copy.
    used: float


def to_keep(states: Sequence[Kept], limit: int) -> list[Kept]:
    """Those that were used last, as far as they fit."""
    kept: list[Kept] = []
    for state in sorted(states, key=lambda each: -each.used):
        has_room = sum(each.size for each in kept) + state.size <= limit
        if has_room and sum(each.project == state.project for each in kept) < MOST_STATES:
            kept.append(state)
    return kept
