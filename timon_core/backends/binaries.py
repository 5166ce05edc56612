"""Finding an agent CLI on this machine."""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path


def find_binary(wanted: str) -> str | None:
    """`wanted` is a path, or a name to look for on the PATH and then in npm's global folder."""
    if os.sep in wanted:
        return shutil.which(str(Path(wanted).expanduser().absolute()))
    return shutil.which(wanted) or shutil.which(wanted, path=_npm_folder())


def _npm_folder() -> str:
    """Only npm knows its prefix, which a service's PATH often lacks."""
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        prefix = subprocess.check_output(
            ["npm", "prefix", "--global", "--no-update-notifier"],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            text=True,
            timeout=20,
        )
        return str(Path(prefix.strip()) / "bin")
    return ""
