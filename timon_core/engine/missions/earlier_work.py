"""Gathering what a brief tells of the work before its task."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from timon_core.foundation.callers import may_read
from timon_core.host.delivery.git.commands import Git
from timon_core.rules.board.tasks import Task
from timon_core.rules.missions.earlier_work import LastReview, Round, page_of
from timon_core.store.board.task_records import task_record, task_records
from timon_core.store.board.tasks import TaskRow, needs_of


def dependencies_of(task: TaskRow) -> tuple[list[Task], list[int]]:
    """Those of its chain that its account may read, and the ids of the others."""
    needs = {each.id: each for id in {task.head_id, task.id} for each in needs_of(id)}.values()
    readable = {id for id in {each.project_id for each in needs} if may_read(task.account_id, id)}
    return (
        task_records([each for each in needs if each.project_id in readable]),
        [each.id for each in needs if each.project_id not in readable],
    )


def write_reports(needs: Sequence[Task], parent: Path) -> Path:
    """Their reports as files, since Codex and Copilot show only part of a tool's long answer."""
    folder = parent / "dependencies"
    for each in needs:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{each.id}.txt").write_text(page_of(each), "utf-8")
    return folder


def steps_before(task: TaskRow) -> list[TaskRow]:
    return [each for each in task.steps() if each.id < task.id]


def rounds_in(steps: Sequence[TaskRow], task: TaskRow) -> list[Round]:
    """`steps` are those before `task`."""
    rounds = []
    for step, following in pairwise([*steps, task]):
        if _is_round(step):
            rounds += [Round(findings=step.description, answer=task_record(step))]
        elif step.verdict == "changes_requested" and not _is_round(following):
            rounds += [Round(findings=step.comment or step.summary or "", answer=None)]
    return rounds


def _is_round(step: TaskRow) -> bool:
    return step.repairs and not step.asks_for_message


def last_review(git: Git, steps: Sequence[TaskRow], commit: str) -> LastReview | None:
    judged = [each.commit for each in steps if each.verdict and each.commit]
    if not judged:
        return None
    is_ancestor = git.holds(commit, last := judged[-1])
    merges = is_ancestor and git("rev-list", "--merges", "-1", f"{last}..{commit}")
    return LastReview(commit=last, is_ancestor=is_ancestor, merges_since=bool(merges))
