"""The caps of one chain or one project that differ from the settings."""

import peewee

from timon_core.foundation.rows import JsonField, Row
from timon_core.rules.board.budgets import Scope

NO_PROJECT = 0


class BudgetRow(Row):
    scope = peewee.TextField()
    owner_id = peewee.IntegerField()  # A chain's head, a project, or NO_PROJECT.
    caps = JsonField[dict[str, int | str]](default=dict)
    told = peewee.TextField(null=True)  # The `notice_key` of the last notice that it is used up.


def budget_row(scope: Scope, owner_id: int) -> BudgetRow:
    """Made on first use."""
    found = BudgetRow.first(BudgetRow.scope == scope, BudgetRow.owner_id == owner_id)
    return found or BudgetRow.create(scope=scope, owner_id=owner_id)
