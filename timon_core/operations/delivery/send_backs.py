"""Getting a chain's open comments to its coder, wherever the chain is."""

from timon_core.foundation.transaction import Transaction
from timon_core.operations.board import halts, steering, task_status
from timon_core.operations.delivery import chains, comments
from timon_core.operations.team import mode_limits
from timon_core.rules.actions import Hint, action
from timon_core.rules.board.attempts import check_decided
from timon_core.rules.board.wait_reasons import headline
from timon_core.rules.delivery import remotes
from timon_core.rules.delivery.chains import after_setback
from timon_core.rules.delivery.comments import for_coder
from timon_core.rules.errors import Conflict, Forbidden, InvalidInput
from timon_core.store.board.attempts import attempts_of
from timon_core.store.board.tasks import TaskRow
from timon_core.store.forges.pulls import pull_of


def send_back(tx: Transaction, head: TaskRow, additions: str | None) -> TaskRow:
    """`additions` is a commit that others have pushed to its branch. Gives the coder's task."""
    halts.check_stoppable(head)
    check_decided(head.id, attempts_of(head.id))
    if not (unsent := comments.unsent(head.id)):
        raise InvalidInput(
            f"Task #{head.id} has no open comment, so its coder would not know what to change.",
            "Say it with --comment TEXT.",
        )
    findings = remotes.comments(tx.caller.name, for_coder(head.id, unsent), additions)
    task = head if head.no_changes else halts.coders_task(head)
    _count_round(tx, head, task)
    mode_limits.lower_task(tx, head)
    halts.halt(tx, head, keep=task)
    if task is None:
        task = chains.ask_for_repair(tx, head, findings)
    else:
        # A coder at work keeps its session, unless it could land before it hears.
        if task.status != "IN_PROGRESS" or chains.lands_itself(head):
            task_status.restart(tx, task, changed=True)
        steering.tell(tx, head, findings)
    comments.mark_sent(unsent, task)
    news = f"is sent back by {tx.caller.name}: {headline(unsent[-1].text)}"
    task_status.announce(tx, head, "task.sent_back", news)
    return task


def _count_round(tx: Transaction, head: TaskRow, open_task: TaskRow | None) -> None:
    """The limit is on rounds that no person has asked for."""
    if head.type == "merge" and head.commit is None:
        raise Conflict(
            f"The merge #{head.id} has no work of its own yet.",
            Hint("Send back a task of its group. See {}.", action("tasks.why", id=head.id)),
        )
    if not tx.caller.is_mission:
        head.change(rounds=1)
        if pull := pull_of(head.id):
            pull.change(repairs=0, rounds=0, sent_back=pull.commit)
    elif open_task or after_setback(head.rounds) == "block":
        cause = "is with its coder" if open_task else f"has had {head.rounds} rounds"
        raise Forbidden(
            f"Task #{head.id} {cause}, so only a person may send it back.",
            "Tell the user what should change.",
        )
    else:
        head.change(rounds=head.rounds + 1)
