"""Deleting a project and all that the home keeps of it. Its repository is never touched."""

from contextlib import suppress
from pathlib import Path

from timon_core.foundation.callers import MemberRow
from timon_core.foundation.session import Session
from timon_core.foundation.transaction import EventRow, Transaction
from timon_core.host.cards.tmux import Tmux
from timon_core.host.folder_removal import remove_folder
from timon_core.host.team.chromium import Chromium
from timon_core.operations.team import agent_fields
from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import Conflict, Unavailable, some
from timon_core.rules.team.projects import Project
from timon_core.store.automation.pipelines import PipelineRow, StepTaskRow
from timon_core.store.automation.triggers import TriggerRow
from timon_core.store.automation.workflows import WorkflowRow, WorkflowRunRow
from timon_core.store.board.ideas import IdeaRow
from timon_core.store.board.tasks import IS_OPEN, DependencyRow, TaskRow
from timon_core.store.board.usage import SpendRow
from timon_core.store.conversations.memory import RuleRow
from timon_core.store.conversations.messages import MessageRow
from timon_core.store.delivery.worktrees import WorktreeRow
from timon_core.store.forges.issues import IssueRow
from timon_core.store.forges.pulls import PullRow
from timon_core.store.missions import mission_deletion
from timon_core.store.missions.missions import MissionRow, RunRow
from timon_core.store.team.agents import AgentRow
from timon_core.store.team.projects import PauseRow, ProjectRow, project_named
from timon_core.store.team.role_choices import PinRow

# In an order that their references allow. The other tables follow by their foreign keys.
_OWN = (PullRow, IssueRow, TaskRow, IdeaRow, WorkflowRunRow, RuleRow, PinRow, PauseRow, MemberRow)


def delete(session: Session, slug: str) -> Project:
    home = session.home
    with session.writing() as tx:
        record = (project := project_named(slug)).record()
        _check_work_is_over(project)
        _check_no_automation(project)
        folders = _forget(tx, project)
    # Or a new project of this name would inherit them.
    Chromium(home, project.slug).stop()
    with suppress(Unavailable):  # Without tmux there is no terminal.
        Tmux(home.tmux, project.slug, home.path).close()
    folders += [home.gate(project.slug), home.caches(project.slug), home.browsers / project.slug]
    for folder in (*folders, home.warm / project.slug):
        remove_folder(folder)
    with suppress(OSError):  # Whatever else lies there is not Timon's to remove.
        home.worktree(project.slug, 0).parent.rmdir()
    for index in home.indexes.glob(f"{project.slug}.db*"):
        index.unlink()
    return record


def _check_work_is_over(project: ProjectRow) -> None:
    if unlanded := TaskRow.where(TaskRow.project_id == project.id, IS_OPEN):
        heads = sorted({task.head_id for task in unlanded})
        raise Conflict(
            f"{project.slug} has work that has not landed: {some(f'#{id}' for id in heads)}.",
            Hint(
                "Let it land, or cancel each, beginning with {}. A ref keeps its work.",
                action("rounds.cancel", f"End #{heads[0]}", id=heads[0]),
            ),
        )
    own = TaskRow.select(TaskRow.id).where(TaskRow.project_id == project.id)
    in_use = WorktreeRow.state.not_in(("removed", "detached"))
    if worktree := WorktreeRow.first(WorktreeRow.task_id.in_(own), in_use):
        raise Conflict(
            f"Task #{worktree.task_id} still has a worktree, on {worktree.branch}.",
            Hint("Look it over, then run {}.", action("worktrees.dispose", id=worktree.task_id)),
        )
    if run := RunRow.first(RunRow.task_id.in_(own), RunRow.ended_at.is_null()):
        raise Conflict(f"A process of task #{run.task_id} is still ending.", "Try again shortly.")
    waiting = DependencyRow.select(DependencyRow.task_id).where(DependencyRow.needs_id.in_(own))
    if TaskRow.first(TaskRow.id.in_(waiting), IS_OPEN):
        raise Conflict(
            f"Open tasks of another project depend on tasks of {project.slug}.",
            "Let those end, or take their dependencies off.",
        )


def _check_no_automation(project: ProjectRow) -> None:
    """People have written these, and may want them for another project."""
    users = [each.label for each in TriggerRow.having(project_id=project.id)]
    users += [f"pipeline {each.name}" for each in PipelineRow.having(project_id=project.id)]
    users += [f"workflow {each.slug}" for each in WorkflowRow.having(project_id=project.id)]
    runs = WorkflowRunRow.having(project_id=project.id, ended_at=None)
    users += [f"workflow run {each.id}" for each in runs]
    if users:
        raise Conflict(
            f"{project.slug} still has the {some(users)}.",
            "Delete those, or give them another project.",
        )


def _forget(tx: Transaction, project: ProjectRow) -> list[Path]:
    talks = MissionRow.having(project_id=project.id, task_id=None)
    folders = mission_deletion.delete(tx, talks)
    tasks = TaskRow.select(TaskRow.id).where(TaskRow.project_id == project.id)
    folders += [tx.home.runs(task.id) for task in tasks]
    DependencyRow.delete().where(DependencyRow.needs_id.in_(tasks)).execute()
    StepTaskRow.delete().where(StepTaskRow.task_id.in_(tasks)).execute()
    for agent in AgentRow.having(project_id=project.id):
        own = (MessageRow.sender_id == agent.id) | (MessageRow.recipient_id == agent.id)
        MessageRow.delete().where(own).execute()
        agent_fields.retire(tx, AgentRow.by_id(agent.id))
    tx.record("project.deleted", f"Project {project.slug} deleted", project_id=project.id)
    # The audit log keeps its events, which only admins may read if the project was private.
    if MemberRow.find(project_id=project.id):
        public = EventRow.project_id == project.id, EventRow.private_to.is_null()
        EventRow.update(private_to=tx.caller.account_id).where(*public).execute()
    for booked in EventRow, SpendRow:
        booked.update(project_id=None).where(booked.project_id == project.id).execute()
    for table in _OWN:
        table.delete().where(table.project_id == project.id).execute()
    project.delete_instance()
    return folders
