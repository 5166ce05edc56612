"""Editing a draft piece by piece."""

from typing import Any

import attrs

from timon_core.foundation.operation import write
from timon_core.foundation.session import Area
from timon_core.operations.automation import workflow_validation
from timon_core.rules.actions import Hint, action
from timon_core.rules.automation.ownership import IdOrName
from timon_core.rules.automation.workflows.definitions import (
    WorkflowDefinition,
    WorkflowEdge,
    WorkflowNode,
)
from timon_core.rules.automation.workflows.drafts import Workflow, renamed_route
from timon_core.rules.errors import Conflict, NotFound
from timon_core.rules.values import Id, Slug
from timon_core.store.automation.workflows import WorkflowRow


class WorkflowDrafts(Area):
    """A draft may have gaps between two edits. Its `problems` list them."""

    @write("kanban:change", people_only=True)
    def node_add(
        self,
        id: IdOrName,
        node_id: Slug,
        *,
        type: Slug,
        settings: dict[str, Any] | None = None,
        after: Slug | None = None,
        port: Slug = "done",
    ) -> Workflow:
        """Add a node to a workflow's draft.

        Args:
            id: The workflow's id or slug.
            node_id: A name for the node.
            type: One of `timon workflow node-types`.
            settings: Those of its type, such as {"seconds": 60}.
            after: A node that leads to the new one.
            port: The port by which it does.
        """
        row = workflow_validation.own(self._tx, id)
        _check_free(row, node_id)
        node = WorkflowNode(id=node_id, type=type, settings=settings or {})
        draft = row.draft.with_node(node)
        if after is not None:
            draft = draft.with_edge(WorkflowEdge(source=after, port=port, target=node_id))
        return self._store(row, draft)

    @write("kanban:change", people_only=True)
    def node_update(
        self, id: IdOrName, node_id: Slug, *, settings: dict[str, Any], revision: Id | None = None
    ) -> Workflow:
        """Change the settings of a node in a workflow's draft.

        Args:
            id: The workflow's id or slug.
            node_id: The node.
            settings: Those to change. A null puts one back to its default.
            revision: Refuse if the draft is no longer at this revision.
        """
        row = workflow_validation.own(self._tx, id, revision)
        before = row.draft.node(node_id)
        node = workflow_validation.read_node(
            attrs.evolve(before, settings=before.settings | settings)
        )
        draft = row.draft.with_node(node)
        if route := renamed_route(before, node):
            draft = draft.with_port_renamed(node_id, *route)
        return self._store(row, draft)

    @write("kanban:change", people_only=True)
    def node_rename(self, id: IdOrName, node_id: Slug, *, to: Slug) -> Workflow:
        """Rename a node in a workflow's draft. Its edges, and all that reads it, follow.

        Args:
            id: The workflow's id or slug.
            node_id: The node.
            to: Its new name.
        """
        row = workflow_validation.own(self._tx, id)
        if to != row.draft.node(node_id).id:
            _check_free(row, to)
        draft = row.draft.with_node_renamed(node_id, to)
        nodes = tuple(workflow_validation.reread(node, node_id, to) for node in draft.nodes)
        return self._store(row, attrs.evolve(draft, nodes=nodes))

    @write("kanban:change", people_only=True)
    def node_remove(self, id: IdOrName, node_id: Slug) -> Workflow:
        """Take a node and its edges out of a workflow's draft.

        Args:
            id: The workflow's id or slug.
            node_id: The node.
        """
        row = workflow_validation.own(self._tx, id)
        return self._store(row, row.draft.without_node(node_id))

    @write("kanban:change", people_only=True)
    def edge_add(
        self, id: IdOrName, source: Slug, target: Slug, *, port: Slug = "done"
    ) -> Workflow:
        """Lead a port of one node to another, in a workflow's draft.

        Args:
            id: The workflow's id or slug.
            source: The node that it leaves.
            target: The node that it leads to.
            port: The port that it leaves by. Several edges from one port run side by side.
        """
        row = workflow_validation.own(self._tx, id)
        edge = WorkflowEdge(source=source, port=port, target=target)
        return self._store(row, row.draft.with_edge(edge))

    @write("kanban:change", people_only=True)
    def edge_remove(
        self, id: IdOrName, source: Slug, target: Slug, *, port: Slug = "done"
    ) -> Workflow:
        """Take an edge out of a workflow's draft.

        Args:
            id: The workflow's id or slug.
            source: The node that it leaves.
            target: The node that it leads to.
            port: The port that it leaves by.
        """
        row = workflow_validation.own(self._tx, id)
        gone = WorkflowEdge(source=source, port=port, target=target)
        if gone not in row.draft.edges:
            raise NotFound(
                f"There is no edge {gone}.", Hint("See {}.", action("workflows.get", id=row.slug))
            )
        edges = tuple(edge for edge in row.draft.edges if edge != gone)
        return self._store(row, attrs.evolve(row.draft, edges=edges))

    def _store(self, row: WorkflowRow, draft: WorkflowDefinition) -> Workflow:
        return workflow_validation.redraft(self._tx, row, workflow_validation.read_pieces(draft))


def _check_free(row: WorkflowRow, node_id: str) -> None:
    if any(node.id == node_id for node in row.draft.nodes):
        raise Conflict(f"{row.slug} has a node {node_id} already.", "Choose another name.")
