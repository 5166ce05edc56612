"""Gathering what the guesses at a project are made from."""

import shutil

from timon_core.foundation.session import Session
from timon_core.foundation.transaction import read_settings
from timon_core.host.confinement import bubblewrap
from timon_core.host.team.repository_survey import Survey
from timon_core.operations.team import probes
from timon_core.rules.access.permissions import require_project
from timon_core.rules.errors import InvalidInput, show, some
from timon_core.rules.team.agents import BUILT_IN_BACKENDS
from timon_core.rules.team.guesses import existing_project, machine, repository
from timon_core.rules.team.guesses.commands import commands
from timon_core.rules.team.guesses.folder import Folder
from timon_core.rules.team.guesses.guess import Guess, Guesses
from timon_core.store.board.budgets import BudgetRow
from timon_core.store.team.backends import all_backends
from timon_core.store.team.projects import ProjectRow
from timon_core.store.team.teams import Team


def guesses(session: Session, cwd: str, base: str | None) -> Guesses:
    survey = Survey(cwd)
    with session.reading() as tx:
        rows = ProjectRow.where()
        alike = (each for each in rows if each.git_dir == survey.git_dir)
        holding = [each for each in alike if survey.prefix.startswith(each.prefix)]
        row = max(holding, key=lambda each: len(each.prefix), default=None)
        if row:
            require_project(tx.caller, row.id)
        project = row.record() if row else None
    branch = repository.base(survey.branches, survey.checked_out(), survey.remote_head())
    if base and base not in survey.branches:
        raise InvalidInput(
            f"The repository at {survey.top} has no branch {show(base)}.",
            f"Give one of {some(survey.branches)}.",
        )
    if base:
        branch = Guess(name="base", value=base, source="as given")
    is_kept = row and not base and row.base in survey.branches
    read, prefix = str(row.base if row and is_kept else branch.value), row.prefix if row else ""
    with survey.files(read) as files:
        found = [
            repository.name(survey.top.name, [each.slug for each in rows]),
            branch,
            *commands(Folder(files, prefix), lambda program: bool(shutil.which(program))),
            repository.copy(survey.local_settings(prefix)),
            repository.merge_style(survey.history(read)),
            repository.forge(survey.remotes(), Folder(files)),
        ]
    if project:
        found = [existing_project.kept(each, project) for each in found]
    of_machine, is_default_free = _of_machine(session, row)
    return Guesses(
        cwd=str(row.cwd if row else survey.top),
        project=row.slug if row else None,
        guesses=(*found, *of_machine),
        sets_default_backend=is_default_free and len(rows) == bool(row),
    )


def _of_machine(session: Session, row: ProjectRow | None) -> tuple[list[Guess], bool]:
    """Also whether nobody has chosen a backend."""
    with session.reading():
        settings = {each.key: each for each in read_settings()}
        default = settings["default_backend"]
        current = str(default.value)
        chosen_by = None if default.source == "default" else "the setting default_backend"
        caps = {}
        if row:
            team = Team(row)
            coder, pin = team.route("code").agent, team.pins.get("code")
            if own := (pin and pin.backend) or (coder and coder.backend):
                current, chosen_by = own, "the project's coder"
            budget = BudgetRow.find(scope="day", owner_id=row.id)
            caps = budget.caps if budget else {}
    if current in BUILT_IN_BACKENDS:
        probes.refresh(session, BUILT_IN_BACKENDS)
    with session.reading() as tx:
        backends = all_backends(tx.now)
    found = [
        machine.backend(backends, current, chosen_by),
        machine.confinement(settings["confinement"], bubblewrap.lack()),
        machine.daily_budget(settings["budget.day.cost_usd"], caps.get("cost_usd"), is_new=not row),
    ]
    return found, chosen_by is None
