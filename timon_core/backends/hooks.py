"""Having a CLI ask a program of Timon's about a command."""

import shlex
import sys
from typing import Any

import attrs

from timon_core.backends.driver import Turn, write_file
from timon_core.rules.team.commands.grants import Policy


def hook_command(turn: Turn, module: str, policy: Policy) -> str:
    rules = write_file(turn.folder / "policy.json", attrs.asdict(policy))
    return shlex.join([sys.executable, "-I", "-m", f"{__package__}.{module}", str(rules)])


def approval_hook(turn: Turn) -> dict[str, Any]:
    """Refuses what is forbidden or excluded, and nothing else. For Claude Code and Codex."""
    policy = Policy(rules=None, excluded=tuple(turn.excluded_commands))
    return {"hooks": [{"type": "command", "command": hook_command(turn, "approval_hook", policy)}]}
