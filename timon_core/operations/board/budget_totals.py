"""What each chain and project has used, set against its caps."""

from collections import Counter
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

import attrs

from timon_core.foundation.transaction import Transaction
from timon_core.rules.board import budgets
from timon_core.rules.board.budgets import Budget, Scope
from timon_core.rules.board.usage import Used
from timon_core.rules.board.wait_reasons import Wait
from timon_core.store.board.budgets import NO_PROJECT, BudgetRow
from timon_core.store.board.tasks import TaskRow
from timon_core.store.board.usage import (
    promised_turns,
    used_by_chain,
    used_by_projects,
    used_by_waiting_chains,
)
from timon_core.store.team.projects import slugs


class Account(NamedTuple):
    scope: Scope
    owner_id: int
    budget: Budget
    told: bool  # The user knows that it is used up.


class BudgetTotals:
    """For one snapshot. It sums today's turns once, and once those of the chains that wait.

    A turn that a mission is about to take counts already, or tasks that start together would all
    be given the last one. `asking` is the mission whose own next turn is in question. `day`
    is a moment of another day than today.
    """

    def __init__(
        self, tx: Transaction, *, asking: int | None = None, day: datetime | None = None
    ) -> None:
        self._tx = tx
        self._day = day or tx.now
        self._asking = asking

    def chain(self, head_id: int) -> Account:
        return self._accounts("chain", {head_id: used_by_chain(head_id)})[head_id]

    def day(self, project_id: int | None) -> Account:
        owner = project_id or NO_PROJECT
        if owner not in self._days:
            self._days.update(self._accounts("day", {owner: Used()}))
        return self._days[owner]

    def spent_for(self, task: TaskRow) -> list[Account]:
        """The budgets that leave the task no further turn."""
        pending = task.status == "PENDING"
        chain = self._waiting_chains.get(task.budget_id) if pending else self.chain(task.budget_id)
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
        return self._accounts("chain", used_by_waiting_chains())

    @cached_property
    def _days(self) -> dict[int, Account]:
        sums = used_by_projects(*budgets.day_around(self._day, self._tx.settings))
        used = dict.fromkeys(self._promised["day"], Used())
        return self._accounts("day", used | {id or NO_PROJECT: each for id, each in sums.items()})

    @cached_property
    def _promised(self) -> dict[Scope, Counter[int]]:
        turns = [turn[1:] for turn in promised_turns() if turn[0] != self._asking]
        return {
            "chain": Counter(head_id for head_id, _ in turns),
            "day": Counter(project_id or NO_PROJECT for _, project_id in turns),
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
                _, midnight = budgets.day_around(self._day, tx.settings)
                budget = Budget(project=names.get(owner), resets_at=midnight, caps=caps)
            told = row is not None and row.told == budgets.notice_key(budget)
            accounts[owner] = Account(scope, owner, budget, told)
        return accounts
