"""The vault."""

from __future__ import annotations

from typing import TYPE_CHECKING

from timon_cli.layout import suggest
from timon_cli.terminal import note, say

if TYPE_CHECKING:
    from timon_core import Timon
    from timon_core.records import Reply, Revealed, Secret


def row(secret: Secret) -> dict[str, object]:
    return {
        "name": secret.name,
        "mode": secret.mode + " and git" * secret.git,
        "hosts": secret.hosts,
        "projects": secret.projects,
        "agents": secret.agents,
        "note": secret.note,
    }


def changed(_: Timon, secret: Secret) -> None:
    holders = [f"the project {slug}" for slug in secret.projects]
    holders += [f"the agent {name}" for name in secret.agents]
    how = f"sent to {', '.join(secret.hosts)} for" if secret.hosts else "a variable of"
    if holders:
        say(f"{secret.name} is {how} {', '.join(holders)}.")
        if secret.git:
            say("Their git gets it too, so they can read it.")
    else:
        say(f"{secret.name} is stored, and granted to nobody.")
        suggest({"Grant it": f"timon secret grant {secret.name} --project SLUG"})


def deleted(_: Timon, secret: Secret) -> None:
    say(f"Deleted the secret {secret.name}.")


def revealed(_: Timon, secret: Revealed) -> None:
    say(secret.value.removesuffix("\n"))


def reply(_: Timon, result: Reply) -> None:
    note(f"{result.host} answered {result.status}{'; this is the start' * result.truncated}.")
    say(result.body.removesuffix("\n"))
