"""What is wrong with a definition, and at which node.

A fault of one node or edge is never stored. A gap in the whole graph may stand in a draft that is
built piece by piece, and keeps it from being published.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from timon_core.rules.automation import templates
from timon_core.rules.automation.workflows.definitions import (
    NodeType,
    WorkflowDefinition,
    WorkflowNode,
)
from timon_core.rules.automation.workflows.graphs import reached, uncounted
from timon_core.rules.errors import InvalidInput, show, some
from timon_core.rules.lazy import frozen

Types = Mapping[str, NodeType]
ROOTS = ("input", "nodes", "run")


@frozen
class WorkflowProblem:
    """What keeps a draft from being published."""

    node_id: str | None
    message: str
    hint: str


def type_of(node: WorkflowNode, types: Types) -> NodeType:
    if node.type not in types:
        raise InvalidInput(f"There is no type {show(node.type)}.", f"Use one of {some(types, 30)}.")
    return types[node.type]


def check_settings(node: WorkflowNode, type: NodeType) -> None:
    """By their names. Their values are read as arguments are."""
    known = [each.name for each in type.settings]
    for name in node.settings:
        if name not in known:
            raise InvalidInput(
                f"The type {type.name} has no setting {show(name)}.",
                f"It takes {some(known) or 'none'}.",
            )
    for each in type.settings:
        if each.required and each.name not in node.settings:
            raise InvalidInput(f"{each.name} is missing.", f"Give {each.name}: {each.description}")


def check_places(node: WorkflowNode, type: NodeType) -> None:
    for each in type.settings:
        value = node.settings.get(each.name, "")
        if each.places:
            templates.check(value, ROOTS, where=each.name)
        elif paths := [path for root in ROOTS for path in templates.paths_in(str(value), root)]:
            raise InvalidInput(
                f"{each.name} takes no place such as {{{{{paths[0]}}}}}.", "Write the value itself."
            )


def check_wiring(definition: WorkflowDefinition, types: Types) -> None:
    for id in _repeated(node.id for node in definition.nodes):
        raise InvalidInput(f"Two nodes have the id {id}.", "Give each an id of its own.")
    for twice in _repeated(map(str, definition.edges)):
        raise InvalidInput(f"The edge {twice} is there twice.", "Keep one.")
    nodes = {node.id: node for node in definition.nodes}
    for edge in definition.edges:
        for id in {edge.source, edge.target} - nodes.keys():
            raise InvalidInput(
                f"The edge {edge} names the node {id}, and there is none.",
                f"Use one of {some(nodes)}.",
            )
        source = nodes[edge.source]
        if edge.port not in (ports := types[source.type].ports_of(source)):
            raise InvalidInput(
                f"Node {source.id}: The edge {edge} leaves by a port that it does not have.",
                f"Use one of {some(ports)}, or remove the edge." if ports else "Remove the edge.",
            )
        if nodes[edge.target].type == "start":
            raise InvalidInput(
                f"Node {edge.target}: The edge {edge} leads back to the start.",
                "To repeat something, lead to a loop node.",
            )


def paths_read(node: WorkflowNode, type: NodeType, root: str) -> list[str]:
    """The places of a node under one root, such as `input.name`."""
    texts = (node.settings.get(each.name, "") for each in type.settings if each.places)
    return [path for text in texts for path in templates.paths_in(text, root)]


def inputs_of(definition: WorkflowDefinition, types: Types) -> list[str]:
    paths = (p for node in definition.nodes for p in paths_read(node, types[node.type], "input"))
    return sorted({path.partition(".")[2] for path in paths} - {""})


def gaps(
    definition: WorkflowDefinition, types: Types, reads: Mapping[str, Iterable[str]]
) -> Iterator[WorkflowProblem]:
    """`reads` gives, for each node, the paths such as `nodes.review.output` that it relies on."""
    starts = [node.id for node in definition.nodes if node.type == "start"]
    if not starts:
        yield WorkflowProblem(None, "There is no start.", "Add a node of the type start.")
        return
    for id in starts[1:]:
        yield _at(id, f"It is a second start, beside {starts[0]}.", "Keep one.")
    edges, free = definition.edges, uncounted(definition)
    reachable = {*starts, *reached(edges, starts)}
    after = {node.id: reached(edges, [node.id]) for node in definition.nodes}
    for node in definition.nodes:
        id, wired = node.id, {edge.port for edge in edges if edge.source == node.id}
        if id not in reachable:
            yield _at(id, "No way leads to it from the start.", "Add an edge to it, or remove it.")
        if id in after[id] and id in reached(free, [id]):
            cure = "Lead the way back through the port again of a loop node."
            yield _at(id, "It lies on a circle that nothing bounds.", cure)
        if node.type in ("start", "condition", "loop") and not wired:
            ports = " or ".join(types[node.type].ports_of(node))
            yield _at(id, "It leads nowhere.", f"Add an edge from its port {ports}.")
        for path in dict.fromkeys(reads[id]):
            _, other, field, *_ = (*path.split("."), "", "")
            if id not in after.get(other, ()):
                before = some(each for each in after if id in after[each]) or "none"
                message = f"It reads {path}, and no node {show(other)} comes before it."
                yield _at(id, message, f"Those that do: {before}.")
            elif field not in ("output", "route"):
                cure = f"Write nodes.{other}.output or nodes.{other}.route."
                yield _at(id, f"It reads {path}, which no node has.", cure)


def check_whole(problems: Iterable[WorkflowProblem]) -> None:
    if found := list(problems):
        others = [*dict.fromkeys(each.node_id for each in found)][1:]
        also = f" Also at fault: {some(others)}." if others else ""
        raise InvalidInput(found[0].message + also, found[0].hint)


def _at(id: str, message: str, hint: str) -> WorkflowProblem:
    return WorkflowProblem(id, f"Node {id}: {message}", hint)


def _repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]
