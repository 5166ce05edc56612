"""What the engine does at a cap: it tells the user once, and starts no turn."""

from timon_core.foundation.transaction import Transaction
from timon_core.operations.board import task_status
from timon_core.operations.board.budget_totals import Account, BudgetTotals
from timon_core.operations.missions.runs import end_mission
from timon_core.rules.board import budgets
from timon_core.store.board.budgets import budget_row
from timon_core.store.board.tasks import TaskRow
from timon_core.store.board.usage import SpendRow
from timon_core.store.missions.missions import MissionRow


def tell_of_caps(tx: Transaction, task: TaskRow, spent: list[Account]) -> None:
    wait = budgets.wait_of([each.budget for each in spent])
    assert wait is not None, "They are used up."
    for each in spent:
        budget_row(each.scope, each.owner_id).change(told=budgets.notice_key(each.budget))
    news = f"waits. {wait.reason} {wait.hint}"
    task_status.announce(tx, task, "budget.reached", news, scopes=[each.scope for each in spent])


def held_back(tx: Transaction, task: TaskRow, mission: MissionRow) -> bool:
    """Ask before a mission's next turn. At a cap it ends, and the task waits with no failure."""
    wait = BudgetTotals(tx, asking=mission.id).wait_of(task)
    if wait is None:
        return False
    end_mission(tx, mission, "stopped", wait.reason)
    mission.change(capped=True)
    note = "An agent worked on it and left it open. Finish what is missing, and close it."
    worked = SpendRow.first(SpendRow.mission_id == mission.id, SpendRow.counts == 1)
    task_status.requeue(tx, task, setback=task.setback or (note if worked else None))
    task_status.announce(tx, task, "task.deferred", "is at a cap, with no failure counted")
    return True
