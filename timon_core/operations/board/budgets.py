"""Seeing what agents spend, and capping it."""

from datetime import datetime

from timon_core.foundation.operation import read, write
from timon_core.foundation.session import Area
from timon_core.operations.board.budget_totals import Account, BudgetTotals
from timon_core.operations.board.usage import usage
from timon_core.rules.board.budget_amounts import read_cap
from timon_core.rules.board.budgets import Budget
from timon_core.rules.board.usage import Usage
from timon_core.rules.errors import InvalidInput
from timon_core.rules.values import UNSET, Id, Limit, Slug, Unset, given
from timon_core.store.board.budgets import budget_row
from timon_core.store.board.tasks import of_task, task_numbered
from timon_core.store.team.projects import in_project, project_named


class Budgets(Area):
    """Caps for one chain or one project. The `budget.*` settings hold for all others."""

    @read("kanban:read", project=in_project)
    def usage(
        self, *, since: datetime | None = None, project: Slug | None = None, limit: Limit = 20
    ) -> Usage:
        """Show turns, tokens and cost by project, agent, model and task.

        Args:
            since: Only the turns that started at this time or later. By default, all.
            project: Only those of this project.
            limit: The most tasks to list, the costliest first.
        """
        return usage(self._tx, since=since, project=project, limit=limit)

    @read("kanban:read", project=of_task)
    def chain_get(self, id: Id) -> Budget:
        """Show a chain's caps, and what it has used of them.

        Args:
            id: The id of any task of the chain.
        """
        return BudgetTotals(self._tx).chain(task_numbered(id).budget_id).budget

    @write("kanban:change", project=of_task, people_only=True)
    def chain_set(
        self,
        id: Id,
        *,
        cost_usd: int | str | Unset | None = UNSET,
        tokens: int | str | Unset | None = UNSET,
        turns: int | str | Unset | None = UNSET,
    ) -> Budget:
        """Change one chain's caps. A cleared cap follows the setting again.

        Args:
            id: The id of any task of the chain.
            cost_usd: The most that it may cost in all, in dollars, or none.
            tokens: The most tokens, cached ones included, or none.
            turns: The most turns of agents, or none.
        """
        task = task_numbered(id)
        caps = given(cost_usd=cost_usd, tokens=tokens, turns=turns)
        self._change(BudgetTotals(self._tx).chain(task.budget_id), caps, task.project_id)
        return self.chain_get(id)

    @read("kanban:read", project=in_project)
    def day_get(self, *, project: Slug | None = None) -> Budget:
        """Show a project's daily caps, and what it has used of them today.

        Args:
            project: The project. Without one, the tasks that have no project.
        """
        return BudgetTotals(self._tx).day(_id_of(project)).budget

    @write("projects:manage", project=in_project, people_only=True)
    def day_set(
        self,
        *,
        project: Slug | None = None,
        cost_usd: int | str | Unset | None = UNSET,
        tokens: int | str | Unset | None = UNSET,
        turns: int | str | Unset | None = UNSET,
    ) -> Budget:
        """Change one project's daily caps. A cleared cap follows the setting again.

        Args:
            project: The project. Without one, the tasks that have no project.
            cost_usd: The most that it may cost in a day, in dollars, or none.
            tokens: The most tokens in a day, cached ones included, or none.
            turns: The most turns of agents in a day, or none.
        """
        project_id = _id_of(project)
        caps = given(cost_usd=cost_usd, tokens=tokens, turns=turns)
        self._change(BudgetTotals(self._tx).day(project_id), caps, project_id)
        return self.day_get(project=project)

    def _change(
        self, account: Account, typed: dict[str, int | str | None], project_id: int | None
    ) -> None:
        if not typed:
            raise InvalidInput("No cap is given.", "Give cost_usd, tokens or turns.")
        changes = {k: v if v is None else read_cap(v, called=k) for k, v in typed.items()}
        row = budget_row(account.scope, account.owner_id)
        row.change(caps={k: v for k, v in (row.caps | changes).items() if v is not None})
        news = ", ".join(f"{name} {cap or 'as the setting'}" for name, cap in changes.items())
        self._tx.record(
            "budget.changed",
            f"Changed {account.budget.name}: {news}",
            project_id=project_id,
            task_id=account.budget.chain_id,
            scope=account.scope,
            caps=changes,
        )


def _id_of(project: str | None) -> int | None:
    return project_named(project).id if project else None
