"""A worktree's copied files and set-up."""

from timon_core.engine.delivery.warm_checkouts import WarmStart
from timon_core.engine.step import Step
from timon_core.host.delivery.checks.linked_workspaces import redirect_links
from timon_core.host.delivery.worktrees import stashes
from timon_core.host.delivery.worktrees.worktree import WorkFolder
from timon_core.host.missions.jobs import Command, Job
from timon_core.host.missions.shell import script_command
from timon_core.operations.board import task_status
from timon_core.operations.team.confinement import denials
from timon_core.rules.actions import Hint, action, restored
from timon_core.rules.confinement.denials import in_words
from timon_core.rules.missions.quoting import with_output
from timon_core.rules.values import clip
from timon_core.store.delivery.worktrees import worktree_of
from timon_core.store.team.projects import ProjectRow


def set_up(step: Step, work: WorkFolder) -> bool:
    """Says whether the worktree is ready. If not, the task has been blocked."""
    with step.reading() as (tx, task):
        project, row = ProjectRow.by_id(task.project_id), worktree_of(task.head_id)
        timeout_ms = tx.settings.check_timeout_ms
    assert row is not None, "It has been opened."
    stashes.install_wrapper(step.home)
    stashes.note_users_stash(work.repository, work.notes)
    if row.state == "ready" and not work.set_up.undone:
        return True
    # Again, since a set-up that failed may have been mended with a new --copy.
    copied = (
        [] if step.begun("setup") else work.repository.copy_files(work.folder, project.copy_globs)
    )
    with step.writing():
        row.change(state="made", copied=sorted({*row.copied, *copied}))
    work.copied, failure = row.copied, None
    if project.setup:
        failure = _run(step, work, project, project.setup, timeout_ms)
    work.finish_set_up()  # Also one that was cut off, and has since been taken off the project.
    # Conflict markers can break a set-up. The agent has to start all the same, to remove them.
    if failure and not work.unmerged():
        with step.writing() as (tx, task):
            task_status.block(tx, task, failure)
        return False
    work.set_up.undone = failure is not None
    with step.writing():
        row.change(state="ready")
    return True


def _run(
    step: Step, work: WorkFolder, project: ProjectRow, script: str, timeout_ms: int
) -> str | None:
    """Gives how it failed, if it did."""
    label, warm = f"set-up `{script}`", WarmStart(step, work, project)
    if warm.take(label, timeout_ms):
        return None

    def command(_: Job) -> Command:
        work.begin_set_up()
        env = step.environment(project, work.folder)
        ready = work.confine(script_command(script, work.cwd, env, timeout_ms), is_set_up=True)
        warm.watch()
        return ready

    job, ended = step.script("setup", label, command)
    work.set_up.note_links(work.git)
    if ended.ok:
        redirect_links(work.repository, work.folder)
    # A run that follows one that was cut off may have built on its remains.
    warm.settle(is_sound=ended.ok and not step.begun("setup again"))
    if ended.ok:
        return None
    with step.reading() as (tx, _):
        denied = in_words(denials(tx, project, job.denied()))
    verify = action("projects.verify", slug=project.slug)
    said = Hint("The set-up `{}` {}. Try it with {}.{}", script, ended, verify, denied)
    return restored(with_output(said, clip(job.output(), 5000)), said.named)
