"""Keeping the vault's values out of what is shown of an agent's work."""

from contextlib import suppress

from timon_core.foundation.sealing import unseal
from timon_core.foundation.session import Session
from timon_core.rules.errors import Unavailable
from timon_core.rules.team.redaction import Scrubber, distinctive
from timon_core.store.team.secrets import SecretRow


def vault_scrubber(session: Session) -> Scrubber:
    with session.reading():
        rows = SecretRow.having("sealed")
    values = []
    for row in rows:
        with suppress(Unavailable):  # After a restore without the key, work must still be readable.
            values.append(unseal(session.home, row.sealed))
    return Scrubber(distinctive(values))
