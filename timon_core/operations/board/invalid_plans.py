"""Judging the plan with which an agent closes its task."""

from timon_core.foundation.json_values import read_argument
from timon_core.foundation.transaction import Transaction
from timon_core.operations.board import task_status
from timon_core.rules.board import plans
from timon_core.rules.board.plans import Outline
from timon_core.rules.errors import InvalidInput
from timon_core.store.board.tasks import TaskRow


def outline_in(comment: str | None) -> Outline:
    outline: Outline = read_argument("plan", plans.json_in(comment or ""), Outline)
    plans.check_drafted(outline.parts)
    return outline


def turn_down(tx: Transaction, task: TaskRow, comment: str | None) -> InvalidInput | None:
    """What is wrong with it, if it is a plan. Its agent gets one more try, and no third."""
    if task.planning is None:
        return None
    if task.status == "BLOCKED" and tx.caller.task_id == task.id:  # Its turn has yet to end.
        return InvalidInput(f"Task #{task.id} is blocked, and takes no plan.", "End your turn.")
    try:
        outline_in(comment)
    except InvalidInput as fault:
        if tx.caller.kind == "person":
            return fault
        if task.planning == "sent_back":
            task.change(planning="asked")
            task_status.block(tx, task, f"Its second plan is invalid too. {fault}")
            return InvalidInput(fault.message, "The task is now blocked. End your turn.")
        task.change(planning="sent_back")
        task_status.announce(tx, task, "plan.sent_back", f"has its plan sent back: {fault.message}")
        return InvalidInput(
            fault.message, f"{fault.hint} You have one more try, with the whole plan."
        )
    return None
