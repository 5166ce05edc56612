"""The catalogue of node types. A new type is one subclass of `Kind`, and one entry here."""

from timon_core.operations.automation.nodes.calls import Http
from timon_core.operations.automation.nodes.kind import Kind
from timon_core.operations.automation.nodes.people import Approval, Notify
from timon_core.operations.automation.nodes.routing import Condition, End, Join, Loop, Start, Wait
from timon_core.operations.automation.nodes.work import Agent, Task
from timon_core.rules.workflows.definitions import NodeType

CATALOGUE: dict[str, Kind] = {
    kind.type.name: kind
    for kind in (
        *(Start(), Agent(), Task(), Condition(), Wait(), Approval()),
        *(Http(), Notify(), Join(), Loop(), End()),
    )
}


def node_types() -> dict[str, NodeType]:
    return {name: kind.type for name, kind in CATALOGUE.items()}
