"""What each chain and project has used, set against its caps."""

import json
from collections import Counter
from collections.abc import Iterable
from datetime import UTC
from functools import cached_property
from typing import Any, NamedTuple

import attrs
import peewee

from timon_core.foundation.transaction import Transaction
from timon_core.rules import budgets
from timon_core.rules.budgets import Budget, Scope
from timon_core.rules.readiness import Wait
from timon_core.rules.usage import Used
from timon_core.store.budgets import NO_PROJECT, BudgetRow
from timon_core.store.projects import slugs
from timon_core.store.spend import SpendRow, promised_turns, used_by
from timon_core.store.tasks import TaskRow

_HEAD = peewee.fn.coalesce(TaskRow.chain_id, TaskRow.id)
_PROJECT = peewee.fn.coalesce(TaskRow.project_id, NO_PROJECT)


class Account(NamedTuple):
    scope: Scope
    owner_id: int
    budget: Budget
    told: bool  # The user knows that it is used up.


class Ledger:
    """For one snapshot. It sums today's turns once, and once those of the chains that wait.

    A turn that a mission is about to take counts already, or tasks that start together would all
    be given the last one. `asking` is the mission whose own next turn is in question.
    """

    def __init__(self, tx: Transaction, *, asking: int | None = None) -> None:
        self._tx = tx
        self._asking = asking

    def chain(self, head_id: int) -> Account:
        return self._chains([head_id], always=[head_id])[head_id]

    def day(self, project_id: int | None) -> Account:
        owner = project_id or NO_PROJECT
        if owner not in self._days:
            self._days.update(self._accounts("day", {owner: Used()}))
        return self._days[owner]

    def spent_for(self, task: TaskRow) -> list[Account]:
        """The budgets that leave the task no further turn."""
        pending = task.status == "PENDING"
        chain = self._waiting_chains.get(task.head_id) if pending else self.chain(task.head_id)
        return [
            each for each in (chain, self.day(task.project_id)) if each and each.budget.is_spent
        ]

    def wait_of(self, task: TaskRow) -> Wait | None:
        return budgets.wait_of([each.budget for each in self.spent_for(task)])

    @cached_property
    def spent(self) -> list[Account]:
        """Every budget that may hold a pending task."""
        accounts = (*self._waiting_chains.values(), *self._days.values())
        return [each for each in accounts if each.budget.is_spent]

    @cached_property
    def _waiting_chains(self) -> dict[int, Account]:
        return self._chains(TaskRow.select(_HEAD).where(TaskRow.status == "PENDING"))

    def _chains(self, heads: Any, always: Iterable[int] = ()) -> dict[int, Account]:
        sums = used_by([SpendRow.chain_id], SpendRow.chain_id.in_(heads))
        used = dict.fromkeys(always, Used()) | {head: each for (head,), each in sums}
        return self._accounts("chain", used)

    @cached_property
    def _days(self) -> dict[int, Account]:
        start, end = (
            t.astimezone(UTC) for t in budgets.day_around(self._tx.now, self._tx.settings)
        )
        sums = used_by([SpendRow.project_id], SpendRow.at >= start, SpendRow.at < end)
        used = dict.fromkeys(self._promised["day"], Used())
        return self._accounts("day", used | {id or NO_PROJECT: each for (id,), each in sums})

    @cached_property
    def _promised(self) -> dict[Scope, Counter[int]]:
        tasks = [task for mission_id, task in promised_turns() if mission_id != self._asking]
        return {
            "chain": Counter(task.head_id for task in tasks),
            "day": Counter(task.project_id or NO_PROJECT for task in tasks),
        }

    def _accounts(self, scope: Scope, sums: dict[int, Used]) -> dict[int, Account]:
        if not sums:
            return {}
        tx, accounts = self._tx, {}
        rows = {row.owner_id: row for row in BudgetRow.having(scope=scope, owner_id=sums)}
        names = slugs(sums) if scope == "day" else {}
        for owner, booked in sums.items():
            row = rows.get(owner)
            used = attrs.evolve(booked, turns=booked.turns + self._promised[scope][owner])
            caps = budgets.caps_of(scope, row.caps if row else {}, tx.settings, used)
            if scope == "chain":
                budget = Budget(chain_id=owner, caps=caps)
            else:
                _, midnight = budgets.day_around(tx.now, tx.settings)
                budget = Budget(project=names.get(owner), resets_at=midnight, caps=caps)
            told = row is not None and row.told == budgets.occasion(budget)
            accounts[owner] = Account(scope, owner, budget, told)
        return accounts


def drawing_on(accounts: list[Account]) -> Any:
    """A condition: the task's turns are booked to one of these."""
    chains = (each.owner_id for each in accounts if each.scope == "chain")
    days = (each.owner_id for each in accounts if each.scope == "day")
    return _among(_HEAD, chains) | _among(_PROJECT, days)


def _among(column: Any, ids: Iterable[int]) -> Any:
    """As one parameter, since SQLite limits their number."""
    return column.in_(peewee.SQL("(SELECT value FROM json_each(?))", [json.dumps(list(ids))]))
