"""Having a CLI ask a program of Timon's about a command."""

import shlex
import sys
from typing import Any

import attrs

from timon_core.backends.driver import write_file
from timon_core.backends.turn_rights import Turn
from timon_core.rules.team.commands.grants import Policy


def objections_only(turn: Turn) -> Policy:
    """Refuses what is forbidden or excluded, and nothing else."""
    return Policy(rules=None, excluded=tuple(turn.excluded_commands))


def approval_hook(turn: Turn) -> dict[str, Any]:
    """For Claude Code and Codex."""
    rules = write_file(turn.folder / "policy.json", attrs.asdict(objections_only(turn)))
    command = shlex.join([sys.executable, "-I", "-m", f"{__package__}.approval_hook", str(rules)])
    return {"hooks": [{"type": "command", "command": command}]}
