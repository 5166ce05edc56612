"""The vault's key. It is a file of its own, apart from the database."""

import contextlib
import os
from typing import TYPE_CHECKING

from timon_core.foundation.home import Home
from timon_core.rules.errors import InvalidInput, Unavailable
from timon_core.rules.text import decoded

if TYPE_CHECKING:
    from cryptography.fernet import MultiFernet

PUT_IT_BACK = "Add the line of the original key to that file, or store the value again."


def read(home: Home) -> "MultiFernet":
    """One on each line. The first seals, and any may unseal."""
    from cryptography.fernet import Fernet, MultiFernet

    try:
        keys = decoded(str(home.key), home.key.read_bytes()).split()
        return MultiFernet(map(Fernet, keys))
    except OSError as error:
        raise Unavailable(
            f"The vault's key {home.key} cannot be read: {error.strerror}.", PUT_IT_BACK
        ) from None
    except (ValueError, InvalidInput):
        raise Unavailable(
            f"{home.key} does not hold the vault's key.",
            "Restore it from a backup, or delete it and store the values again.",
        ) from None


def make(home: Home) -> None:
    import tempfile

    from cryptography.fernet import Fernet

    # A link appears whole or not at all, and never replaces the key of whoever came first.
    with tempfile.NamedTemporaryFile(dir=home.path, buffering=0) as draft:
        draft.write(Fernet.generate_key() + b"\n")
        os.fsync(draft.fileno())
        with contextlib.suppress(FileExistsError):
            os.link(draft.name, home.key)
