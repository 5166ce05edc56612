"""The settings with which a runner or a linter can be made to look at less."""

import re
from collections.abc import Iterator, Sequence
from posixpath import basename
from typing import Literal, NamedTuple

from timon_core.rules.delivery.guards.checks import documents
from timon_core.rules.delivery.guards.checks.steps import Part, Site, Steps, Words, value


class Tool(NamedTuple):
    files: Sequence[str]  # In the order of its search. `file:a/b` is a table in a shared file.
    keys: str  # A pattern for the dotted keys that count.
    merges: bool = False  # Whether it reads all of the files, not only the first.


def _scripts(*stems: str) -> list[str]:
    return [f"{stem}.{end}" for stem in stems for end in ("ts", "mts", "cts", "js", "mjs", "cjs")]


_JEST = Tool(
    [*_scripts("jest.config"), "jest.config.json", "package.json:jest"],
    r"(^|\.)(test(Match|Regex|PathIgnorePatterns|NamePattern|Runner|ResultsProcessor|Sequencer"
    r"|FailureExitCode)|modulePathIgnorePatterns|roots|rootDir|projects|runner|filter|shard"
    r"|passWithNoTests|onlyChanged|globalTeardown)$|coverageThreshold",
)
TOOLS = {
    "jest": _JEST,
    "react-scripts": _JEST,
    "vitest": Tool(
        _scripts("vitest.config", "vite.config"),
        r"(^|\.)test\.(include|exclude|includeSource|dir|root|projects|workspace|testNamePattern"
        r"|passWithNoTests|allowOnly|runner|shard|changed|dangerously\w+|coverage\.thresholds.*)$",
    ),
    "mocha": Tool(
        [
            *(f".mocharc.{end}" for end in ("cjs", "js", "yaml", "yml", "jsonc", "json")),
            "package.json:mocha",
        ],
        r"^(spec|ignore|exclude|f?grep|invert|extension|recursive|dry-?[rR]un|pass-?[oO]n.*|forbid.*)$",
        merges=True,
    ),
    "playwright": Tool(
        _scripts("playwright.config"),
        r"(^|\.)(test(Dir|Match|Ignore)|grep(Invert)?|shard|forbidOnly)$",
    ),
    "ava": Tool([*_scripts("ava.config"), "package.json:ava"], r"^(files|match|failWithout\w+)$"),
    "tsc": Tool(
        ["tsconfig.json"],
        r"^(include|exclude|files|extends)$|\.(strict\w*|noCheck|checkJs|noImplicit\w+|noUnchecked\w+)$",
    ),
    "eslint": Tool(
        [
            *_scripts("eslint.config"),
            *(f".eslintrc{end}" for end in (".js", ".cjs", ".yml", ".json", "")),
        ],
        r"(^|\.)(ignores|ignorePatterns)$|(^|\.)rules\.",
    ),
    "ruff": Tool(
        [".ruff.toml", "ruff.toml", "pyproject.toml:tool/ruff"], r"select|ignore|exclude|include"
    ),
    "flake8": Tool(
        ["setup.cfg:flake8", "tox.ini:flake8", ".flake8:flake8"], r"select|ignore|exclude", True
    ),
    "mypy": Tool(
        ["mypy.ini", ".mypy.ini", "pyproject.toml:tool/mypy", "setup.cfg:mypy"],
        r"(^|\.)(files|packages|modules|exclude|ignore_errors|strict\w*|disable_error_code"
        r"|disallow_\w+|check_untyped_defs)$",
    ),
    "coverage": Tool(
        [".coveragerc", "setup.cfg:coverage:report", "pyproject.toml:tool/coverage"], r"fail_under$"
    ),
}
_NARROWING = re.compile(r"(?i)ignore|exclude|disable|norecurse")
_WIDENING = re.compile(
    r"(?i)(select|include|testpaths|python_\w+|files|packages|modules|members|roots|testMatch|spec"
    r"|projects|default)$"
)


def follow(name: str, site: Site, arguments: Words) -> Steps:
    tool = TOOLS[name]
    named = value(
        arguments, "--config", "--config-file", "-c", *(["-p", "--project"] * (name == "tsc"))
    )
    places = (
        [site.path(named)] if named and site.path(named) in site.files else site.upward(*tool.files)
    )
    paths = [place.partition(":")[0] for place in places]
    for place in places:
        path, _, section = place.partition(":")
        if path not in site.files:
            continue
        found = documents.read(path, site.files[path])
        found = documents.table(found, *section.split("/")) if section else found
        if found or not section:
            label = f"{name} in {basename(path)}" if tool.merges else name
            yield from parts(label, found, f"{tool.keys}|^process.exit$|^$", paths, site.folder)
            if not tool.merges:
                return


def parts(
    tool: str, settings: documents.Table, keys: str, paths: Sequence[str], folder: str
) -> Iterator[Part]:
    for key, setting in documents.leaves(settings):
        if re.search(keys, key):
            is_list = isinstance(setting, list | str) and setting not in ("true", "false")
            may: Literal["grow", "shrink"] | None = None
            if is_list and _NARROWING.search(key):
                may = "shrink"
            elif is_list and _WIDENING.search(key) and "!" not in str(setting):
                may = "grow"
            yield Part(f"the setting {key} of {tool}", paths, documents.words(setting), may, folder)
