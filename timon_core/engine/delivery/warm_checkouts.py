"""Giving a new worktree the result of an earlier set-up, and keeping its own for later ones."""

import os
from pathlib import Path

from timon_core.engine.step import Step
from timon_core.foundation.session import Session
from timon_core.host.delivery.git.repository import Repository
from timon_core.host.delivery.warm_checkouts import kept_results, waiting_job
from timon_core.host.delivery.warm_checkouts.kept_results import Result
from timon_core.host.delivery.warm_checkouts.observed_reads import files_read, forget_reads
from timon_core.host.delivery.warm_checkouts.set_up_recipe import Recipe, changes, products_in
from timon_core.host.delivery.worktrees.worktree import WorkFolder
from timon_core.host.missions.jobs import Command
from timon_core.host.missions.shell import child_environment
from timon_core.operations.board import task_status
from timon_core.operations.missions.runs import job_of
from timon_core.rules.delivery.set_up_inputs import only_installs
from timon_core.rules.delivery.warm_checkouts import ColdReason
from timon_core.store.team.projects import ProjectRow


def recipe_of(session: Session, project: ProjectRow, repository: Repository) -> Recipe | None:
    """None for a set-up that has to run every time."""
    script, home = project.setup, session.home
    if not (script and (project.setup_inputs or only_installs(script)) and _limit(session)):
        return None
    surroundings = ascii([str(home.path), bool(repository.confinement), project.allow_host])
    env = child_environment(home, project.pass_env)
    return Recipe(script, project.setup_inputs, project.prefix, env, surroundings)


def tidy(session: Session) -> None:
    kept_results.make_room(session.home, _limit(session))
    kept_results.make_spares(session.home)


def _limit(session: Session) -> int:
    with session.reading() as tx:
        return tx.settings.warm_limit_mb * 10**6


class WarmStart:
    def __init__(self, step: Step, work: WorkFolder, project: ProjectRow) -> None:
        self._step, self._work, self._slug = step, work, project.slug
        self._recipe = recipe_of(step.session, project, work.repository)
        self._given = {*work.copied, *work.hooks}

    def take(self, label: str, timeout_ms: int) -> bool:
        """Says whether the set-up need not run. It waits once for another task's run of it."""
        step, work = self._step, self._work
        if step.begun("setup"):
            return False
        work.notes.forget("claimed")
        if not self._recipe or products_in(work.git, self._given) or changes(work.git, self._given):
            return False
        key = self._key(self._recipe)
        result = Result(step.home, self._slug, key)
        with result.sole_use():
            if result.is_known:
                return self._receive(result, label)
            if step.begun("wait") or not waiting_job.holder_of(result.claim):
                # Only what people have accepted may shape the files that other tasks get.
                if work.repository.is_made_of_base(work.git("rev-parse", "HEAD")):
                    work.notes.write("claimed", key)
                    job = job_of(step.home, step.record("setup", label))
                    result.folder.mkdir(parents=True, exist_ok=True)
                    result.claim.write_bytes(os.fsencode(job.folder))
                return False
        wait = Command(
            argv=waiting_job.argv(result.claim), cwd=Path("/"), env={}, timeout=timeout_ms / 1000
        )
        step.run("wait", f"wait for another task's {label}", lambda _: wait)
        return False

    def _receive(self, result: Result, label: str) -> bool:
        work = self._work
        if result.cold_reason:
            return False
        work.set_up.begin_untouched()
        if not result.hand_to(work.folder):
            return False
        work.set_up.note_links(work.git)
        with self._step.writing() as (tx, task):
            news = f"has the result of an earlier {label}, whose inputs were the same"
            task_status.announce(tx, task, "setup.reused", news)
        return True

    def watch(self) -> None:
        """Call it just before the set-up starts."""
        if self._work.notes.read("claimed") is not None:
            forget_reads(self._work.git)

    def settle(self, *, is_sound: bool) -> None:
        """Call it when the set-up has ended, and before anything else happens in the worktree."""
        if (key := self._work.notes.read("claimed")) is not None:
            result = Result(self._step.home, self._slug, key)
            with result.sole_use():
                if is_sound and self._recipe and not result.is_known:
                    self._keep(result, self._recipe, key)
                result.claim.unlink(missing_ok=True)
            self._work.notes.forget("claimed")
        kept_results.make_room(self._step.home, _limit(self._step.session))

    def _keep(self, result: Result, recipe: Recipe, key: str) -> None:
        git = self._work.git
        read, products = files_read(git), products_in(git, self._given)
        if cold_reason := recipe.cold_reason(git, products, self._given, read):
            result.refuse(cold_reason)
        elif self._key(recipe) != key:
            result.refuse(ColdReason("it changes a copied file", "set-up"))
        else:
            result.keep(git.folder, products, _limit(self._step.session))

    def _key(self, recipe: Recipe) -> str:
        work = self._work
        return recipe.key(work.git, {path: work.folder / path for path in work.copied})
