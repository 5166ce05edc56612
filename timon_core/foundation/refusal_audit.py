"""What a refused call leaves behind, once its own transaction is undone."""

import contextlib
from collections.abc import Iterator
from datetime import timedelta

from timon_core.foundation import turn_secrets
from timon_core.foundation.json_values import is_concealed, read_argument
from timon_core.foundation.operation import Arguments, Operation
from timon_core.foundation.transaction import EventRow, Transaction
from timon_core.rules.access.events import REFUSED
from timon_core.rules.errors import Forbidden, InvalidInput
from timon_core.rules.team.redaction import distinctive
from timon_core.rules.values import Pairs, clip

_MOST_IN_AN_HOUR = 100  # For each caller, or a viewer could fill the disk.


def secrets_among(operation: Operation, arguments: Arguments) -> Iterator[str]:
    """Each argument is read alone, since another may be what was wrong with the call."""
    for name, parameter in operation.parameters.items():
        if arguments.get(name) is None:
            continue
        with contextlib.suppress(InvalidInput):
            if is_concealed(parameter.hint):
                yield read_argument(name, arguments[name], parameter.hint)
            elif parameter.hint == Pairs:
                yield from distinctive(read_argument(name, arguments[name], Pairs).values())


def record(tx: Transaction, operation: Operation, refusal: Forbidden) -> None:
    caller = tx.caller
    recent = EventRow.select().where(
        EventRow.kind == REFUSED,
        EventRow.actor == caller.name,
        EventRow.at > tx.now - timedelta(hours=1),
    )
    if (room := _MOST_IN_AN_HOUR - recent.count()) <= 0:
        return
    reason = clip(turn_secrets.scrubber(tx.home, caller.mission_id)(refusal.message), 500)
    last = " More refusals of this caller may go unrecorded for an hour." if room == 1 else ""
    tx.record(
        REFUSED,
        f"Refused {operation.name}: {reason}{last}",
        project_id=caller.project_id,
        operation=operation.name,
    )
