"""The board at a glance, and what came of a run."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from timon_cli import layout
from timon_cli.layout import suggest
from timon_cli.terminal import Styled, say
from timon_cli.views import workflows
from timon_cli.views.budgets import so_far
from timon_cli.views.inbox import needs
from timon_cli.views.tasks import gist, numbers, tally
from timon_core.rules.actions import action, command
from timon_core.rules.board.pauses import resuming_board
from timon_core.rules.forges.failures import NEED_A_PERSON, ForgeWait, is_told

if TYPE_CHECKING:
    from timon_core import Timon
    from timon_core.records import (
        ChainUsage,
        NodeVisit,
        QueueStatus,
        RunSummary,
        Stopped,
        Task,
        Why,
    )

_GLANCE = 8  # Tasks under one heading, where nobody has to act on them.


def status(timon: Timon, board: QueueStatus) -> None:
    counts = board.counts
    if not (counts.pending or counts.in_progress or counts.blocked or counts.done or board.paused):
        _first_steps(timon)
        _forges([each for each in board.forges if each.cause not in NEED_A_PERSON], ())
        needs(timon.inbox.get())
        return
    engine = "The engine is running." if board.engine_running else "No engine is running."
    layout.paragraph(f"{tally(counts)} {engine} {_pauses(board)}".rstrip())
    inbox = timon.inbox.get()
    yours = {id for need in inbox.needs for id in need.task_ids}
    _reasons("Working", board.working, usage=board.usage)
    _reasons("Waiting", [why for why in board.waiting if why.task_id not in yours])
    _forges([each for each in board.forges if each.cause not in NEED_A_PERSON], board.waiting)
    needs(inbox)
    if step := _next_step(board):
        say()
        layout.paragraph(step)


def _first_steps(timon: Timon) -> None:
    if projects := timon.projects.list(limit=2).items:
        slug = projects[0].slug if len(projects) == 1 else "SLUG"
        say("There are no tasks yet.")
        steps = {"Add one": f'timon task create --project {slug} "What to do"'}
    else:
        say("Timon runs coding agents from a Kanban and lands their work.")
        say("There is no project yet.")
        steps = {
            "See it work": "timon demo",
            "Use your repository": "timon init",
        }
    suggest(steps | {"All commands": "timon --help"})


def _next_step(board: QueueStatus) -> str | None:
    if _pauses(board):
        return _how_to_resume(board)
    if board.busy or board.next_at:
        if board.engine_running:
            return "Watch it with `timon run`."
        return "Start the work with `timon run --until-idle`."
    return None if board.waiting else 'Add a task with `timon task create "What to do"`.'


def switched(_: Timon, board: QueueStatus) -> None:
    if pauses := _pauses(board):
        layout.paragraph(f"{pauses} What runs there now finishes. {_how_to_resume(board)}")
    else:
        layout.paragraph(f"Nothing is paused. {_next_step(board) or ''}".rstrip())


def _how_to_resume(board: QueueStatus) -> str:
    ways = [action("queue.resume", project=slug) for slug in board.paused_projects]
    ways += [action("queue.resume", series=name) for name in board.paused_series]
    ways = [resuming_board(others=bool(ways))] if board.paused else ways
    return f"Go on with {' or '.join(f'`{command(each)}`' for each in ways)}."


def _pauses(board: QueueStatus) -> str:
    if board.paused:
        return "The board is paused."
    held = [*board.paused_projects, *(f"the series {name}" for name in board.paused_series)]
    return f"Paused: {', '.join(held)}." if held else ""


def stopped(timon: Timon, result: Stopped) -> None:
    ids = result.task_ids
    say(f"Stopped {numbers(ids)}. Their work is kept." if ids else "Nothing was running.")
    layout.paragraph(f"The board is paused. {_how_to_resume(timon.queue.status())}")


def summary(run: RunSummary, asking: Sequence[NodeVisit] = ()) -> None:
    if run.landed:
        layout.heading("Landed")
        layout.table([_landed(task) for task in run.landed], indent="  ", head=False)
    if run.finished:
        layout.heading("Finished, with nothing to land")
        layout.table([_finished(task) for task in run.finished], indent="  ", head=False)
    _reasons("Still running", run.working, most=len(run.working))
    _cures("Left", run.left)
    _forges(run.forges, run.left)
    for visit in asking:
        workflows.asking(visit)
    if not (run.working or run.left or asking or run.forges):
        say()
        say("Nothing is left to do.")


def _forges(waits: Sequence[ForgeWait], told: Sequence[Why]) -> None:
    for wait in waits:
        if not is_told(wait, told):
            layout.heading(f"The forge of {wait.project}")
            layout.paragraph(f"{wait.reason} {wait.hint}", lead="  ")


def _landed(task: Task) -> dict[str, object]:
    return {
        "id": Styled(f"#{task.id}", "bold"),
        "commit": Styled((task.merged_sha or "")[:10], "green"),
        "title": task.title,
        "checked": Styled("" if task.checked else "not checked", "yellow"),
    }


def _finished(task: Task) -> dict[str, object]:
    result = "changed nothing" if task.delivery == "no_changes" else task.summary
    return {"id": Styled(f"#{task.id}", "bold"), "title": task.title, "result": result}


def _reasons(
    title: str, tasks: Sequence[Why], most: int = _GLANCE, usage: Sequence[ChainUsage] = ()
) -> None:
    used = {each.chain_id: so_far(each.used) for each in usage}
    if tasks:
        layout.heading(title)
    for why in tasks[:most]:
        _task(why)
        layout.paragraph(why.reason, lead="    ", style="dim")
        if figure := used.get(why.task_id):
            layout.paragraph(f"So far: {figure}", lead="    ", style="dim")
    if len(tasks) > most:
        layout.paragraph("For the others, see `timon task list`.", lead="  ")


def _cures(title: str, tasks: Sequence[Why]) -> None:
    """Tasks that are held by the same thing are explained once."""
    alike: dict[tuple[str, str], list[Why]] = {}
    for why in tasks:
        alike.setdefault((why.reason, why.hint), []).append(why)
    if alike:
        layout.heading(title)
    for (reason, hint), held in alike.items():
        for why in held:
            _task(why)
        layout.paragraph(gist(held[0].task_id, reason), lead="    ", style="yellow")
        layout.paragraph(hint, lead="    ")


def _task(why: Why) -> None:
    layout.paragraph(why.title, lead=Styled(f"  #{why.task_id} ", "bold"))
