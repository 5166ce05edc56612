"""Turning guesses and a person's answers into calls of the ordinary operations."""

import shlex
from collections.abc import Mapping
from typing import Any, get_args

from timon_core import InvalidInput, Timon
from timon_core.records import Guess, Guesses, Project
from timon_core.rules.access.settings import known_key, read_value
from timon_core.rules.board.budget_amounts import read_cap
from timon_core.rules.board.tasks import TaskType
from timon_core.rules.errors import show, some

Answers = Mapping[str, str | None]

_FIELDS = ("base", "setup", "check", "copy", "merge_style", "forge")


def register(timon: Timon, found: Guesses, answers: Answers) -> Project:
    """Only what is new or was answered otherwise is written, and nothing if an answer is wrong."""
    guessed: dict[str, str | None] = {each.name: each.value for each in found.guesses}
    changes: dict[str, Any] = {each.name: each.value for each in found.guesses if not each.kept}
    changes |= {name: value for name, value in answers.items() if value != guessed[name]}
    _check(timon, changes)
    fields = {name: changes[name] for name in _FIELDS if name in changes}
    if "copy" in fields:
        fields["copy"] = _words(fields["copy"] or "")
    if found.project is None:
        project = timon.projects.create(changes["name"], cwd=found.cwd, **fields)
    else:
        project = timon.projects.update(found.project, **fields)
    if "daily_budget" in changes:
        timon.budgets.day_set(project=project.slug, cost_usd=changes["daily_budget"] or "none")
    if "confinement" in changes:
        timon.config.set("confinement", changes["confinement"])
    if "backend" in changes and found.sets_default_backend:
        timon.config.set("default_backend", changes["backend"])
    elif "backend" in changes:
        for type in get_args(TaskType):
            timon.roles.set(project.slug, type, backend=changes["backend"], model=None)
    return project


def _check(timon: Timon, changes: Mapping[str, Any]) -> None:
    if budget := changes.get("daily_budget"):
        read_cap(budget, called="cost_usd")
    if "confinement" in changes:
        read_value(known_key("confinement"), changes["confinement"], called="confinement")
    names = [each.name for each in timon.backends.list().items]
    if changes.get("backend", names[0]) not in names:
        raise InvalidInput(
            f"There is no backend {show(changes['backend'])}.", f"Give one of {some(names)}."
        )


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        raise InvalidInput(f"{show(text)} has an open quote.", "Close it.") from None


def command_for(guess: Guess, slug: str) -> str:
    """The command that takes up a guess's offer."""
    offer = str(guess.offer)
    if guess.name == "confinement":
        return f"timon config set confinement {offer}"
    if guess.name == "backend":
        return "timon init"  # Which sets it for every role.
    flag = f"--{guess.name.replace('_', '-')}"
    values = shlex.split(offer) if guess.name == "copy" else [offer]
    flags = [word for value in values for word in (flag, value)]
    return shlex.join(["timon", "project", "update", slug, *flags])
