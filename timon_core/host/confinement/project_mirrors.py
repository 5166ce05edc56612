"""The registries that a repository names. The keeper asks too, so it needs no library."""

import subprocess
from collections.abc import Sequence

from timon_core.rules.confinement.registries import mirrors_in


def mirrors_from(command: Sequence[str]) -> list[str]:
    """`command` is a checkout's `settings_command`."""
    printed = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL).stdout
    return mirrors_in(printed.decode(errors="replace").replace("\ufeff", ""))
