"""The columns of whatever acts later for the one who set it up."""

import peewee

from timon_core.foundation.rows import JsonField, Row
from timon_core.rules.access.permissions import Delegation


class DelegatedRow(Row):
    """A base with no table of its own. `operations.automation.delegations` gives the values."""

    account_id = peewee.IntegerField()
    ceiling = peewee.TextField(null=True)
    depth = peewee.IntegerField(default=0)
    causes = JsonField[list[int]](default=list)

    def delegation(self, name: str) -> Delegation:
        """For `session.acting_as`. Events give `name` as their actor."""
        return Delegation(
            name=name,
            account_id=self.account_id,
            ceiling=self.ceiling,
            depth=self.depth,
            causes=tuple(self.causes),
        )
