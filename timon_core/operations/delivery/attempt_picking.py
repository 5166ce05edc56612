"""From a head's attempts to the one that goes on."""

from timon_core.foundation.transaction import Transaction
from timon_core.operations.board import attempts, halts, task_status
from timon_core.operations.delivery import chains
from timon_core.rules.board import attempts as rules
from timon_core.rules.board import wait_reasons
from timon_core.store.board.attempts import AttemptRow, attempts_of
from timon_core.store.board.tasks import TaskRow
from timon_core.store.delivery.submissions import amend
from timon_core.store.team.projects import ProjectRow


def proceed(tx: Transaction, head: TaskRow) -> None:
    """What dispatch does with an undecided head that is ready."""
    found = attempts_of(head.id)
    passed = rules.passing(found)
    match rules.next_step(found, person_picks=head.needs_approval()):
        case "start":
            attempts.start(tx, head)
        case "block":
            task_status.block(tx, head, rules.none_passed(head.id, found))
        case "ask":
            amend(head.id, told=attempts.offer(found))
            wait = wait_reasons.awaiting_pick(head.id, [each.number for each in passed])
            news = f"waits: {wait.reason} {wait.hint}"
            task_status.announce(tx, head, "task.awaiting_approval", news)
        case "take":
            attempts.adopt(tx, head, passed[0].number, "It is the only one left.")
            chains.submit(tx, head, str(passed[0].commit), committed_by_timon=False)
        case "compare":
            base = str(ProjectRow.by_id(head.project_id).base)
            chains.open_comparison(tx, head, rules.comparison(head.id, base, passed))


def follow_reviewer(tx: Transaction, review: TaskRow) -> bool:
    """Says whether its pick stands. A person may have asked to pick since it began."""
    head = review.head()
    if head.needs_approval():
        return False
    number = AttemptRow.having(task_id=head.id, proposed=True)[0].number
    attempts.adopt(tx, head, number, review.comment or review.summary)
    return True


def follow_person(
    tx: Transaction, head: TaskRow, number: int, seen: str | None, reason: str | None
) -> None:
    """They have compared the work, so their pick is its review and its approval."""
    attempt = rules.chosen(head.id, attempts_of(head.id), number)
    rules.check_seen(attempt, seen)
    halts.check_stoppable(head)
    attempts.adopt(tx, head, number, reason or f"{tx.caller.name} picked it.")
    if attempt.findings:
        chains.ask_for_repair(tx, head, attempt.findings)
    else:
        amend(head.id, approved=attempt.commit)
        chains.arm_merge(tx, head, str(attempt.commit))
