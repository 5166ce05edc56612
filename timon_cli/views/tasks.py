"""Tasks, where they stand, and their logs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from timon_cli import layout
from timon_cli.terminal import Style, Styled, note, say

if TYPE_CHECKING:
    from timon_core import Timon
    from timon_core.records import Deleted, Log, Task, Why

_STATUS: dict[str, Style] = {"IN_PROGRESS": "cyan", "BLOCKED": "red"}
_ENTRY: dict[str, Style] = {"tool": "cyan", "result": "dim", "refused": "yellow", "error": "red"}


def row(task: Task) -> dict[str, object]:
    return {
        "id": task.id,
        "status": _status(task),
        "delivery": _delivery(task),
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
            "depends_on": [f"#{id}" for id in task.depends_on],
            "agent": task.agent,
            "run_by": task.run_by and f"{task.run_by} ({task.run_by_reason})",
            "backend": task.backend,
            "model": task.model,
            "branch": task.branch,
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
    if not task.merged_sha:
        say()
        _standing(timon.tasks.why(task.id))


def created(timon: Timon, task: Task) -> None:
    where = f" in {task.project}" if task.project else ""
    layout.paragraph(f"Created #{task.id}{where}: {task.title}", style="bold")
    _standing(timon.tasks.why(task.id))


def changed(_: Timon, task: Task) -> None:
    delivery: list[str | Styled] = [", ", _delivery(task)] if task.delivery else []
    say(Styled(f"#{task.id}", "bold"), " is ", _status(task), *delivery, f": {task.title}")


def deleted(_: Timon, result: Deleted) -> None:
    say(f"Deleted {numbers(result.task_ids)}.")


def why(_: Timon, answer: Why) -> None:
    _title(answer.task_id, answer.title)
    _standing(answer)


def log(_: Timon, page: Log) -> None:
    for entry in page.items:
        if entry.kind == "run":
            say(Styled(f"== {entry.text}", "bold"))
        else:
            label = "" if entry.kind == "text" else f"[{entry.kind}] "
            say(Styled(label + entry.text, _ENTRY.get(entry.kind, "plain")))
    if not page.items and page.follow_cursor:
        note("Nothing has been printed yet.")


def numbers(ids: tuple[int, ...]) -> str:
    return ", ".join(f"#{id}" for id in ids)


def _title(id: int, title: str) -> None:
    layout.paragraph(title, lead=Styled(f"#{id} ", "bold"), style="bold")


def _standing(answer: Why) -> None:
    layout.paragraph(answer.reason)
    layout.paragraph(answer.hint)


def _status(task: Task) -> Styled:
    return Styled(task.status, _STATUS.get(task.status, "plain"))


def _delivery(task: Task) -> Styled:
    """Only what has landed is green: DONE alone says that an agent has finished."""
    if task.delivery is None:
        return Styled(f"step of #{task.chain_id}" if task.chain_id else "", "dim")
    return Styled(task.delivery, "green" if task.delivery == "landed" else "yellow")
