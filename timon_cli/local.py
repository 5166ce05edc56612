"""For the commands that act on this machine, and not through an operation."""

import os
import sys

from timon_core import Forbidden


def require_own_machine(command: str) -> None:
    """With one of these set, the caller means another machine, or is not the home's owner."""
    for variable in ("TIMON_MISSION_ID", "TIMON_URL", "TIMON_TOKEN"):
        if os.environ.get(variable):
            raise Forbidden(
                f"`timon {command}` is for the owner of a local home, and {variable} is set.",
                "Run it in a terminal of your own on the machine that runs Timon.",
            )


def this_installation() -> list[str]:
    """`timon`, for a program whose PATH may lack it."""
    return [sys.executable, "-P", "-m", "timon_cli"]
