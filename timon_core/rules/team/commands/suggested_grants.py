"""Grants that a project's agents are likely to need, going by its lockfiles."""

import re
import shlex
from collections.abc import Mapping, Sequence

from timon_core.rules.lazy import frozen
from timon_core.rules.team.commands.grants import Rule, commands_of, everyday


def _python_tools(runner: str) -> dict[str, str]:
    tools = ("pytest", "ruff", "mypy", "tox")
    return {f"{runner} run {tool}:*": f'^name = "{tool}"' for tool in tools}


def _always(*commands: str) -> dict[str, str]:
    return dict.fromkeys(commands, "")


# For each file, commands and what the file must hold for each. An install takes no arguments,
# since with them it would fetch any package.
_COMMANDS = {
    "pnpm-lock.yaml": _always("pnpm install", "pnpm test:*", "pnpm run:*"),
    "yarn.lock": _always("yarn install", "yarn test:*", "yarn build:*", "yarn lint:*"),
    "package-lock.json": _always("npm ci", "npm test:*"),
    "bun.lock": _always("bun install", "bun test:*"),
    "uv.lock": _always("uv sync") | _python_tools("uv"),
    "poetry.lock": _always("poetry install") | _python_tools("poetry"),
    "Cargo.lock": _always(*(f"cargo {verb}:*" for verb in ("build", "test", "clippy", "fmt"))),
    "go.mod": _always("go build:*", "go test:*", "go vet:*", "go fmt:*"),
    "Gemfile.lock": _always("bundle install") | {"bundle exec rspec:*": r"^ +rspec-core \("},
    "Makefile": {
        f"make {target}:*": rf"^([\w-]+ +)*{target}( +[\w-]+)* *:(?!:?=)"
        for target in ("build", "test", "check", "lint")
    },
}
FILES = tuple(_COMMANDS)


@frozen(kw_only=True)
class Suggestion:
    """Grants that a project lacks. `command` adds them, and is null when there are none."""

    files: tuple[str, ...]
    grants: tuple[str, ...]
    command: str | None


def suggest(
    files: Mapping[str, str],
    *,
    slug: str,
    check: str | None,
    allow: Sequence[str],
    setup: str | None = None,
) -> Suggestion:
    """`files` has the text of those of `FILES` that the project holds."""
    held = [*everyday(may_edit=True, check=check, setup=setup), *commands_of(allow)]
    lacking = {
        str(rule): name
        for name, text in files.items()
        for command, needed in _COMMANDS[name].items()
        if re.search(needed, text, re.MULTILINE)
        and not (rule := Rule.of(command)).opens_everything
        and not any(each.covers(rule.words) and each.exact <= rule.exact for each in held)
    }
    # `--allow` replaces the list, so the line repeats what the project has.
    flags = (f"--allow {shlex.quote(grant)}" for grant in (*allow, *lacking))
    return Suggestion(
        files=tuple(dict.fromkeys(lacking.values())),
        grants=tuple(lacking),
        command=" ".join(["timon project update", slug, *flags]) if lacking else None,
    )
