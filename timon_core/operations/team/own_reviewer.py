"""An agent may not change who reviews its work."""

from timon_core.foundation.transaction import Transaction
from timon_core.rules.errors import Forbidden
from timon_core.store.missions.missions import chains_of
from timon_core.store.team.teams import Team


def check_not_own_reviewer(tx: Transaction, name: str) -> None:
    """An agent that could rewrite or replace its reviewer would approve its own work."""
    for head in chains_of(tx.caller):
        if (project := head.project()) and Team(project).route("review").name == name:
            raise Forbidden(
                f"{tx.caller.name} works on task #{head.id}, and may not change who reviews it: "
                f"{name}.",
                "Say what should change in your closing comment.",
            )
