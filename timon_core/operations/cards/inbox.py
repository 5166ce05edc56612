"""All that waits for a person."""

from timon_core.foundation.operation import read
from timon_core.foundation.session import Area
from timon_core.operations.automation.workflow_nodes import WorkflowNodes
from timon_core.operations.automation.workflow_proposals import WorkflowProposals
from timon_core.operations.board.queue import Queue
from timon_core.operations.cards.cards import Cards
from timon_core.operations.conversations.messages import Messages
from timon_core.rules.cards import inbox as rules


class Inbox(Area):
    """What only you can take further."""

    @read("kanban:read", people_only=True)
    def get(self) -> rules.Inbox:
        """List all that waits for you: cards, stuck tasks, approvals, proposals and held pairs."""
        port = self._port
        cards = Cards(port).list(waiting=True, limit=1000)
        return rules.Inbox(
            items=cards.items,
            next_cursor=cards.next_cursor,
            tasks=tuple(why for why in Queue(port).status().waiting if why.needs_person),
            workflow_nodes=WorkflowNodes(port).waiting().items,
            workflow_proposals=WorkflowProposals(port).list(state="pending", limit=100).items,
            held_pairs=Messages(port).held_pairs().items,
        )
