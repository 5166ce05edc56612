"""The catalogue of node types. A new type is one subclass of `Kind`, and one entry here."""

from timon_core.operations.automation.nodes.http_requests import Http
from timon_core.operations.automation.nodes.kind import Kind
from timon_core.operations.automation.nodes.people import Approval, Notify
from timon_core.operations.automation.nodes.plugins import Plugged, plugged_types
from timon_core.operations.automation.nodes.routing import Condition, End, Join, Loop, Start, Wait
from timon_core.operations.automation.nodes.work import Agent, Task
from timon_core.rules.automation.workflows.definitions import NodeType, WorkflowDefinition

CATALOGUE: dict[str, Kind] = {
    kind.type.name: kind
    for kind in (
        *(Start(), Agent(), Task(), Condition(), Wait(), Approval()),
        *(Http(), Notify(), Join(), Loop(), End()),
    )
}


def kind_of(name: str) -> Kind:
    return CATALOGUE.get(name) or Plugged(name)


def node_types() -> dict[str, NodeType]:
    """Those that a node may be given now."""
    return {name: kind.type for name, kind in CATALOGUE.items()} | plugged_types()


def types_in(definition: WorkflowDefinition) -> dict[str, NodeType]:
    """A stored definition may hold the type of a plugin that is off, or gone."""
    return {node.type: kind_of(node.type).type for node in definition.nodes}
