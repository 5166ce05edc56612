"""The repository's own git hooks."""

import os
from pathlib import Path

from timon_core.host.repository import Repository


def hooks_folder(repository: Repository) -> Path:
    """Where git looks for them in the user's checkout."""
    # The last value is Timon's own, which switches hooks off for this very command.
    *named, _ = repository.git.paths("config", "--type=path", "--get-all", "core.hooksPath")
    return repository.top / named[-1] if named else repository.git_dir / "hooks"


def has_hook(repository: Repository, name: str) -> bool:
    return os.access(hooks_folder(repository) / name, os.X_OK)
