"""Agents and their identity docs."""

from typing import TYPE_CHECKING

from timon_cli.terminal import say
from timon_core import Timon

if TYPE_CHECKING:
    from timon_core.records import Agent, IdentityDoc


def row(agent: "Agent") -> dict[str, object]:
    mode = f"{agent.ceiling} (lowered)" if agent.ceiling else agent.permission_mode
    shown = ("name", "project", "role", "reports_to", "backend", "model")
    return {**{name: getattr(agent, name) for name in shown}, "mode": mode}


def deleted(timon: Timon, agent: "Agent") -> None:
    say(f"Deleted {agent.name}. Its tasks and conversations stay on record.")


def doc_row(doc: "IdentityDoc") -> dict[str, object]:
    return {"name": doc.name, "characters": len(doc.content), "updated": doc.updated_at}


def doc_text(timon: Timon, doc: "IdentityDoc") -> None:
    say(doc.content.removesuffix("\n"))


def doc_written(timon: Timon, doc: "IdentityDoc") -> None:
    say(f"{doc.agent} reads this {doc.name} from its next turn.")


def doc_removed(timon: Timon, doc: "IdentityDoc") -> None:
    say(f"{doc.agent} no longer has {doc.name}.")
