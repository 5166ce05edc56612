"""A dry run of all that Timon does around an agent."""

import logging
import tempfile
from collections.abc import Iterator
from pathlib import Path

from timon_core.foundation.session import Session
from timon_core.host.confinement import bubblewrap
from timon_core.host.confinement.wall import Confinement
from timon_core.host.delivery.checks.checkout import check_out_privately
from timon_core.host.delivery.checks.environment import redirected, trees_of
from timon_core.host.delivery.checks.linked_workspaces import redirect_links
from timon_core.host.delivery.checks.misdirected_checks import (
    refuse_if_import_failed,
    refuse_misdirected,
)
from timon_core.host.delivery.git.hooks import install_hooks
from timon_core.host.delivery.git.repository import Repository
from timon_core.host.delivery.worktrees.stashes import install_wrapper
from timon_core.host.folder_removal import remove_folder
from timon_core.host.missions.jobs import Command, Job
from timon_core.host.missions.shell import (
    child_environment,
    commit_command,
    install_launcher,
    script_command,
)
from timon_core.operations.team.confinement import as_configured, denials, is_wanted
from timon_core.operations.team.editable_installs import Installs
from timon_core.operations.team.grants import suggestion_for
from timon_core.operations.team.repositories import repository_of
from timon_core.rules.actions import Blank, Hint, partial_action
from timon_core.rules.confinement.denials import to_blame
from timon_core.rules.errors import CheckMisdirected, TimonError, some
from timon_core.rules.team.projects import Trial
from timon_core.rules.values import clip
from timon_core.store.team.projects import ProjectRow

_progress = logging.getLogger("timon.verify")  # For a caller who shows the steps as they end.


def trials(session: Session, project: ProjectRow) -> list[Trial]:
    """Confined as an engine would confine them."""
    with session.reading() as tx:
        confines, timeout_ms = is_wanted(tx), tx.settings.check_timeout_ms
    if confines and (lack := bubblewrap.lack()):
        return [Trial(name="confinement", ok=False, detail=lack.error().message, hint=lack.hint)]
    confinement = as_configured(session, project) if confines else None
    steps = list(_attempt(session, project, timeout_ms, confinement))
    if not steps[-1].ok:
        return steps
    detail = "All of this ran confined." if confines else "None of this ran confined: it is off."
    return [*steps, Trial(name="confinement", ok=True, detail=detail)]


def _attempt(
    session: Session, project: ProjectRow, timeout_ms: int, confinement: Confinement | None
) -> Iterator[Trial]:
    """Each step, up to the first that fails."""
    home = session.home
    home.scratch("verify").mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(dir=home.scratch("verify")))
    try:
        repository = repository_of(home, project, confinement)
        for trial in _steps(session, project, repository, scratch, timeout_ms):
            _progress.info("%s", trial.detail, extra={"trial": trial})
            yield trial
            if not trial.ok:
                return
    except TimonError as error:
        name = "sources" if isinstance(error, CheckMisdirected) else "worktree"
        yield Trial(name=name, ok=False, detail=error.message, hint=error.hint)
    finally:
        remove_folder(scratch)


def _steps(
    session: Session, project: ProjectRow, repository: Repository, scratch: Path, timeout_ms: int
) -> Iterator[Trial]:
    def run(name: str, what: str, command: Command, hint: str) -> Trial:
        job = Job(scratch / name)
        job.start(repository.confine(command, folder, is_set_up=name == "setup"), home.bell)
        try:
            job.wait()
        finally:  # Ctrl-C must not leave a check running in a folder that is about to go.
            job.stop()
            job.wait()
        ended = job.exit()
        with session.reading() as tx:
            denied = denials(tx, project, job.denied())
        if ended.ok:
            return Trial(name=name, ok=True, detail=f"{what} passed.", denied=denied)
        if to_blame(denied, ()):
            hint = "It ran confined, and may have needed what it was denied."
        elif repository.confinement:
            hint += " It ran confined, with a home of its own that no later step sees."
        output, detail = clip(job.output(), 20_000), f"{what} {ended}."
        return Trial(name=name, ok=False, detail=detail, hint=hint, output=output, denied=denied)

    home = session.home
    folder, tip = scratch / "checkout" / project.slug, repository.base_tip()
    repository.check_branches_confinable()
    check_out_privately(repository, folder, tip)
    git = repository.git_in(folder)
    copied = repository.copy_files(git.folder, project.copy_globs)
    detail = f"Checked out {repository.base} at {tip[:10]}."
    if project.copy_globs:
        detail += f" Copied {some(copied) or 'nothing: no untracked file matches --copy'}."
    yield Trial(name="worktree", ok=True, detail=detail)

    suggestion = suggestion_for(project)
    if suggestion.command and not repository.confinement:  # Confined agents need no grant.
        detail = f"Going by {some(suggestion.files)}, its agents may need more commands."
        hint = f"Allow them with `{suggestion.command}`"
        yield Trial(name="grants", ok=True, detail=detail, hint=hint)

    install_launcher(home)
    install_wrapper(home)
    plain = child_environment(home, project.pass_env) | git.identity()
    trees = trees_of(home, repository.top, folder)
    installs = Installs(trees, plain, f"{project.setup or ''}\n{project.check or ''}")
    cwd = git.folder / project.prefix
    hint = (
        "A fresh checkout lacks your ignored files and your variables. Give it what it needs with "
        f"`timon project update {project.slug}` and --setup, --copy or --pass-env."
    )

    def run_script(name: str, script: str) -> Iterator[Trial]:
        command = script_command(script, cwd, redirected(plain, trees), timeout_ms)
        if name == "check":
            refuse_misdirected(repository, trees, script, command.env)
        _progress.info("Running the %s…", "set-up" if name == "setup" else name)
        trial = run(name, f"`{script}`", command, hint)
        yield from installs.taken_over(f"`{script}`")
        if not trial.ok:
            refuse_if_import_failed(trees)
        yield trial

    yield from installs.found()
    if project.setup:
        yield from run_script("setup", project.setup)
        if links := redirect_links(repository, folder):
            detail = f"These led into your checkout, and are redirected: {some(map(ascii, links))}."
            yield Trial(name="links", ok=True, detail=detail)
    if project.check:
        yield from run_script("check", project.check)
    else:
        cure = Hint(
            "Set one with {}.",
            partial_action("projects.update", slug=project.slug, check=Blank("CMD")),
        )
        yield Trial(name="check", ok=True, detail="There is none: work lands unchecked.", hint=cure)

    status = git.paths("status", "--porcelain", "--no-renames")
    if litter := [line[3:] for line in status if line[3:] not in copied]:
        detail = f"These would be committed with each task's work: {some(map(ascii, litter))}."
        yield Trial(name="leftovers", ok=True, detail=detail, hint="Add them to .gitignore.")

    install_hooks(repository, folder)
    (git.folder / "timon-trial.txt").write_text("A trial commit.\n")
    git("add", "--force", "timon-trial.txt")
    commit = commit_command("chore: try a commit", git.folder, redirected(plain, trees), timeout_ms)
    yield run("commit", "A trial commit", commit, "Mend the hook or signing set-up that failed.")
