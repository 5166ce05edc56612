"""Tasks, where they stand, and their logs."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import TYPE_CHECKING

from timon_cli import layout
from timon_cli.terminal import Style, Styled, note, say
from timon_cli.views import attachments, models
from timon_core import Forbidden
from timon_core.rules.confinement.denials import Denial

if TYPE_CHECKING:
    from timon_core import Timon
    from timon_core.records import (
        Attempt,
        Counts,
        Deleted,
        Flag,
        Landing,
        Log,
        Steer,
        Steered,
        Steering,
        Task,
        Why,
        Worktree,
    )

_STATUS: dict[str, Style] = {"IN_PROGRESS": "cyan", "BLOCKED": "red"}
_ATTEMPT: dict[str, Style] = {"passed": "green", "picked": "green", "failed": "red"}
_LANDING: dict[str, Style] = {"landed": "green", "refused": "red"}
_ENTRY: dict[str, Style] = {
    "tool": "cyan",
    "result": "dim",
    "refused": "yellow",
    "error": "red",
    "said": "bold",
    "notice": "dim",
}


def row(task: Task) -> dict[str, object]:
    return {
        "id": task.id,
        "status": _status(task),
        "delivery": _delivery(task),
        "step": _step(task),
        "type": task.type,
        "pri": task.priority,
        "project": task.project,
        "title": task.title,
    }


def details(timon: Timon, task: Task) -> None:
    _title(task.id, task.title)
    layout.fields(
        {
            "status": _status(task),
            "delivery": task.delivery and _delivery(task),
            "merged_sha": task.merged_sha,
            "checked": task.checked,
            "verdict": task.verdict,
            "type": task.type,
            "priority": task.priority,
            "project": task.project,
            "step_of": task.chain_id and f"#{task.chain_id}",
            "attempt_of": task.attempt_of and f"#{task.attempt_of}",
            "approval": task.approval,
            "depends_on": [f"#{id}" for id in task.depends_on],
            "needed_by": [f"#{id}" for id in task.needed_by],
            "chain_of": task.chain_size or None,
            "step": _step(task),
            "idea": task.todo_id,
            "series": task.series,
            "group": task.plan_group,
            "agent": task.agent,
            "run_by": task.run_by and f"{task.run_by} ({task.run_by_reason})",
            "pool": task.pool,
            "backend": task.backend,
            "model": task.model,
            "fallback": [each for each in (task.fallback_backend, task.fallback_model) if each],
            "permission_mode": task.permission_mode,
            "extra_tools": task.extra_allowed_tools,
            "extra_skills": task.extra_skills,
            "extra_servers": task.extra_mcp_servers,
            "branch": task.branch,
            "issue": task.issue,
            "pull_request": task.pull_request,
            "pull_request_state": task.pull_request_state,
            "ci": task.ci,
            "commit": task.commit,
            "failures": task.failures or None,
            "start_at": task.start_at,
            "created": task.created_at,
            "updated": task.updated_at,
        }
    )
    for name in ("description", "summary", "comment"):
        if text := getattr(task, name):
            layout.section(name, text)
    with contextlib.suppress(Forbidden):  # An agent has them in its brief.
        if told := timon.tasks.steers(task.id).steers:
            layout.heading("Steers")
            _steers(told, indent="  ")
    if task.attachments:
        layout.heading("Attachments")
        layout.table([*map(attachments.row, task.attachments)], indent="  ")
    attempts(task.attempts)
    flags(task.flags)
    if task.delivery == "unverified" or not task.merged_sha:
        say()
        show_wait(timon.tasks.why(task.id))


def attempts(found: Sequence[Attempt]) -> None:
    if not found:
        return
    layout.heading("Attempts")
    rows: list[dict[str, object]] = [
        {
            "attempt": each.number,
            "state": Styled(each.state, _ATTEMPT.get(each.state, "plain")),
            "on": ":".join(filter(None, (each.backend, each.model))),
            "flags": [flag.code for flag in each.flags],
            "diff": each.task_id and f"timon task diff {each.task_id}",
            "kept_as": each.ref,
        }
        for each in found
    ]
    layout.table(rows, indent="  ")
    for each in found:
        if (
            said := each.reason
            or (each.findings and gist(each.task_id or 0, each.findings))
            or each.summary
        ):
            layout.paragraph(said.strip(), lead=Styled(f"  {each.number}: ", "dim"))


def created(timon: Timon, task: Task) -> None:
    where = f" in {task.project}" if task.project else ""
    layout.paragraph(f"Created #{task.id}{where}: {task.title}", style="bold")
    show_wait(timon.tasks.why(task.id))


def changed(_: Timon, task: Task) -> None:
    adds = task.delivery not in (None, "cancelled")
    delivery: list[str | Styled] = [", ", _delivery(task)] if adds else []
    say(Styled(f"#{task.id}", "bold"), " is ", _status(task), *delivery, f": {task.title}")


def steered(_: Timon, result: Steered) -> None:
    layout.paragraph(result.sentence)


def steering(_: Timon, result: Steering) -> None:
    _steers(result.steers)
    if not result.steers:
        say("Nobody has steered this chain.")
    if not result.open:
        note("It takes no further message.")


def _steers(told: Sequence[Steer], indent: str = "") -> None:
    for steer in told:
        say(indent, Styled(f"{steer.author}  {layout.text_of(steer.at)}", "dim"))
        layout.paragraph(steer.text.strip(), lead=f"{indent}  ")


def deleted(_: Timon, result: Deleted) -> None:
    say(f"Deleted {numbers(result.task_ids)}.")
    for ref in result.rescued:
        say(f"Work that had not landed is saved as {ref}.")


def why(_: Timon, answer: Why) -> None:
    _title(answer.task_id, answer.title)
    show_wait(answer)
    flags(answer.flags)
    if answer.plan:
        models.plan(answer.plan)
    for refusal in answer.refused:
        say(Styled("Refused: ", "yellow"), refusal.command)
        say(Styled(f"  {refusal.hint}", "dim"))
    denials(answer.denied, told=f"{answer.reason} {answer.hint}")
    if answer.unconfined:
        say(Styled("Some of its work ran unconfined.", "yellow"))


def denials(found: Sequence[Denial], *, told: str) -> None:
    for denial in found:
        if denial.reason not in told:
            say(Styled("Denied: ", "yellow"), denial.reason)
            say(Styled(f"  {denial.hint}", "dim"))


def flags(found: Sequence[Flag], indent: str = "") -> None:
    for flag in found:
        lead = Styled(f"{indent}Flag {flag.code}: ", "yellow")
        layout.paragraph(f"{flag.message} ({', '.join(flag.paths[:10])})", lead=lead)


def counted(_: Timon, counts: Counts) -> None:
    say(tally(counts))


def tally(counts: Counts) -> str:
    return (
        f"{counts.pending} pending, {counts.in_progress} in progress, {counts.blocked} blocked, "
        f"{counts.done} done."
    )


def landing(_: Timon, result: Landing) -> None:
    """The SHA is whole, because a code-self task is closed with it."""
    style = _LANDING.get(result.state, "yellow")
    sha = f" in {result.merged_sha}" if result.merged_sha else ""
    say(Styled(f"#{result.task_id} ", "bold"), Styled(result.state + sha, style))
    layout.paragraph(result.reason)
    layout.paragraph(result.hint)


def log(_: Timon, page: Log) -> None:
    for entry in page.items:
        if entry.kind == "run":
            say(Styled(f"== {entry.text}", "bold"))
        else:
            label = "" if entry.kind == "text" else f"[{entry.kind}] "
            say(Styled(label + entry.text, _ENTRY.get(entry.kind, "plain")))
    if not page.items and page.follow_cursor:
        note("Nothing has been printed yet.")


def gist(id: int, reason: str) -> str:
    """The first line of a reason, with the next where it only leads up to that."""
    lines = [line.strip() for line in reason.splitlines() if line.strip()]
    shown = 2 if len(lines) > 1 and lines[0].endswith(":") and lines[1][:3] != "```" else 1
    text = " ".join(lines[:shown])
    if len(lines) == shown or not lines:
        return text
    return f"{text} The rest is in `timon task why {id}`."


def worktree_disposed(_: Timon, worktree: Worktree) -> None:
    kept = f" The branch {worktree.branch} is kept." if worktree.head else ""
    say(f"Removed the folder of #{worktree.task_id}.{kept}")


def numbers(ids: tuple[int, ...]) -> str:
    return ", ".join(f"#{id}" for id in ids)


def _title(id: int, title: str) -> None:
    layout.paragraph(title, lead=Styled(f"#{id} ", "bold"), style="bold")


def show_wait(answer: Why) -> None:
    layout.paragraph(answer.reason)
    layout.paragraph(answer.hint)


def _status(task: Task) -> Styled:
    return Styled(task.status, _STATUS.get(task.status, "plain"))


def _delivery(task: Task) -> Styled:
    """Only what has landed is green: DONE alone says that an agent has finished."""
    if task.delivery is None:
        return Styled(f"step of #{task.chain_id}" if task.chain_id else "", "dim")
    if task.delivery == "landed":
        return Styled("landed", "green")
    if task.delivery == "unverified":
        return Styled("marked as merged, not verified", "yellow")
    stage = task.delivery.replace("_", " ")
    # Approval is the end in a folder without git, where nothing lands.
    misleading = task.status == "DONE" and task.delivery not in ("approved", "reverted")
    return Styled(f"not landed: {stage}" if misleading else stage, "yellow")


def _step(task: Task) -> Styled:
    """Where the chain stands, since a folded list shows only its head."""
    if task.step_id is None or task.step_status in (None, "DONE"):
        return Styled("")
    return Styled(f"#{task.step_id} {task.step_status}", _STATUS.get(task.step_status, "plain"))
