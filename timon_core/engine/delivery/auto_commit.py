"""Committing what an agent left uncommitted."""

from collections.abc import Sequence

from timon_core.engine.step import Step
from timon_core.host.delivery.git.commands import printable
from timon_core.host.delivery.worktrees import stashes
from timon_core.host.delivery.worktrees.worktree import WorkFolder
from timon_core.host.missions.shell import commit_command
from timon_core.operations.team.confinement import denials
from timon_core.rules.confinement.denials import in_words, named_in
from timon_core.rules.delivery.unlandable_files import leak
from timon_core.rules.errors import Conflict, some
from timon_core.rules.missions.quoting import with_output


def commit_leftovers(
    step: Step, work: WorkFolder, message: str, conflicts: Sequence[str] = ()
) -> str | None:
    """Put all of the agent's work on the branch. Gives what the agent must mend first, if any."""
    with step.reading() as (tx, task):
        project, timeout_ms = task.project(), tx.settings.check_timeout_ms
    is_clean = False
    if not step.begun("commit"):
        work.unlock()
        if problem := work.return_to_branch():
            return problem
        is_clean = not conflicts and work.is_all_committed()
    if not (is_clean or step.begun("commit")):
        if unresolved := work.unresolved(conflicts):
            return f"Conflicts are not resolved in {some(map(printable, unresolved))}."
        if problem := work.out_of_reach():
            return problem
    if not is_clean and (step.begun("commit") or work.stage()):
        job, ended = step.script(
            "commit",
            "commit of what was left uncommitted",
            lambda _: work.confine(
                commit_command(
                    message, work.folder, step.environment(project, work.folder), timeout_ms
                )
            ),
        )
        if not ended.ok and work.stage():
            with step.reading() as (tx, _):
                blamed = named_in(job.output(), denials(tx, project, job.denied()))
            if blamed:  # No repair would help, so the task is blocked with its rounds unused.
                said = f"Committing the work {ended}. It ran confined.{in_words(blamed)}"
                raise Conflict(said, with_output("", job.tail("stdout")).strip())
            said = f"Committing the work {ended}. Mend what the hook reports; do not bypass it."
            return with_output(said, job.output())
    work.purge()
    if leaked := work.leaked(work.tip()):
        return leak(leaked, work.branch)
    if taken := stashes.taken_by(work.repository, work.branch, work.notes, step.task_id):
        return (
            f"The branch holds the changes of the user's stash ({some(map(printable, taken))}). "
            "Take them out of its commits, unless the task asks for them. Leave the stash alone."
        )
    return None
