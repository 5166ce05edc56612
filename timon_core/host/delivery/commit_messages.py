"""Asking the repository's commit-msg hook, without making a commit."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from timon_core.host.missions.jobs import Command

# The message travels through pipes: a confined hook could turn a file into a link to anywhere.
_FILE = "file=$(git rev-parse --path-format=absolute --git-path TIMON_EDITMSG)"
_ASK = 'git hook run --ignore-missing commit-msg -- "$file" >&2'


def message_command(message: str, cwd: Path, env: Mapping[str, str], timeout_ms: int) -> Command:
    """If the hook accepts the message, it is printed as the hook has left it."""
    script = f'{_FILE} && cat > "$file" && {_ASK} && cat "$file"'
    return Command(
        argv=["/bin/sh", "-c", script],
        cwd=cwd,
        env=env,
        timeout=timeout_ms / 1000,
        stdin=message,
        one_stream=False,
    )


def history_command(
    commits: Sequence[str], cwd: Path, env: Mapping[str, str], timeout_ms: int
) -> Command:
    """Fails at the first of these commits whose message the hook refuses."""
    show = 'git show --no-patch --no-show-signature --format=%B "$commit" > "$file"'
    script = f"{_FILE} && for commit in $(cat); do {show} && {_ASK} || exit; done"
    return Command(
        argv=["/bin/sh", "-c", script],
        cwd=cwd,
        env=env,
        timeout=timeout_ms / 1000,
        stdin="\n".join(commits),
    )
