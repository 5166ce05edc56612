"""The types of task and the pipelines: what each needs, and what follows it."""

from typing import Literal

from timon_core.rules.actions import Blank, Hint, action, partial_action
from timon_core.rules.errors import Conflict, InvalidInput, Unavailable
from timon_core.rules.team.projects import Project

TaskType = Literal["code", "review", "merge", "doc", "chore", "research"]
Pipeline = Literal["full", "code-self", "code-group"]


def needs_landing(task_type: TaskType, *, in_repository: bool) -> bool:
    return in_repository and task_type in ("code", "doc", "merge")


def check_retypable(
    task_id: int, types: tuple[str, str], pipeline: str | None, *, begun: bool, has_project: bool
) -> None:
    """`types` holds the old type and the new."""
    if begun:
        cause = "its work has begun"
    elif "merge" in types:
        cause = "a merge task is made for its group"
    elif pipeline not in (None, "full"):
        cause = f"it is in the pipeline {pipeline}"
    elif not has_project and types[1] not in ("chore", "research"):
        cause = "it has no project"
    else:
        return
    raise Conflict(
        f"Task #{task_id} cannot become a {types[1]} task: {cause}.", "Create a new task instead."
    )


def check_feasible(
    task_type: TaskType, pipeline: Pipeline | None, project: Project | None, *, has_git: bool
) -> None:
    """Refuse now what could only be blocked later."""
    if pipeline not in (None, "full") and task_type != "code":
        raise InvalidInput(
            f"A {task_type} task has no pipeline, so {pipeline} does not apply.", "Leave it out."
        )
    if project is None or task_type in ("chore", "research"):
        return
    if project.cwd is None:
        raise Conflict(
            f"The project {project.slug} has no folder for a {task_type} task to work in.",
            Hint(
                "Give it one with {}.",
                partial_action(
                    "projects.update", "Give it a folder", slug=project.slug, cwd=Blank("DIR")
                ),
            ),
        )
    if project.base is not None and not has_git:
        raise Unavailable(
            f"A {task_type} task in {project.slug} needs git: git not found on this host.",
            "Install git 2.38 or later.",
        )
    if pipeline == "code-self" and (project.landing == "manual" or project.forge):
        raise InvalidInput(
            f"In {project.slug} work lands by request, so no task can be code-self.",
            "Use the full pipeline.",
        )
    if project.base is None and (task_type == "merge" or pipeline not in (None, "full")):
        raise InvalidInput(
            f"{project.cwd} is not a git repository, so it has no {pipeline or 'merge task'}.",
            "Use a code task in the full pipeline: it is reviewed where it is.",
        )


def check_sha_given(task_id: int, pipeline: str | None, merged_sha: str | None) -> None:
    if pipeline == "code-self" and len(merged_sha or "") not in (40, 64):
        given = f"{merged_sha} is shortened" if merged_sha else "none is given"
        raise InvalidInput(
            f"Task #{task_id} is code-self, and closes with its merge's full SHA, but {given}.",
            Hint("{} lands the branch and prints the SHA.", action("worktrees.land", id=task_id)),
        )
