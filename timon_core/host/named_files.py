"""Reading a file that a caller names. Timon may see more of the machine than they may."""

import os
from pathlib import Path

from timon_core.foundation.home import Home


def path_within(home: Home, folder: Path, name: str) -> Path | None:
    """None if it leads out of the folder, or into a home that the folder holds."""
    folder, path = Path(os.path.realpath(folder)), Path(os.path.realpath(folder / name))
    # A worktree and the demo lie inside the home, so there the home is no limit.
    in_home = path.is_relative_to(home.path) and not folder.is_relative_to(home.path)
    return path if path.is_relative_to(folder) and not in_home else None


def read_limited(path: Path, most: int) -> bytes | None:
    """Stops one byte past `most`. None if it is no file that can be read."""
    try:
        if not path.is_file():  # A FIFO would never answer.
            return None
        with path.open("rb") as stream:
            return stream.read(most + 1)
    except OSError:
        return None
