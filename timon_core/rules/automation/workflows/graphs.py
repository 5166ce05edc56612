"""Ways through a graph."""

from collections.abc import Collection, Iterable, Sequence

from timon_core.rules.automation.workflows.definitions import WorkflowDefinition, WorkflowEdge


def reached(edges: Iterable[WorkflowEdge], sources: Collection[str]) -> set[str]:
    """The nodes that lie one edge or more from any of `sources`."""
    edges, found, last = list(edges), set[str](), set(sources)
    while last := {edge.target for edge in edges if edge.source in last} - found:
        found |= last
    return found


def uncounted(definition: WorkflowDefinition) -> list[WorkflowEdge]:
    """The edges that no loop counts. In a sound graph they make no circle."""
    counted = {(node.id, "again") for node in definition.nodes if node.type == "loop"}
    return [edge for edge in definition.edges if (edge.source, edge.port) not in counted]


def join_route(
    definition: WorkflowDefinition, join: str, arrived: Collection[str], live: Collection[str]
) -> str | None:
    """The port that a join takes, or None while a branch may still come.

    `arrived` are the nodes that it was entered from, and `live` those that the run is at.
    """
    missing = {edge.source for edge in definition.edges if edge.target == join} - {*arrived}
    if not missing:
        return "done"
    others = {*live} - {join}
    joins = {id for id in others if definition.node(id).type == "join"}
    # By way of a loop, two joins would each wait for the other.
    ahead = _short_of(join, definition.edges, others - joins)
    ahead |= _short_of(join, uncounted(definition), joins)
    return None if missing & (others | ahead) else "partial"


def _short_of(join: str, edges: Sequence[WorkflowEdge], sources: Collection[str]) -> set[str]:
    return reached((edge for edge in edges if edge.target != join), sources)
