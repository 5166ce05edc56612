"""All that waits for a person."""

from collections.abc import Collection, Iterator

from timon_core.foundation.operation import read
from timon_core.foundation.session import Area
from timon_core.operations.automation.workflow_nodes import WorkflowNodes
from timon_core.operations.automation.workflow_proposals import WorkflowProposals
from timon_core.operations.board.live_work import LiveWork
from timon_core.operations.board.open_chains import open_chains
from timon_core.operations.cards.cards import Cards
from timon_core.operations.conversations.messages import Messages
from timon_core.rules.cards import inbox as rules
from timon_core.store.forges.polls import forge_waits


class Inbox(Area):
    """What only you can take further."""

    @read("kanban:read", people_only=True)
    def get(self) -> rules.Inbox:
        """List all that needs you: forms, approvals, blocked tasks and caps, each with its cure."""
        port, live_work = self._port, LiveWork(self._tx)
        chains = open_chains(live_work, engine_running=self._session.home.engine_is_running())
        cards = Cards(port).list(waiting=True, limit=1000)
        visits = WorkflowNodes(port).waiting().items
        proposals = WorkflowProposals(port).list(state="pending", limit=100).items
        pairs = Messages(port).held_pairs().items
        needs = [
            *map(rules.of_card, cards.items),
            *rules.of_tasks(chains.whys),
            *_of_conversations(live_work, {why.hint for why in chains.whys}),
            *rules.of_forges(forge_waits(self._tx.caller.hidden_projects), chains.whys),
            *map(rules.of_visit, visits),
            *map(rules.of_proposal, proposals),
            *map(rules.of_pair, pairs),
        ]
        return rules.Inbox(
            items=cards.items,
            next_cursor=cards.next_cursor,
            tasks=tuple(why for why in chains.whys if why.needs_person),
            workflow_nodes=visits,
            workflow_proposals=proposals,
            held_pairs=pairs,
            needs=rules.in_order(needs),
            unlisted=chains.unlisted,
        )


def _of_conversations(live_work: LiveWork, cures: Collection[str]) -> Iterator[rules.Need]:
    """The caller's own that cannot answer, unless a task's entry has the same cure."""
    caller = live_work.caller
    for id, wait in live_work.conversation_waits.items():
        mission = live_work.conversations[id]
        if mission.account_id != caller.account_id or mission.project_id in caller.hidden_projects:
            continue
        if rules.is_listed(wait) and wait.kind != "paused" and wait.hint not in cures:
            project = mission.project()
            slug = project.slug if project else None
            yield rules.of_conversation(id, mission.agent().name, slug, wait)
