"""Guessing for a folder that is a project already."""

import shlex

from timon_core.rules.team.guesses.guess import Guess
from timon_core.rules.team.projects import Project


def kept(guess: Guess, project: Project) -> Guess:
    """What the project has stays, an empty field too. A guess that differs is offered."""
    held = {
        "name": project.slug,
        "base": project.base,
        "setup": project.setup,
        "check": project.check,
        "copy": shlex.join(project.copy) or None,
        "merge_style": project.merge_style,
        "forge": project.forge,
    }
    value, other, note = held[guess.name], guess.offer or guess.value, guess.note
    if guess.name == "copy" and other:  # The list would replace the project's.
        other = shlex.join(dict.fromkeys([*project.copy, *shlex.split(other)]))
    if guess.name == "name" or other in (None, value):
        other, note = None, note if guess.value == value else None
    elif not guess.offer:
        note = f"The guess differs. It comes from: {guess.source}."
    return Guess(
        name=guess.name, value=value, source="as registered", kept=True, offer=other, note=note
    )
