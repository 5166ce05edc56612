"""Starting a head's attempts, and making the one that is picked the head's own work."""

from collections.abc import Sequence

from timon_core.foundation.transaction import Transaction
from timon_core.operations.board import halts, task_status
from timon_core.operations.team.agent_limits import chosen_backend
from timon_core.rules.board import attempts as rules
from timon_core.rules.board import wait_reasons
from timon_core.rules.board.attempts import Attempt
from timon_core.rules.board.tasks import OPEN
from timon_core.rules.board.wait_reasons import Wait
from timon_core.rules.errors import InvalidInput
from timon_core.store.board.attempts import AttemptRow, attempts_of
from timon_core.store.board.tasks import DependencyRow, TaskRow, current_step, needs_of
from timon_core.store.delivery.comments import CommentRow
from timon_core.store.delivery.submissions import amend, submission_of
from timon_core.store.delivery.worktrees import WorktreeRow, branch_of, worktree_of
from timon_core.store.team.projects import ProjectRow


def plan_attempts(tx: Transaction, head: TaskRow, count: int | None, given: Sequence[str]) -> None:
    for number, (backend, model) in enumerate(rules.runners(count, given), 1):
        rules.check_feasible(head.type, head.pipeline, lands=head.lands)
        backend = chosen_backend(tx, backend, model)
        AttemptRow.create(task_id=head.id, number=number, backend=backend, model=model)
        head.change(undecided=True)


def start(tx: Transaction, head: TaskRow) -> None:
    for row in AttemptRow.having(task_id=head.id, work_id=None):
        runner = {"backend": row.backend, "model": row.model} if row.backend else {}
        work = task_status.open_task(
            tx,
            title=f"Attempt {row.number}: {head.title}",
            description=head.description,
            type="code",
            lands=True,
            **head.inheritance() | head.authorship() | runner | {"attempt_of": head.id},
        )
        row.change(work_id=work.id)
        for needed in needs_of(head.id):  # Its worktree and its brief start from them.
            DependencyRow.create(task_id=work.id, needs_id=needed.id)


def wait_of(head: TaskRow) -> Wait | None:
    """Why an undecided head has no step to take."""
    attempts = attempts_of(head.id)
    if current_step(head.steps()):
        return wait_reasons.for_attempts("It waits for its attempts to be compared.")
    match rules.next_step(attempts, person_picks=head.needs_approval()):
        case "wait":
            left = len(rules.under_way(attempts))
            return wait_reasons.for_attempts(
                f"It waits for {left} of its {len(attempts)} attempts."
            )
        case "ask" if submission_of(head.id).told == offer(attempts):
            return wait_reasons.awaiting_pick(head.id, [a.number for a in rules.passing(attempts)])
    return None


def offer(attempts: Sequence[Attempt]) -> str:
    """What people are asked to pick from. They are notified once for each."""
    return " ".join(str(each.commit) for each in rules.passing(attempts))


def awaited(head: TaskRow) -> TaskRow | None:
    """The task behind the wait of an undecided head."""
    left = [each.task_id for each in rules.under_way(attempts_of(head.id))]
    return current_step(head.steps()) or TaskRow.find(id=left[:1])


def note_result(tx: Transaction, merge: TaskRow, findings: str | None) -> None:
    """An attempt's merge has been checked, and goes no further."""
    work, commit = merge.head(), merge.commit
    (row,) = AttemptRow.having(work_id=work.id)
    halts.halt(tx, work)
    checked = ProjectRow.by_id(work.project_id).check is not None
    row.change(commit=commit, passed=findings is None, checked=checked, findings=findings)
    news = "has failed its check" if findings else "is ready to be compared"
    task_status.announce(tx, work, "attempt.checked", news, passed=findings is None)


def note_pick(task: TaskRow, number: int | None) -> None:
    """A review that compares attempts becomes the review of the one that it picks."""
    if task.type == "review" and task.head().undecided:
        attempt = rules.chosen(task.head_id, attempts_of(task.head_id), number)
        rules.check_passed(attempt)
        task.change(commit=attempt.commit)
        for row in AttemptRow.having(task_id=task.head_id):
            row.change(proposed=row.number == attempt.number)
    elif number is not None:
        raise InvalidInput(f"Task #{task.id} compares no attempts.", "Close it without one.")


def adopt(tx: Transaction, head: TaskRow, number: int, reason: str | None) -> None:
    """The head's branch goes on from this attempt, whose coder makes its repairs."""
    (row,) = AttemptRow.having(task_id=head.id, number=number)
    work = TaskRow.by_id(row.work_id)
    said, (source,) = submission_of(work.id), WorktreeRow.having(task_id=work.id)
    halts.halt(tx, head)
    row.change(picked=True, reason=reason)
    halts.end_attempts(tx, head)
    worktree = worktree_of(head.id) or WorktreeRow.create(
        task_id=head.id, branch=branch_of(head.id), fork=source.fork, state="removed"
    )
    worktree.change(fork=source.fork, resume_at=row.commit, saved=None)
    found = {name: getattr(said, name) for name in ("inspected", "policy", "flags")}
    amend(head.id, message=said.message, meant=said.meant, **found)
    CommentRow.update(task_id=head.id).where(CommentRow.task_id == work.id).execute()
    own = ("run_by_id", "run_by_reason", "backend", "model", "summary", "comment")
    head.change(**{name: getattr(work, name) for name in own}, undecided=False)
    task_status.change(tx, head, status="DONE", blocked_reason=None, setback=None)
    news = f"goes on with attempt {number}: {wait_reasons.headline(reason or 'no reason is given')}"
    task_status.announce(tx, head, "task.picked", news, attempt=number)
    news = f"done: {wait_reasons.headline(head.summary or head.comment or head.title)}"
    task_status.announce(tx, head, "task.done", news, verdict=None)


def block_attempts(tx: Transaction, head: TaskRow, reason: str) -> None:
    """Nothing is spent on a head that is blocked."""
    for attempt in rules.under_way(attempts_of(head.id)):
        if work := TaskRow.find(id=[attempt.task_id]):
            task_status.block(tx, current_step(work.steps()) or work, reason)
    halts.halt(tx, head)


def restart(tx: Transaction, head: TaskRow) -> None:
    """Each attempt that has ended without passing goes back to its coder."""
    for attempt in attempts_of(head.id):
        work = TaskRow.find(id=[attempt.task_id])
        if work and (attempt.state == "failed" or work.status not in (*OPEN, "DONE")):
            halts.halt(tx, work)
            at_work = {"released": False, "no_changes": False, "closed_order": None}
            work.change(setback=attempt.findings or work.setback, **at_work)
            task_status.restart(tx, work, changed=True)
