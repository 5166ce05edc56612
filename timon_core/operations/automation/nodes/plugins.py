"""The types of node that plugins bring."""

from functools import partial
from typing import Any

from timon_core.foundation.plugins import installed, is_enabled, require_enabled
from timon_core.foundation.transaction import Transaction
from timon_core.operations.automation.nodes.kind import Kind, Leave, Move, Outside, Settings, Walk
from timon_core.rules.actions import Hint, action
from timon_core.rules.automation.workflows.definitions import NodeType
from timon_core.rules.automation.workflows.http_requests import MOST_ATTEMPTS
from timon_core.rules.automation.workflows.runs import check_output
from timon_core.rules.errors import InvalidInput, Unavailable, show, some
from timon_core.store.automation.workflows import VisitRow


class Plugged(Kind):
    """Runs a plugin's node in a worker. It also stands for one whose plugin is gone."""

    def __init__(self, name: str) -> None:
        self._plugin, self._node = _nodes().get(name, ("", None))
        self.type = self._node.type if self._node else NodeType(name=name, description="")

    def admit(self, tx: Transaction, settings: Settings, project: str | None) -> None:
        if self._node is None:
            raise Unavailable(
                f"The type {self.type.name} came with a plugin that is not loaded.",
                Hint(
                    "See {}. After installing a plugin, restart the engine.", action("plugins.list")
                ),
            )
        require_enabled(self._plugin, f"The type {self.type.name}")

    def enter(self, walk: Walk, visit: VisitRow, settings: Settings) -> Move:
        visit.change(due_at=walk.tx.now)
        return None

    def look(self, walk: Walk, visit: VisitRow, settings: Settings) -> Move:
        self.admit(walk.tx, settings, walk.project)
        if visit.attempts >= MOST_ATTEMPTS:
            return Leave("failed", note=f"The engine stopped in it {visit.attempts} times.")
        texts = (each.name for each in self.type.settings if each.places and settings[each.name])
        filled = settings | {name: walk.fill(settings[name]) for name in texts}
        return Outside(partial(self._run, self._node(walk.acting), filled))

    def _run(self, node: Any, settings: Settings) -> Leave:
        leave: Leave = node.run(settings)
        ports = [port.name for port in self.type.ports]
        if leave.port not in (*ports, "failed"):
            raise InvalidInput(
                f"The type {self.type.name} has no port {show(leave.port)}.",
                f"Its plugin must leave by one of {some(ports)}.",
            )
        check_output("output", leave.output)
        return leave


def plugged_types() -> dict[str, NodeType]:
    return {name: node.type for name, (plugin, node) in _nodes().items() if is_enabled(plugin)}


def _nodes() -> dict[str, tuple[str, Any]]:
    return {
        node.type.name: (plugin, node)
        for plugin, found in installed().items()
        for node in found.manifest.nodes
    }
