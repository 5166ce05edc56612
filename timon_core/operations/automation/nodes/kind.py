"""What a type of node does, and what it knows while it does so."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from attrs import frozen

from timon_core.foundation.session import Session
from timon_core.foundation.transaction import Transaction
from timon_core.rules.automation import templates
from timon_core.rules.automation.workflows.definitions import NodeType, WorkflowDefinition
from timon_core.store.automation.workflows import VersionRow, VisitRow, WorkflowRow, WorkflowRunRow
from timon_core.store.team.projects import slugs

Settings = dict[str, Any]


class Walk:
    """One run, within one transaction."""

    def __init__(self, session: Session, tx: Transaction, run: WorkflowRunRow) -> None:
        self.session, self.tx, self.run = session, tx, run

    @cached_property
    def slug(self) -> str:
        return WorkflowRow.by_id(self.run.workflow_id).slug

    @cached_property
    def definition(self) -> WorkflowDefinition:
        own = VersionRow.workflow_id == self.run.workflow_id, VersionRow.number == self.run.version
        definition: WorkflowDefinition = VersionRow.where(*own)[0].definition
        return definition

    @property
    def project(self) -> str | None:
        return slugs([self.run.project_id]).get(self.run.project_id)

    @property
    def acting(self) -> Session:
        """As whoever started the run, with the rights that they have by now."""
        return self.session.acting_as(
            self.run.delegation(f"workflow {self.slug} (run {self.run.id})")
        )

    def visits(self, *conditions: Any) -> list[VisitRow]:
        return VisitRow.where(VisitRow.run_id == self.run.id, *conditions)

    def live(self) -> list[VisitRow]:
        return self.visits(VisitRow.ended_at.is_null())

    def values(self) -> dict[str, Any]:
        """What places and conditions read. A node stands for the visit that left it last."""
        left = self.visits(VisitRow.ended_at.is_null(False))
        left.sort(key=lambda row: row.ended_at or row.started_at)
        return {
            "input": self.run.input,
            "nodes": {row.node_id: {"output": row.output, "route": row.route} for row in left},
            "run": {"id": self.run.id, "workflow": self.slug},
        }

    def fill(self, text: str) -> str:
        """A node that the run has not come to gives nothing."""
        return templates.render(text, self.values(), lenient=True)

    def brief(self, text: str) -> str:
        """For an agent to read."""
        if not self.run.untrusted:
            return self.fill(text)
        marked = templates.render(text, self.values(), write=templates.untrusted, lenient=True)
        return f"{templates.UNTRUSTED_NOTICE}\n\n{marked}"

    def announce(self, kind: str, news: str, **data: Any) -> None:
        self.tx.record(
            kind,
            f"Workflow {self.slug}, run {self.run.id}, {news}",
            project_id=self.run.project_id,
            private_to=self.run.account_id,
            workflow=self.slug,
            run_id=self.run.id,
            **data,
        )


@frozen
class Leave:
    """Go on by a port."""

    port: str = "done"
    output: Any = None
    note: str | None = None


@frozen
class Finish:
    """End the whole run."""

    state: str
    reason: str | None


@frozen
class Again:
    """Stay, and do this in a write."""

    act: Callable[[], object]


@frozen
class Outside:
    """Do this with no transaction open. It is asked for again if the engine dies meanwhile."""

    act: Callable[[], Leave]


Move = Leave | Finish | Again | Outside | None


class Kind:
    """Each method that may refuse raises a `TimonError`, and need not name the node."""

    type: NodeType

    def check(self, settings: Settings) -> None:
        """Refuse settings that are of the right shape and make no sense."""

    def reads(self, settings: Settings) -> list[str]:
        """The paths that it reads, beside those in its places."""
        return []

    def reread(self, settings: Settings, old: str, new: str) -> dict[str, Any]:
        """The settings behind `reads`, once the node `old` is called `new`."""
        return {}

    def admit(self, tx: Transaction, settings: Settings, project: str | None) -> None:
        """Refuse what the caller, who publishes or starts it, may not use."""

    def enter(self, walk: Walk, visit: VisitRow, settings: Settings) -> Move:
        """Runs once, in the transaction that makes the visit active. None stays."""
        return Leave()

    def look(self, walk: Walk, visit: VisitRow, settings: Settings) -> Move:
        """Asked once the visit's `due_at` has come, or its task or mission has come to rest.

        It writes nothing, since it is first asked in a read.
        """
        return None

    def needs(self, visit: VisitRow) -> tuple[str, str] | None:
        """What an active visit wants of a person, and how they give it."""
        return None

    def abandon(self, walk: Walk, visit: VisitRow, reason: str) -> None:
        """The run has ended without this visit."""
