"""The project's set-up and check, run on exactly one tree."""

import contextlib
import zlib
from collections.abc import Sequence
from functools import partial
from typing import Literal, NamedTuple

from timon_core.engine.delivery.warm_checkouts import recipe_of
from timon_core.engine.step import Ran, Step
from timon_core.host.delivery.checks.environment import trees_of
from timon_core.host.delivery.checks.kept_files import GateFiles
from timon_core.host.delivery.checks.linked_workspaces import redirect_links
from timon_core.host.delivery.checks.misdirected_checks import (
    refuse_if_import_failed,
    refuse_misdirected,
)
from timon_core.host.delivery.git.repository import Repository
from timon_core.host.missions.shell import script_command
from timon_core.operations.missions.runs import job_of
from timon_core.rules.confinement.denials import Denied
from timon_core.store.team.projects import ProjectRow


class Checked(NamedTuple):
    outcome: Literal["passed", "failed", "hung"]
    seconds: float
    what: str = ""  # Such as "the check `make test` exited with code 2".
    output: str = ""
    denied: Sequence[Denied] = ()


class _Displaced(Exception):
    """Since its set-up, the checkout has been used for another run."""


def run_check(
    step: Step,
    project: ProjectRow,
    repository: Repository,
    commit: str,
    *,
    name: str,
    purpose: str,
    limit_ms: int,
) -> Checked:
    """Each `name` is one run, from a clean checkout: a check that fixes files must not pass again.

    `purpose` ends the run's label, as in "on main alone". Raises `CheckMisdirected` if the check
    would read the user's checkout.
    """
    version = zlib.crc32(repr(_scripts(project)).encode())
    key = f"{commit} {version} {name}"
    excused = False  # One restart of the machine is not held against the tree.
    while True:
        with contextlib.suppress(_Displaced):
            run = _Run(step, project, repository, commit, key, purpose, limit_ms)
            checked, lost = run.result()
            if excused or not lost:
                return checked
            excused = True
        key += " again"


def _scripts(project: ProjectRow) -> list[tuple[str, str, str]]:
    scripts = [("setup", "set-up", project.setup), ("check", "check", project.check)]
    return [(kind, noun, script) for kind, noun, script in scripts if script]


class _Run:
    def __init__(
        self,
        step: Step,
        project: ProjectRow,
        repository: Repository,
        commit: str,
        key: str,
        purpose: str,
        limit_ms: int,
    ) -> None:
        self._step, self._project, self._repository = step, project, repository
        self._commit, self._key, self._purpose, self._limit_ms = commit, key, purpose, limit_ms
        self._folder = step.home.gate(project.slug)
        recipe = recipe_of(step.session, project, repository)
        self._files = GateFiles(repository, self._folder, project.setup, project.keep_globs, recipe)
        self._trees = trees_of(step.home, repository.top, self._folder)
        self._name = f"{step.task_id} {key}"
        self._is_prepared = False

    def result(self) -> tuple[Checked, bool]:
        """Also says whether a process was cut off."""
        seconds, denied = 0.0, list[Denied]()
        for kind, noun, script in _scripts(self._project):
            if kind == "setup" and self._is_spared():
                continue
            job, ended = self._run(kind, noun, script)
            seconds += job.seconds()
            denied += job.denied()
            if not ended.ok:
                if self._files.is_prepared_for(self._name):
                    refuse_if_import_failed(self._trees)
                what, hung = f"the {noun} `{script}` {ended}", ended.cause == "timeout"
                checked = Checked("hung" if hung else "failed", seconds, what, job.output(), denied)
                return checked, ended.cause == "lost"
        return Checked("passed", seconds, denied=denied), False

    def _is_spared(self) -> bool:
        """Whether this run goes without the set-up. A replay gets the same answer."""
        if self._step.begun(f"setup {self._key}"):
            return False
        if self._step.begun(f"check {self._key}"):
            return True
        self._prepare()
        return self._files.is_warm

    def _prepare(self) -> None:
        if not self._is_prepared:
            self._files.prepare(self._commit, self._project.copy_globs, run=self._name)
            self._is_prepared = True

    def _run(self, kind: str, noun: str, script: str) -> Ran:
        key, env = f"{kind} {self._key}", {}
        row = self._step.begun(key)
        # Before the run is booked, so that a refusal leaves none behind.
        if row is None or (row.ended_at is None and job_of(self._step.home, row).state() == "new"):
            env = self._make_ready(kind, script)
        command = script_command(script, self._folder / self._project.prefix, env, self._limit_ms)
        label = f"{noun} `{script}` {self._purpose}"
        confine = partial(self._repository.confine, is_set_up=kind == "setup")
        return self._step.run(key, label, lambda _: confine(command, self._folder))

    def _make_ready(self, kind: str, script: str) -> dict[str, str]:
        """Gives the script's environment."""
        project = self._project
        if kind == "setup" or not project.setup:
            self._prepare()
        elif not self._files.is_prepared_for(self._name):
            raise _Displaced
        elif not self._files.is_warm:
            redirect_links(self._repository, self._folder)
            self._files.note_set_up()
        env = self._step.environment(project, self._folder)
        if kind == "check":
            refuse_misdirected(self._repository, self._trees, script, env)
        return env
