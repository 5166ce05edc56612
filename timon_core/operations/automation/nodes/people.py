"""Nodes that turn to a person."""

from datetime import timedelta

from timon_core.operations.automation.nodes.kind import Kind, Leave, Move, Settings, Walk
from timon_core.operations.automation.nodes.routing import YEAR
from timon_core.rules.actions import Hint, action
from timon_core.rules.automation import templates
from timon_core.rules.automation.workflows.definitions import NodePort, NodeSetting, NodeType
from timon_core.rules.values import clip
from timon_core.store.automation.workflows import VisitRow


class Approval(Kind):
    type = NodeType(
        name="approval",
        description="Waits for a person's yes or no. Its output has `by` and `comment`.",
        settings=(
            NodeSetting("question", "text", "What they decide.", required=True, places=True),
            NodeSetting("seconds", "number", "The longest to wait, if any.", most=YEAR),
        ),
        ports=(
            NodePort("approved", "They said yes."),
            NodePort("rejected", "They said no.", failure=True),
            NodePort("expired", "Nobody answered in time.", failure=True),
        ),
    )

    def enter(self, walk: Walk, visit: VisitRow, settings: Settings) -> Move:
        question, seconds = clip(walk.fill(settings["question"]), 20_000), settings["seconds"]
        visit.change(note=question, due_at=seconds and walk.tx.now + timedelta(seconds=seconds))
        news = f'asks "{templates.one_line(question, 500)}". {_how_to_answer(visit)}'
        walk.announce("workflow.asked", news, node_id=visit.node_id)
        return None

    def look(self, walk: Walk, visit: VisitRow, settings: Settings) -> Move:
        return Leave("expired", note="Nobody answered in time.")

    def needs(self, visit: VisitRow) -> tuple[str, str]:
        return visit.note or "", _how_to_answer(visit)


def _how_to_answer(visit: VisitRow) -> str:
    return Hint(
        "Run {} or {}.",
        action("workflow_nodes.approve", run_id=visit.run_id, node_id=visit.node_id),
        action("workflow_nodes.reject", run_id=visit.run_id, node_id=visit.node_id),
    )


class Notify(Kind):
    type = NodeType(
        name="notify",
        description="Sends a notification to whoever started the run.",
        settings=(NodeSetting("message", "text", "What it says.", required=True, places=True),),
        ports=(NodePort("done", "At once."),),
    )

    def enter(self, walk: Walk, visit: VisitRow, settings: Settings) -> Move:
        message = clip(walk.fill(settings["message"]), 1900)
        walk.announce("notification", f"says: {message}", node_id=visit.node_id)
        return Leave(output=message)
