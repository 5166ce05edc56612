"""Encrypting what must be read again. The key is a file of its own, apart from the database."""

import contextlib
import os
from typing import TYPE_CHECKING

from timon_core.foundation.home import Home
from timon_core.rules.errors import Unavailable

if TYPE_CHECKING:
    from cryptography.fernet import MultiFernet

_PUT_IT_BACK = "Add the line of the original key to that file, or store the value again."


def seal(home: Home, text: str) -> str:
    """Text for a column or a file. The first call makes the key."""
    if not home.key.exists():
        _make_key(home)
    return _keys(home).encrypt(text.encode()).decode()


def unseal(home: Home, sealed: str) -> str:
    from cryptography.fernet import InvalidToken

    try:
        return _keys(home).decrypt(sealed).decode()
    except InvalidToken:
        raise Unavailable(
            f"A value was sealed with a key that {home.key} does not hold.", _PUT_IT_BACK
        ) from None


def _keys(home: Home) -> "MultiFernet":
    """One on each line. The first seals, and any may unseal."""
    from cryptography.fernet import Fernet, MultiFernet

    try:
        return MultiFernet(map(Fernet, home.key.read_text("utf-8-sig").split()))
    except OSError as error:
        raise Unavailable(
            f"The vault's key {home.key} cannot be read: {error.strerror}.", _PUT_IT_BACK
        ) from None
    except ValueError:
        raise Unavailable(
            f"{home.key} does not hold the vault's key.",
            "Restore it from a backup, or delete it and store the values again.",
        ) from None


def _make_key(home: Home) -> None:
    import tempfile

    from cryptography.fernet import Fernet

    # A link appears whole or not at all, and never replaces the key of whoever came first.
    with tempfile.NamedTemporaryFile(dir=home.path, buffering=0) as draft:
        draft.write(Fernet.generate_key() + b"\n")
        os.fsync(draft.fileno())
        with contextlib.suppress(FileExistsError):
            os.link(draft.name, home.key)
