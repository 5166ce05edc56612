"""Bringing a candidate that has passed into the base: here, or on the remote."""

from collections.abc import Sequence

from timon_core.engine.delivery.manual_landing import push
from timon_core.engine.step import Step
from timon_core.host.delivery import local_base
from timon_core.host.delivery.git.commands import printable
from timon_core.host.delivery.git.repository import Repository
from timon_core.host.delivery.remote_base import SharedRepository
from timon_core.operations.board import task_status
from timon_core.rules.delivery import remotes
from timon_core.rules.delivery.merge_holds import Hold
from timon_core.store.delivery.queue_entries import entry_of
from timon_core.store.team.projects import ProjectRow

# A lock of the user's editor, or a switch of branch at the wrong instant, passes by itself.
_MOVE_TRIES = 3


def fetch(repository: Repository, task_id: int) -> Hold | None:
    """Gives why the base is not known as the team has it, if it is not."""
    if not isinstance(repository, SharedRepository):
        return None
    if said := repository.fetch():
        what = f"{repository.remote}/{repository.base} cannot be fetched"
        return remotes.remote_failed(task_id, what, said)
    if files := repository.conflicts():
        return remotes.diverged(str(repository.top), repository.remote, repository.base, files)
    return None


def push_base(
    step: Step, project: ProjectRow, repository: SharedRepository, built_on: str, candidate: str
) -> Hold | None:
    """Gives None if it has arrived, and also if a teammate was first."""
    with step.reading() as (_, merge):
        id = merge.head_id
    # Had they dropped a commit during the check, this push would bring it back.
    begun = step.begun(f"push {candidate}")
    if not begun and ((cause := fetch(repository, id)) or repository.base_tip() != built_on):
        return cause
    refusal = push(step, project, repository, candidate, repository.base)
    if (cause := fetch(repository, id)) or repository.in_base(candidate):
        return cause
    if repository.base_tip() == built_on:
        what = f"{repository.base_name()} lacks what was pushed to it"
        return refusal or remotes.remote_failed(id, what, "Is its push URL another?")
    with step.writing() as (tx, merge):
        news = f"is gated again: {repository.base_name()} moved before its push"
        task_status.announce(tx, merge, "push.rejected", news)
    return None


def follow_push(step: Step, project: ProjectRow, repository: Repository, candidate: str) -> None:
    """Bring the local base along, unless it has commits of its own or is in the way."""
    git, name = repository.git, repository.base
    local = git.find_tip(name)
    if local and local != candidate and git.holds(candidate, local):
        cause = move_base(step, project, repository, local, candidate)
        if git.tip(name) != candidate:
            cure = cause.hint if cause.kind == "torn" else "Pull when it suits you."
            with step.writing() as (tx, merge):
                news = f"is pushed, and your {name} stays behind. {cause.reason} {cure}"
                task_status.announce(tx, merge, "base.behind", news)


def move_base(
    step: Step, project: ProjectRow, repository: Repository, expected: str, candidate: str
) -> Hold:
    """Gives why it failed, if it did: only a look at the base can tell."""
    with step.reading() as (_, merge):
        entry = entry_of(merge.id)
    hold = local_base.busy(repository)
    for number in range(0 if hold else _MOVE_TRIES):
        job, ended = step.run(
            f"move {candidate} {number}",
            f"move of {repository.base} to {candidate[:10]}",
            lambda job: local_base.move_command(
                repository, expected, candidate, job.folder, step.environment(project)
            ),
        )
        if ended.code < 0 and not entry.torn:
            with step.writing():
                entry.change(torn=True)
        hold = local_base.refusal(repository, candidate, job.output(), torn=entry.torn)
        if hold.kind != "base_locked":
            break
    assert hold is not None
    return hold


def files_in_the_way(repository: Repository, cause: Hold, span: Sequence[str]) -> bool:
    """Whether the work between these two commits is what meets the user's files."""
    touched = map(printable, repository.git.changed(*span))
    return any(f"{path}/".startswith(f"{file}/") for path in touched for file in cause.files)
