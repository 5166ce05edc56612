"""A dry run of all that Timon does around an agent."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from timon_core.foundation.home import Home
from timon_core.host.git import Git
from timon_core.host.jobs import Command, Job
from timon_core.host.repository import remove_folder
from timon_core.host.shell import (
    child_environment,
    commit_command,
    install_launcher,
    script_command,
)
from timon_core.operations.team.grants import suggestion_for
from timon_core.operations.team.repositories import repository_of
from timon_core.rules.errors import TimonError, some
from timon_core.rules.projects import Trial
from timon_core.rules.values import clip
from timon_core.store.projects import ProjectRow


def trials(home: Home, project: ProjectRow, timeout_ms: int) -> Iterator[Trial]:
    """Each step, up to the first that fails."""
    home.scratch("verify").mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(dir=home.scratch("verify")))
    try:
        for trial in _steps(home, project, scratch, timeout_ms):
            yield trial
            if not trial.ok:
                return
    except TimonError as error:
        yield Trial(name="worktree", ok=False, detail=error.message, hint=error.hint)
    finally:
        remove_folder(scratch)


def _steps(home: Home, project: ProjectRow, scratch: Path, timeout_ms: int) -> Iterator[Trial]:
    def run(name: str, what: str, command: Command, hint: str) -> Trial:
        job = Job(scratch / name)
        job.start(command, home.bell)
        try:
            job.wait()
        finally:  # Ctrl-C must not leave a check running in a folder that is about to go.
            job.stop()
            job.wait()
        ended = job.exit()
        if ended.ok:
            return Trial(name=name, ok=True, detail=f"{what} passed.")
        output = clip(job.output(), 20_000)
        return Trial(name=name, ok=False, detail=f"{what} {ended}.", hint=hint, output=output)

    repository = repository_of(home, project)
    git = Git(scratch / project.slug)
    tip = repository.base_tip()
    repository.check_out_privately(git.folder, tip)
    copied = repository.copy_files(git.folder, project.copy_globs)
    detail = f"Checked out {repository.base} at {tip[:10]}."
    if project.copy_globs:
        detail += f" Copied {some(copied) or 'nothing: no untracked file matches --copy'}."
    yield Trial(name="worktree", ok=True, detail=detail)

    suggestion = suggestion_for(project)
    if suggestion.command:
        detail = f"Going by {some(suggestion.files)}, its agents may need more commands."
        hint = f"Allow them with `{suggestion.command}`"
        yield Trial(name="grants", ok=True, detail=detail, hint=hint)

    install_launcher(home)
    env = child_environment(home, project.pass_env) | git.identity()
    cwd = git.folder / project.prefix
    hint = (
        "A fresh checkout lacks your ignored files and your variables. Give it what it needs with "
        f"`timon project update {project.slug}` and --setup, --copy or --pass-env."
    )
    for name, script in (("setup", project.setup), ("check", project.check)):
        if script:
            yield run(name, f"`{script}`", script_command(script, cwd, env, timeout_ms), hint)
    if not project.check:
        cure = f"Set one with `timon project update {project.slug} --check CMD`."
        yield Trial(name="check", ok=True, detail="There is none: work lands unchecked.", hint=cure)

    status = git.paths("status", "--porcelain", "--no-renames")
    if litter := [line[3:] for line in status if line[3:] not in copied]:
        detail = f"These would be committed with each task's work: {some(map(ascii, litter))}."
        yield Trial(name="leftovers", ok=True, detail=detail, hint="Add them to .gitignore.")

    (git.folder / "timon-trial.txt").write_text("A trial commit.\n")
    git("add", "--force", "timon-trial.txt")
    commit = commit_command("chore: try a commit", git.folder, env, timeout_ms)
    yield run("commit", "A trial commit", commit, "Mend the hook or signing set-up that failed.")
