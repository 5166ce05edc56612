"""Changes that an agent proposes to a workflow, and that only a person applies."""

from typing import Any, cast

from timon_core.foundation.operation import read, write
from timon_core.foundation.rows import page_of
from timon_core.foundation.session import Area
from timon_core.operations.automation import workflow_validation
from timon_core.rules.actions import Hint, action
from timon_core.rules.automation import templates
from timon_core.rules.automation.ownership import IdOrName
from timon_core.rules.automation.workflows import drafts
from timon_core.rules.automation.workflows.definitions import Wording, WorkflowDefinition
from timon_core.rules.automation.workflows.drafts import (
    MOST_PROPOSALS,
    ProposalState,
    WorkflowProposal,
)
from timon_core.rules.errors import Conflict, Forbidden, NotFound
from timon_core.rules.values import Cursor, Id, Limit, Page
from timon_core.store.automation.workflows import ProposalRow, WorkflowRow
from timon_core.store.team.projects import within


class WorkflowProposals(Area):
    """A proposal changes nothing until the workflow's owner accepts it."""

    @write("kanban:change")
    def create(
        self,
        id: IdOrName,
        *,
        definition: WorkflowDefinition,
        rationale: Wording,
        revision: Id | None = None,
    ) -> WorkflowProposal:
        """Propose a new definition for a workflow. It waits for a person to accept or reject it.

        Args:
            id: The workflow's id or slug.
            definition: All of it, in the shape of the draft that workflow_get gives. Take types,
                settings and ports from workflow_node_types.
            rationale: What it changes, and why.
            revision: That of the draft that you read. It is refused if the draft has moved since.
        """
        tx = self._tx
        row = workflow_validation.visible(tx, id)
        if not tx.caller.is_mission:
            raise Forbidden(
                "Only an agent in a mission proposes a change.",
                "Edit the draft yourself: `timon workflow import FILE --replace`.",
            )
        drafts.check_revision(row.slug, row.revision, revision)
        if not drafts.difference(
            row.draft, definition := workflow_validation.read_whole(definition)
        ):
            raise Conflict(f"That is the draft of {row.slug} already.", "Propose only a change.")
        if row.pending() >= MOST_PROPOSALS:
            raise Conflict(
                f"{MOST_PROPOSALS} proposals for {row.slug} wait for a person already.",
                "Put yours in your answer.",
            )
        proposal = ProposalRow.create(
            workflow_id=row.id,
            author=tx.caller.name,
            rationale=rationale,
            base=row.draft,
            definition=definition,
            created_at=tx.now,
        )
        news = (
            f'has a proposal: "{templates.one_line(rationale)}". '
            f"See `timon workflow proposal get {proposal.id}`."
        )
        workflow_validation.announce(tx, row, "proposed", news, proposal_id=proposal.id)
        return _record(proposal)

    @read("kanban:read")
    def list(
        self,
        id: IdOrName | None = None,
        *,
        state: ProposalState | None = None,
        limit: Limit = 20,
        cursor: Cursor | None = None,
    ) -> Page[WorkflowProposal]:
        """List proposals, newest first.

        Args:
            id: Only those for the workflow with this id or slug.
            state: Only those in this state.
            limit: The most to return.
            cursor: The `next_cursor` of the page before.
        """
        wanted = [self._visible()]
        wanted += (
            [ProposalRow.workflow_id == workflow_validation.visible(self._tx, id).id] if id else []
        )
        wanted += [ProposalRow.state == state] if state else []
        return page_of(
            ProposalRow,
            *wanted,
            limit=limit,
            cursor=cursor,
            records=lambda rows: map(_record, rows),
            backwards=True,
        )

    @read("kanban:read")
    def get(self, id: Id) -> WorkflowProposal:
        """Show a proposal, and how it differs from the draft.

        Args:
            id: The proposal's id.
        """
        return _record(self._numbered(id))

    @write("kanban:change", people_only=True)
    def accept(self, id: Id, *, revision: Id | None = None) -> WorkflowProposal:
        """Make a proposal the draft. It still has to be published.

        Args:
            id: The proposal's id.
            revision: That of the draft that it replaces. Needed if the draft has changed since.
        """
        tx, proposal = self._tx, self._numbered(id)
        drafts.check_pending(id, proposal.state, proposal.decided_by)
        row = workflow_validation.own(tx, proposal.workflow_id, revision)
        if revision is None and _record(proposal).stale:
            raise Conflict(
                f"The draft of {row.slug} has changed since proposal {id}, which would undo that.",
                Hint(
                    "See {}. To take it all the same, run {}.",
                    action("workflow_proposals.get", id=id),
                    action("workflow_proposals.accept", id=id, revision=row.revision),
                ),
            )
        self._decide(row, proposal, "accepted", None)
        workflow_validation.redraft(tx, row, workflow_validation.read_whole(proposal.definition))
        return _record(proposal)

    @write("kanban:change", people_only=True)
    def reject(self, id: Id, *, reason: Wording | None = None) -> WorkflowProposal:
        """Turn a proposal down. The draft stays as it is.

        Args:
            id: The proposal's id.
            reason: Why, for the agent that looks it up.
        """
        proposal = self._numbered(id)
        drafts.check_pending(id, proposal.state, proposal.decided_by)
        self._decide(
            workflow_validation.own(self._tx, proposal.workflow_id), proposal, "rejected", reason
        )
        return _record(proposal)

    def _decide(
        self, row: WorkflowRow, proposal: ProposalRow, state: str, reason: str | None
    ) -> None:
        base = row.draft if state == "accepted" else proposal.base
        proposal.change(state=state, decided_by=self._tx.caller.name, reason=reason, base=base)
        news = f"has its proposal {proposal.id} {state}"
        workflow_validation.announce(self._tx, row, state, news, proposal_id=proposal.id)

    def _numbered(self, id: int) -> ProposalRow:
        if row := ProposalRow.first(ProposalRow.id == id, self._visible()):
            return row
        raise NotFound(
            f"There is no proposal {id}.", Hint("See {}.", action("workflow_proposals.list"))
        )

    def _visible(self) -> Any:
        seen = within(self._tx.caller, WorkflowRow.project_id)
        return ProposalRow.workflow_id.in_(WorkflowRow.select(WorkflowRow.id).where(True, *seen))


def _record(row: ProposalRow) -> WorkflowProposal:
    workflow = WorkflowRow.by_id(row.workflow_id)
    before = workflow.draft if row.state == "pending" else row.base
    return WorkflowProposal(
        id=row.id,
        workflow=workflow.slug,
        state=cast(Any, row.state),
        author=row.author,
        rationale=row.rationale,
        definition=row.definition,
        changes=drafts.difference(before, row.definition),
        stale=bool(drafts.difference(row.base, before)),
        created_at=row.created_at,
        decided_by=row.decided_by,
        reason=row.reason,
    )
