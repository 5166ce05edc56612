"""Comments, and what stands beside a diff."""

from __future__ import annotations

from typing import TYPE_CHECKING

from timon_cli import layout
from timon_cli.terminal import Style, Styled, note, say
from timon_cli.views import tasks
from timon_cli.views.budgets import so_far

if TYPE_CHECKING:
    from timon_core import Timon
    from timon_core.records import Comment, LastCheck, Review, Seen, Task

_STATES: dict[str, Style] = {"open": "yellow", "answered": "green"}


def review(_: Timon, shown: Review) -> None:
    beside(shown)
    if shown.comments:
        layout.heading("Comments")
    for each in shown.comments:
        thread(each, with_code=True)
    say()
    layout.paragraph(f"{shown.why.reason} {shown.why.hint}")


def beside(shown: Review, *, brief: bool = True) -> None:
    task = shown.task
    layout.paragraph(task.title, lead=Styled(f"#{task.id} ", "bold"), style="bold")
    layout.fields(
        {
            "delivery": (task.delivery or "").replace("_", " "),
            "commit": shown.commit and shown.commit[:10],
            "check": _check(shown.check),
            "used": so_far(shown.used),
        }
    )
    tasks.flags(task.flags)
    if task.description and brief:
        layout.section("brief", task.description)
    for report in shown.reports:
        verdict = f", {report.verdict.replace('_', ' ')}" if report.verdict else ""
        layout.heading(f"#{report.task_id} by {report.author or 'a person'}{verdict}")
        if report.text:
            layout.paragraph(report.text, lead="  ")
    tasks.attempts(task.attempts)


def _check(check: LastCheck | None) -> Styled:
    if check is None:
        return Styled("has not run", "dim")
    if not check.current:
        return Styled(f"{check.outcome or 'was stopped'} on earlier work", "dim")
    return Styled(check.outcome or "is running", "green" if check.outcome == "passed" else "yellow")


def thread(comment: Comment, *, with_code: bool, indent: str = "  ") -> None:
    place = f" on {comment.file}" if comment.file else ""
    place += f":{comment.line_now or comment.line}" if comment.line else ""
    state = Styled(comment.state, _STATES.get(comment.state, "dim"))
    outdated = Styled(", outdated" * comment.outdated, "dim")
    say(
        indent,
        Styled(f"Comment {comment.id}", "bold"),
        f" by {comment.author}{place}: ",
        state,
        outdated,
    )
    if with_code and comment.code:
        layout.quoted(comment.code, f"{indent}  ")
    layout.paragraph(comment.text.strip(), lead=f"{indent}  ")
    for reply in comment.replies:
        layout.paragraph(reply.text.strip(), lead=Styled(f"{indent}  {reply.author}: ", "dim"))
    if comment.report:
        layout.paragraph(comment.report, lead=Styled(f"{indent}  #{comment.sent_to} said: ", "dim"))


def commented(_: Timon, comment: Comment) -> None:
    thread(comment, with_code=True, indent="")
    if comment.state == "open":
        note(f"The work goes on. To have it changed, run `timon task send-back {comment.task_id}`.")


def seen(_: Timon, result: Seen) -> None:
    say(f"Noted that you have read #{result.task_id} up to {result.commit[:10]}.")


def sent_back(timon: Timon, task: Task) -> None:
    layout.paragraph(f"Sent back to the coder, in #{task.id}: {task.title}", style="bold")
    tasks.show_wait(timon.tasks.why(task.id))


def moved_on(timon: Timon, task: Task) -> None:
    tasks.changed(timon, task)
    tasks.attempts(task.attempts)
    tasks.show_wait(timon.tasks.why(task.id))
