"""Encrypting what must be read again, under the vault's key."""

from timon_core.foundation import vault_key
from timon_core.foundation.home import Home
from timon_core.rules.errors import Unavailable


def seal(home: Home, text: str) -> str:
    """Text for a column or a file. The first call makes the key."""
    if not home.key.exists():
        vault_key.make(home)
    return vault_key.read(home).encrypt(text.encode()).decode()


def unseal(home: Home, sealed: str) -> str:
    from cryptography.fernet import InvalidToken

    try:
        return vault_key.read(home).decrypt(sealed).decode()
    except InvalidToken:
        raise Unavailable(
            f"A value was sealed with a key that {home.key} does not hold.", vault_key.PUT_IT_BACK
        ) from None
