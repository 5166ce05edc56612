"""The environment and commands of a project's own scripts, and of its agents."""

import os
import shlex
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from timon_core.foundation.home import Home
from timon_core.host.missions.jobs import Command
from timon_core.rules.team import inherited_environment


def child_environment(home: Home, passed: Iterable[str]) -> dict[str, str]:
    env = inherited_environment.allowed(os.environ, passed)
    return env | {"PATH": os.pathsep.join([str(home.bin), env.get("PATH", os.defpath)])}


def install_launcher(home: Home) -> Path:
    """Put this installation's `timon` alone on the PATH: its Python could hide the project's."""
    # With -E, PYTHONPATH cannot put an agent's checkout of Timon in the place of this one.
    timon = f"{shlex.quote(sys.executable)} -E -P -m timon_cli"
    home.bin.mkdir(exist_ok=True)
    # Git looks for this name when its helper is "timon git-credential". The action comes last.
    _install(home.bin / "git-credential-timon", f'{timon} git-credential "${{2:-$1}}"')
    return _install(home.bin / "timon", f'{timon} "$@"')


def _install(launcher: Path, command: str) -> Path:
    draft = launcher.with_name(f".timon-{os.getpid()}")
    draft.write_bytes(os.fsencode(f"#!/bin/sh\nexec {command}\n"))
    draft.chmod(0o755)
    return draft.replace(launcher)


def script_command(script: str, cwd: Path, env: Mapping[str, str], timeout_ms: int) -> Command:
    return Command(argv=["/bin/sh", "-c", script], cwd=cwd, env=env, timeout=timeout_ms / 1000)


def commit_command(message: str, cwd: Path, env: Mapping[str, str], timeout_ms: int) -> Command:
    """A commit as the user would make it: with their hooks, identity and signature."""
    # With the user's `commit.cleanup`, a title such as "#12 Fix it" could count as a comment.
    commit = ["commit", "-q", "--cleanup=whitespace", "-F", "-"]
    return Command(
        argv=["git", "-c", "gc.auto=0", "-c", "maintenance.auto=false", *commit],
        cwd=cwd,
        env=env,
        timeout=timeout_ms / 1000,
        stdin=message,
    )
