"""An agent's identity docs."""

from timon_core.foundation.operation import read, write
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import Transaction
from timon_core.operations.team.agent_fields import announce, instruct
from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import NotFound
from timon_core.rules.team import identity
from timon_core.rules.team.identity import DocName, IdentityDoc
from timon_core.rules.values import Name, Page, Reason
from timon_core.store.missions.missions import calling_mission
from timon_core.store.team.agents import AgentRow, DocRow, agent_named, of_agent, reporting_lines


class Identity(Area):
    """Pages such as SOUL.md. An agent reaches its own, and those of the agents below it."""

    @read("kanban:read", project=of_agent)
    def list(self, name: Name) -> Page[IdentityDoc]:
        """List an agent's identity docs.

        Args:
            name: The agent's name.
        """
        agent = _reachable(self._tx, name)
        return Page(tuple(row.record(agent) for row in agent.docs()))

    @read("kanban:read", project=of_agent)
    def get(self, name: Name, doc: DocName) -> IdentityDoc:
        """Read an identity doc.

        Args:
            name: The agent's name.
            doc: The doc's name, such as SOUL.md.
        """
        agent = _reachable(self._tx, name)
        return _doc_named(agent, doc).record(agent)

    @write("agents:manage", project=of_agent)
    def put(self, name: Name, doc: DocName, *, content: Reason) -> IdentityDoc:
        """Write or replace an identity doc. It is in the agent's instructions from its next turn.

        Args:
            name: The agent's name: your own, or one that you orchestrate.
            doc: The doc's name, such as SOUL.md.
            content: Its Markdown, at most 20,000 characters.
        """
        tx, agent = self._tx, _reachable(self._tx, name)
        others = [row for row in agent.docs() if row.name.lower() != doc.lower()]
        identity.check_doc(agent.name, doc, content, others=len(others))
        DocRow.delete().where(DocRow.agent_id == agent.id, DocRow.name == doc).execute()
        DocRow.create(agent_id=agent.id, name=doc, content=content, updated_at=tx.now)
        announce(tx, agent, "doc_written", f"has a new {doc}")
        instruct(tx, agent)
        return _doc_named(agent, doc).record(agent)

    @write("agents:manage", project=of_agent)
    def remove(self, name: Name, doc: DocName) -> IdentityDoc:
        """Remove an identity doc.

        Args:
            name: The agent's name: your own, or one that you orchestrate.
            doc: The doc's name, such as SOUL.md.
        """
        tx, agent = self._tx, _reachable(self._tx, name)
        (row := _doc_named(agent, doc)).delete_instance()
        announce(tx, agent, "doc_removed", f"no longer has {row.name}")
        instruct(tx, agent)
        return row.record(agent)


def _reachable(tx: Transaction, name: str) -> AgentRow:
    agent = agent_named(name)
    if own := calling_mission(tx.caller):
        identity.check_orchestrates(own.agent().name, agent.name, reporting_lines())
    return agent


def _doc_named(agent: AgentRow, doc: str) -> DocRow:
    if row := DocRow.first(DocRow.agent_id == agent.id, DocRow.name == doc):
        return row
    raise NotFound(
        f"{agent.name} has no identity doc {doc}.",
        Hint("See {}.", action("identity.list", name=agent.name)),
    )
