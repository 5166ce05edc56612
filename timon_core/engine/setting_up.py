"""A worktree's copied files and set-up."""

from timon_core.engine.step import Step
from timon_core.host.shell import script_command
from timon_core.host.worktree import WorkFolder
from timon_core.operations.board import lifecycle
from timon_core.rules.briefs import with_output
from timon_core.rules.values import clip
from timon_core.store.projects import ProjectRow
from timon_core.store.worktrees import worktree_of


def set_up(step: Step, work: WorkFolder) -> bool:
    """Says whether the worktree is ready. If not, the task has been blocked."""
    with step.reading() as (tx, task):
        project, row = ProjectRow.by_id(task.project_id), worktree_of(task.head_id)
        timeout_ms = tx.settings.check_timeout_ms
    assert row is not None, "It has been opened."
    if row.state == "ready":
        return True
    # Again, since a set-up that failed may have been mended with a new --copy.
    copied = (
        [] if step.begun("setup") else work.repository.copy_files(work.folder, project.copy_globs)
    )
    with step.writing():
        row.change(copied=sorted({*row.copied, *copied}))
    if script := project.setup:
        job, ended = step.script(
            "setup",
            f"set-up `{script}`",
            lambda _: work.confine(
                script_command(script, work.cwd, step.environment(project, work.folder), timeout_ms)
            ),
        )
        if not ended.ok:
            said = (
                f"The set-up `{script}` {ended}. Try it with `timon project verify {project.slug}`."
            )
            with step.writing() as (tx, task):
                lifecycle.block(tx, task, with_output(said, clip(job.output(), 5000)))
            return False
    with step.writing():
        row.change(state="ready")
    return True
