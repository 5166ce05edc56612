"""Deleting a folder that an agent or a check has written."""

import os
import shutil
from pathlib import Path


def remove_folder(folder: Path) -> None:
    """Renames it first, so that a crash cannot leave half a checkout under the real name."""
    trash = folder.with_name(f"{folder.name}.trash")
    _delete(trash)
    if folder.exists():
        _delete(folder.rename(trash))


def _delete(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except FileNotFoundError:
        pass
    except PermissionError:  # Package caches leave folders that cannot be written.
        for inner, _, _ in os.walk(folder):
            Path(inner).chmod(0o700)
        shutil.rmtree(folder)
