"""What is set up now and acts later has the rights of whoever set it up, and no more."""

from typing import Any

from timon_core.foundation.transaction import Transaction
from timon_core.operations.board.task_fields import lineage
from timon_core.operations.team.agent_limits import give_rights
from timon_core.rules.access.escalation import NOTHING


def delegation_columns(tx: Transaction) -> dict[str, Any]:
    """The values of a `DelegatedRow`. For an agent it counts as launching a task."""
    origin = lineage(tx)
    return {
        "account_id": tx.caller.account_id,
        "ceiling": give_rights(tx, NOTHING),
        "depth": origin.get("depth", 0),
        "causes": origin.get("causes", []),
    }
