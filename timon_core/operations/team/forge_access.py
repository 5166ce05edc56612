"""Reaching a project's forge with its token, and keeping that token from agents."""

import os
from contextlib import AbstractContextManager, suppress
from typing import TYPE_CHECKING

from timon_core.foundation.sealing import unseal
from timon_core.foundation.session import Session
from timon_core.host.delivery.git.network import ask
from timon_core.rules.forges import tokens
from timon_core.rules.forges.locations import Place
from timon_core.store.team.projects import ProjectRow
from timon_core.store.team.secrets import SecretRow

if TYPE_CHECKING:
    from timon_core.host.forges.forge import Forge


def open_forge(session: Session, project: ProjectRow) -> AbstractContextManager["Forge"]:
    """The token is read anew each time, so a renewed one counts at once."""
    from timon_core.host.forges.adapters import connect  # Its HTTP client is slow to import.

    place = project.place()
    token, source = _token(session, project, place)
    return connect(place, token, source, session.home.replies / project.slug)


def has_token(session: Session, project: ProjectRow, text: str) -> bool:
    token = _token(session, project, project.place())[0].strip()
    return bool(token) and token in text


def _token(session: Session, project: ProjectRow, place: Place) -> tuple[str, str]:
    if name := project.forge_secret:
        with session.reading():
            secret = SecretRow.first(SecretRow.name == name)
        if secret is None:
            raise tokens.secret_gone(name)
        return unseal(session.home, secret.sealed), f"the secret {name}"
    for variable in tokens.VARIABLES[place.kind]:
        if token := os.environ.get(variable):
            return token, variable
    if command := tokens.command(place):
        with suppress(OSError):  # The program is optional, and may hang at a keyring.
            token, complaint = ask(command, session.home.path)
            if token.strip() and not complaint:
                return token, f"your {command[0]}"
    raise tokens.missing(project.slug, place)


def token_variables() -> set[str]:
    """Those of the engine's environment from which some project takes its forge's token."""
    projects = ProjectRow.having("forge", forge_secret=None)
    return {name for each in projects if each.forge for name in tokens.VARIABLES[each.forge]}
