"""Turning guesses and a person's answers into calls of the ordinary operations."""

import shlex
from collections.abc import Mapping
from typing import Any, get_args

from timon_core import InvalidInput, Timon
from timon_core.foundation.json_values import read_argument
from timon_core.records import Guess, Guesses, Project
from timon_core.rules.access.setting_values import read_value
from timon_core.rules.access.settings import known_key
from timon_core.rules.board.budget_amounts import read_cap
from timon_core.rules.board.task_types import TaskType
from timon_core.rules.errors import show, some

Answers = Mapping[str, str | None]

_FIELDS = ("base", "setup", "check", "copy", "merge_style", "forge")


def register(timon: Timon, found: Guesses, answers: Answers) -> Project:
    """Only what is new or was answered otherwise is written, and nothing if an answer is wrong."""
    guessed: dict[str, str | None] = {each.name: each.value for each in found.guesses}
    changes: dict[str, Any] = {each.name: each.value for each in found.guesses if not each.kept}
    changes |= {name: value for name, value in answers.items() if value != guessed[name]}
    for name, value in changes.items():
        check_answer(timon, name, value)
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


def check_answer(timon: Timon, name: str, value: str | None) -> None:
    """What can be told of it without the other answers."""
    if value is None:
        return
    match name:
        case "name" | "merge_style" | "forge":
            fields = Timon.operation("projects.create").parameters
            read_argument(name.replace("_", " "), value, fields.get(name, fields["slug"]).hint)
        case "copy":
            _words(value)
        case "daily_budget":
            read_cap(value, called="cost_usd")
        case "confinement":
            read_value(known_key(name), value, called=name)
        case "backend":
            if value not in (names := [each.name for each in timon.backends.list().items]):
                hint = f"Give one of {some(names)}."
                raise InvalidInput(f"There is no backend {show(value)}.", hint)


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
