"""Telling an agent which commands it may run, on a CLI that refuses the others."""

from collections.abc import Sequence

from timon_core.backends.turn_rights import Turn
from timon_core.rules.team.agents import Trust
from timon_core.rules.team.commands.grants import Rule

_LIST = """
# Permissions

Beside commands that only read, such as `ls`, `cat` and `grep`, you may run these, where `*` stands
for any arguments: {allowed}.

Every part of a compound command must be allowed, so keep each command simple.
"""
_NOBODY_IS_ASKED = """\
Your rights are fixed for this turn. When a command is refused, nobody has been asked, and no
interactive session exists: trying again fails again. Use a command that you may run, or report
which one was refused.
"""
_USER_IS_ASKED = "Any other command waits until the user has allowed it.\n"


def instructions_of(turn: Turn, allowed: Sequence[Rule], *, asks: bool = False) -> str:
    """The turn's instructions, with the list if one applies. With `asks`, the CLI asks the user."""
    if turn.runs_anything or turn.trust is Trust.READ or turn.excludes("Bash"):
        return turn.instructions
    excluded = [rule for rule in turn.excluded_commands if not rule.exact]
    patterns = dict.fromkeys(
        f"`{rule.pattern}`"
        for rule in allowed
        if not any(each.covers(rule.words) for each in excluded)
    )
    otherwise = _USER_IS_ASKED if asks else _NOBODY_IS_ASKED
    return f"{turn.instructions}\n{_LIST.format(allowed=', '.join(patterns))}{otherwise}"
