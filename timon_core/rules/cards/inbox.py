"""All that waits for a person, as one list."""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from typing import Literal, get_args

import attrs

from timon_core.rules.actions import Action, Hint, PartialAction, action
from timon_core.rules.automation.workflows.drafts import WorkflowProposal
from timon_core.rules.automation.workflows.runs import NodeVisit
from timon_core.rules.board.wait_reasons import Wait, Why, headline
from timon_core.rules.cards.cards import Card
from timon_core.rules.conversations.messages import HeldPair
from timon_core.rules.forges.failures import NEED_A_PERSON, ForgeWait, is_told
from timon_core.rules.lazy import frozen

# In the list's order. A form comes first, since its agent may be waiting in mid-turn.
NeedKind = Literal["form", "approval", "blocked", "cap", "wait", "proposal", "held_pair"]

_KIND_OF_WAIT: dict[str, NeedKind] = {
    "awaiting_approval": "approval",
    "awaiting_pick": "approval",
    "pull_request": "approval",
    "blocked": "blocked",
    "budget": "cap",
}


@frozen(kw_only=True)
class Need:
    """One thing for a person to do. `key` stays the same for as long as it waits.

    `task_ids` are the tasks that the cure frees, with the one that `title` names first. `until`
    is when it ends with nobody acting. The fields after it say where it comes from.
    """

    key: str
    kind: NeedKind
    title: str
    reason: str
    hint: str
    actions: tuple[Action, ...] = ()
    partial_actions: tuple[PartialAction, ...] = ()
    project: str | None = None
    task_ids: tuple[int, ...] = ()
    until: datetime | None = None
    agent: str | None = None
    mission_id: int | None = None
    card_id: int | None = None
    workflow: str | None = None
    run_id: int | None = None
    proposal_id: int | None = None


@frozen(kw_only=True)
class Inbox:
    """`needs` is the list to work through. The others are the records that it is made of.

    `items` are the open cards. Past a thousand, `cards.list` goes on from `next_cursor`.
    """

    items: tuple[Card, ...]
    next_cursor: str | None
    tasks: tuple[Why, ...]
    workflow_nodes: tuple[NodeVisit, ...]
    workflow_proposals: tuple[WorkflowProposal, ...]
    held_pairs: tuple[HeldPair, ...]
    needs: tuple[Need, ...] = ()
    unlisted: int = 0  # Open chains that were not looked at.


def is_listed(wait: Why | Wait) -> bool:
    """A day's cap lifts by itself, but only a person can have the work go on today."""
    return wait.needs_person or wait.kind == "budget"


def in_order(needs: Iterable[Need]) -> tuple[Need, ...]:
    return tuple(sorted(needs, key=lambda need: get_args(NeedKind).index(need.kind)))


def of_tasks(whys: Iterable[Why]) -> Iterator[Need]:
    """One for each cure: a pause or a blocked dependency holds many tasks, and is one decision."""
    by_cure: dict[str, list[Why]] = {}
    for why in sorted(filter(is_listed, whys), key=lambda why: why.kind == "dependency"):
        by_cure.setdefault(why.hint, []).append(why)
    for first, *others in by_cure.values():
        need = _of_wait(f"task-{first.task_id}", first.title, first)
        ids = tuple(why.task_id for why in (first, *others))
        yield attrs.evolve(need, project=first.project, task_ids=ids)


def of_conversation(id: int, agent: str, project: str | None, wait: Wait) -> Need:
    need = _of_wait(f"mission-{id}", f"Your conversation with {agent}", wait)
    return attrs.evolve(need, project=project, agent=agent, mission_id=id)


def _of_wait(key: str, title: str, wait: Why | Wait) -> Need:
    return Need(
        key=key,
        kind=_KIND_OF_WAIT.get(wait.kind, "wait"),
        title=title,
        reason=wait.reason,
        hint=wait.hint,
        actions=wait.actions,
        partial_actions=wait.partial_actions,
        until=wait.until,
    )


def of_forges(waits: Iterable[ForgeWait], whys: Collection[Why]) -> Iterator[Need]:
    """Unless a task's entry says the same."""
    for wait in waits:
        if wait.cause in NEED_A_PERSON and not is_told(wait, whys):
            yield Need(
                key=f"forge-{wait.project}",
                kind="wait",
                title=f"The forge of {wait.project}",
                reason=wait.reason,
                hint=wait.hint,
                project=wait.project,
            )


def of_card(card: Card) -> Need:
    """Its choices are no actions: nobody should allow a command that they have not read whole."""
    return Need(
        key=f"card-{card.id}",
        kind="form",
        title=card.title,
        reason=f"{card.agent} waits for your answer.",
        hint=f"Answer with `timon inbox {card.id}`.",
        actions=(action("cards.get", id=card.id),),
        project=card.project,
        agent=card.agent,
        mission_id=card.mission_id,
        card_id=card.id,
    )


def of_visit(visit: NodeVisit) -> Need:
    run, node, asks = visit.run_id, visit.node_id, visit.type == "approval"
    answers = (
        action("workflow_nodes.approve", run_id=run, node_id=node),
        action("workflow_nodes.reject", run_id=run, node_id=node),
    )
    return Need(
        key=f"run-{run}-{node}-{visit.started_at:%j%H%M%S%f}",
        kind="approval" if asks else "wait",
        title=f"Workflow {visit.workflow}, run {run}, at {node}",
        reason=visit.note or "",
        hint=visit.hint or "",
        actions=answers if asks else (action("workflows.status", run_id=run),),
        until=visit.due_at if asks else None,
        workflow=visit.workflow,
        run_id=run,
    )


def of_proposal(proposal: WorkflowProposal) -> Need:
    hint = Hint("See {}.", action("workflow_proposals.get", id=proposal.id))
    return Need(
        key=f"proposal-{proposal.id}",
        kind="proposal",
        title=f"Workflow {proposal.workflow}, proposal {proposal.id} by {proposal.author}",
        reason=headline(proposal.rationale),
        hint=hint,
        actions=hint.actions,
        workflow=proposal.workflow,
        proposal_id=proposal.id,
    )


def of_pair(pair: HeldPair) -> Need:
    """It has no action, since the cure is the person's own words."""
    last = pair.last_message
    return Need(
        key=f"pair-{':'.join(pair.agents)}",
        kind="held_pair",
        title=f"{' and '.join(pair.agents)} are held",
        reason=f"{last.sender} wrote: {headline(last.text)}",
        hint=pair.hint,
        agent=last.sender,
    )
