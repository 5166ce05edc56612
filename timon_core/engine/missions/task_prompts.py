"""From a task to the assignment of its agent's next turn."""

from pathlib import Path
from typing import Literal

from timon_core.engine.missions import earlier_work
from timon_core.engine.missions.turn_command import Assignment
from timon_core.engine.step import Step
from timon_core.host.delivery.git.commands import printable
from timon_core.host.folder_removal import remove_folder
from timon_core.operations.delivery.worktree_lifecycle import work_folder
from timon_core.operations.missions import transcripts
from timon_core.operations.missions.logs import conversation
from timon_core.operations.team.working_folders import home_folder
from timon_core.rules.confinement.policy import Reach
from timon_core.rules.conversations import conversation_prompts
from timon_core.rules.missions import task_prompts
from timon_core.store.board.attachments import AttachmentRow, attachments_of
from timon_core.store.board.steers import steers_of
from timon_core.store.board.task_records import task_record
from timon_core.store.delivery.queue_entries import entry_of
from timon_core.store.missions.missions import MissionRow, RunRow
from timon_core.store.team.backends import backend_named

_PURPOSES: dict[str, Literal["check", "read"]] = {"review": "check", "research": "read"}


def assignment_of(step: Step, mission: MissionRow) -> Assignment:
    with step.reading() as (_, row):
        task, head, project = task_record(row), task_record(row.head()), row.project()
        agent, backend = mission.agent(), backend_named(mission.backend)
        earlier = [run for run in RunRow.having(mission_id=mission.id) if run.ended_at]
        # A merger is told of the other side instead, and a commit message needs none of it.
        needs_past = row.type != "merge" and not row.asks_for_message
        steps = earlier_work.steps_before(row) if needs_past else []
        rounds = earlier_work.rounds_in(steps, row)
        needs, closed = earlier_work.dependencies_of(row) if needs_past else ([], [])
        other_side = entry_of(row.id).other_side if row.type == "merge" else None
        steers = [each for id in sorted({row.budget_id, head.id}) for each in steers_of(id)]
        heard = conversation_prompts.spoken(transcripts.heard_in_turn(mission))

    conflicts: list[str] = []
    base, last_review = project.base if project else None, None
    if row.in_worktree:
        work = work_folder(step.session, head.id)
        base = work.repository.base_name()
        cwd = work.cwd
        conflicts = [] if task.type == "review" else [*map(printable, work.unmerged())]
        cwd.mkdir(parents=True, exist_ok=True)  # The base may not have this subfolder yet.
        reach = work.reach()
        if task.type == "review" and task.commit:
            last_review = earlier_work.last_review(work.repository.git, steps, task.commit)
    elif mission.pool:  # Its worker makes a copy of the base.
        cwd, reach = work_folder(step.session, head.id).cwd, Reach()
    else:
        cwd = home_folder(step.home, agent, project)
        reach = Reach(readable=[cwd]) if task.type == "research" else Reach(writable=[cwd])

    # First, since it empties the folder.
    attachments = _write_attachments(step, {row.budget_id, head.id, task.id})
    reports = earlier_work.write_reports(needs, step.home.attachments(task.id))
    brief = task_prompts.Brief(
        task=task,
        head=head,
        folder=str(cwd),
        base=base,
        check=project.check if project else None,
        setback=row.setback,
        conflicts=conflicts,
        other_side=other_side,
        attachments=[str(path) for path in attachments],
        dependencies=needs,
        closed_dependencies=closed,
        reports_folder=str(reports),
        steers=steers,
        rounds=rounds,
        last_review=last_review,
        carries_on=mission.session_id is not None,
    )
    prompt = task_prompts.prompt(brief)
    news = heard or task_prompts.reminder(task)
    if mission.turn == 1:
        prompt = f"{prompt}\n{heard}" if heard else prompt
    elif mission.session_id:
        prompt = news
    else:  # It keeps no session, or has lost it.
        recalled = task_prompts.recalled(conversation(step.home, earlier, backend))
        prompt = f"{news}\n{prompt}\n{recalled}"
    return Assignment(
        cwd=cwd,
        reach=reach,
        prompt=prompt,
        purpose=_PURPOSES.get(task.type, "edit"),
        skills=task_prompts.skills(task, in_worktree=row.in_worktree),
        env={"TIMON_TASK_ID": str(task.id), "TIMON_TASK_TYPE": task.type},
        readable=[step.home.attachments(task.id)] if brief.attachments or needs else [],
        git_folders=reach.writable if row.in_worktree else (),
        web=task.type == "research",
        checkout=work.folder if row.in_worktree else None,
    )


def _write_attachments(step: Step, task_ids: set[int]) -> list[Path]:
    """Fresh copies for each turn, each in a folder of its own since names may recur."""
    folder = step.home.attachments(step.task_id)
    remove_folder(folder)
    paths = []
    with step.reading():
        for each in attachments_of(task_ids):
            paths += [folder / str(each.id) / each.name]
            paths[-1].parent.mkdir(parents=True)
            paths[-1].write_bytes(AttachmentRow.by_id(each.id).content)
    return paths
