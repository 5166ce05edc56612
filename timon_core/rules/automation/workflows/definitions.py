"""What a workflow is made of, and what a type of node offers."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from attrs import Factory, evolve

from timon_core.rules.errors import NotFound, show, some
from timon_core.rules.lazy import frozen
from timon_core.rules.values import AtMost, Between, Line, Name, Slug, not_empty

MOST_NODES = 100
MOST_EDGES = 300

Wording = Annotated[str, not_empty(20_000)]
SettingKind = Literal["line", "text", "lines", "name", "names", "number", "flag", "choice"]
_HINTS: dict[SettingKind, Any] = {
    "line": Line,
    "text": Wording,
    "lines": Annotated[Sequence[Line], AtMost(20)],
    "name": Name,
    "names": Annotated[Sequence[Slug], AtMost(10)],
    "flag": bool,
}


@frozen(kw_only=True)
class WorkflowNode:
    """One step. Its type says which settings it takes."""

    id: Slug
    type: Slug
    settings: dict[str, Any] = Factory(dict)


@frozen(kw_only=True)
class WorkflowEdge:
    """A run that leaves `source` by `port` goes on to `target`."""

    source: Slug
    port: Slug = "done"
    target: Slug

    def __str__(self) -> str:
        return f"{self.source} ({self.port}) → {self.target}"


@frozen(kw_only=True)
class WorkflowDefinition:
    """A whole graph."""

    nodes: Annotated[Sequence[WorkflowNode], AtMost(MOST_NODES)]
    edges: Annotated[Sequence[WorkflowEdge], AtMost(MOST_EDGES)] = ()

    def node(self, id: str) -> WorkflowNode:
        for each in self.nodes:
            if each.id == id:
                return each
        raise NotFound(
            f"There is no node {show(id)}.", f"Use one of {some(each.id for each in self.nodes)}."
        )

    def with_node(self, node: WorkflowNode) -> "WorkflowDefinition":
        nodes = {each.id: each for each in (*self.nodes, node)}
        return evolve(self, nodes=tuple(nodes.values()))

    def with_edge(self, edge: WorkflowEdge) -> "WorkflowDefinition":
        return evolve(self, edges=tuple(dict.fromkeys((*self.edges, edge))))

    def with_node_renamed(self, old: str, new: str) -> "WorkflowDefinition":
        def name(id: str) -> str:
            return new if id == old else id

        return WorkflowDefinition(
            nodes=tuple(evolve(each, id=name(each.id)) for each in self.nodes),
            edges=tuple(
                evolve(e, source=name(e.source), target=name(e.target)) for e in self.edges
            ),
        )

    def with_port_renamed(self, id: str, old: str, new: str) -> "WorkflowDefinition":
        edges = (evolve(e, port=new) if (e.source, e.port) == (id, old) else e for e in self.edges)
        return evolve(self, edges=tuple(edges))

    def without_node(self, id: str) -> "WorkflowDefinition":
        gone = self.node(id)
        return WorkflowDefinition(
            nodes=tuple(each for each in self.nodes if each is not gone),
            edges=tuple(each for each in self.edges if id not in (each.source, each.target)),
        )

    def targets(self, source: str, port: str) -> list[str]:
        return [each.target for each in self.edges if (each.source, each.port) == (source, port)]


@frozen
class NodeSetting:
    """One setting of a type of node. With `places`, it may hold such as `{{input.name}}`."""

    name: str
    kind: SettingKind
    description: str
    required: bool = False
    default: Any = None
    places: bool = False
    choices: tuple[str, ...] = ()
    most: int | None = None  # A number goes from 1 to this.

    @property
    def hint(self) -> Any:
        if self.kind == "number":
            return Annotated[int, Between(1, self.most or 1)]
        return Literal[self.choices] if self.kind == "choice" else _HINTS[self.kind]


@frozen
class NodePort:
    """A way out of a node. A run fails when it takes a `failure` port that has no edge."""

    name: str
    description: str
    failure: bool = False


@frozen(kw_only=True)
class NodeType:
    """An entry of the catalogue. A node whose type has the setting `routes` has those ports too."""

    name: str
    description: str
    settings: tuple[NodeSetting, ...] = ()
    ports: tuple[NodePort, ...] = ()

    def ports_of(self, node: WorkflowNode) -> list[str]:
        return [*node.settings.get("routes", ()), *(port.name for port in self.ports)]

    def settings_of(self, node: WorkflowNode) -> dict[str, Any]:
        return {each.name: each.default for each in self.settings} | node.settings

    def fails_by(self, port: str) -> bool:
        return any(each.failure and each.name == port for each in self.ports)


FIRST_DRAFT = WorkflowDefinition(nodes=(WorkflowNode(id="start", type="start"),))
