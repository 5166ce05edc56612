"""Asking an agent CLI about itself. No question reaches a model."""

import re
from collections.abc import Callable

import attrs

from timon_core.backends.probes import claude, codex, copilot, opencode
from timon_core.backends.probes.rpc import Cli
from timon_core.rules.team.probes import Answer

_QUESTIONS: dict[str, Callable[[Cli], Answer]] = {
    "claude": claude.ask,
    "copilot": copilot.ask,
    "codex": codex.ask,
    "opencode": opencode.ask,
}


def probe(name: str, cli: Cli) -> Answer:
    """A `problem` never quotes the CLI, whose words could hold a token."""
    version = None
    try:
        found = re.search(r"\d+\.\d+\.\d+(-\w+(\.\w+)*)?", cli.output("--version"))
        if found is None:
            return Answer(problem="`--version` gave no version", broken=True)
        version = found[0]
        return attrs.evolve(_QUESTIONS[name](cli), version=version)
    except OSError as error:
        cannot_start = error.filename is not None
        return Answer(version=version, problem=error.strerror or str(error), broken=cannot_start)
