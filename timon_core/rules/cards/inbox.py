"""All that waits for a person."""

from timon_core.rules.automation.workflows.drafts import WorkflowProposal
from timon_core.rules.automation.workflows.runs import NodeVisit
from timon_core.rules.board.readiness import Why
from timon_core.rules.cards.cards import Card
from timon_core.rules.conversations.messages import HeldPair
from timon_core.rules.lazy import frozen


@frozen(kw_only=True)
class Inbox:
    """`items` are the open cards. Past a thousand, `cards.list` goes on from `next_cursor`."""

    items: tuple[Card, ...]
    next_cursor: str | None
    tasks: tuple[Why, ...]
    workflow_nodes: tuple[NodeVisit, ...]
    workflow_proposals: tuple[WorkflowProposal, ...]
    held_pairs: tuple[HeldPair, ...]
