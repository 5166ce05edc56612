"""Nodes that only decide where and when a run goes on."""

from datetime import timedelta
from typing import Any

from timon_core.operations.automation.nodes.kind import Finish, Kind, Leave, Move, Settings, Walk
from timon_core.rules.automation import conditions
from timon_core.rules.automation.templates import rerooted
from timon_core.rules.automation.workflows.definitions import NodePort, NodeSetting, NodeType
from timon_core.rules.automation.workflows.validation import ROOTS
from timon_core.rules.errors import InvalidInput, show, some
from timon_core.store.automation.workflows import VisitRow

YEAR = 366 * 24 * 3600  # Seconds.


class Start(Kind):
    type = NodeType(
        name="start",
        description="Where every run begins. A workflow has one.",
        ports=(NodePort("done", "At once."),),
    )


class End(Kind):
    type = NodeType(
        name="end",
        description="Ends the whole run, and stops its other branches.",
        settings=(
            NodeSetting(
                "outcome", "choice", "How it ends.", default="done", choices=("done", "failed")
            ),
            NodeSetting("reason", "line", "Why, for whoever reads the run.", places=True),
        ),
    )

    def enter(self, walk: Walk, visit: VisitRow, settings: Settings) -> Move:
        reason = walk.fill(settings["reason"] or "").strip()
        return Finish(settings["outcome"], reason or f"It came to {visit.node_id}.")


class Condition(Kind):
    type = NodeType(
        name="condition",
        description="Takes one of two ways, by the input or by what an earlier node gave.",
        settings=(
            NodeSetting(
                "when",
                "lines",
                "Tests such as input.env=prod or nodes.ask.output~urgent, with =, !=, ~ (holds), "
                "!~, > or <, joined by `and` or `or`. A path alone asks whether it has a value.",
                required=True,
            ),
        ),
        ports=(NodePort("then", "Every test holds."), NodePort("else", "One does not.")),
    )

    def check(self, settings: Settings) -> None:
        for test in settings["when"]:
            conditions.check(test)
            if any(path.partition(".")[0] not in ROOTS for path in conditions.paths_in([test])):
                raise InvalidInput(
                    f"The test {show(test)} starts with none of {some(ROOTS)}.",
                    f"Write input.{test.strip()}",
                )

    def reads(self, settings: Settings) -> list[str]:
        return conditions.paths_in(settings["when"])

    def reread(self, settings: Settings, old: str, new: str) -> dict[str, Any]:
        def moved(path: str) -> str:
            return rerooted(path, f"nodes.{old}", f"nodes.{new}")

        return {"when": [conditions.with_paths(test, moved) for test in settings["when"]]}

    def enter(self, walk: Walk, visit: VisitRow, settings: Settings) -> Move:
        unmet = conditions.first_unmet(settings["when"], walk.values())
        return Leave("else", note=f"{unmet} does not hold.") if unmet else Leave("then")


class Wait(Kind):
    type = NodeType(
        name="wait",
        description="Lets time pass. It goes on counting while no engine runs.",
        settings=(NodeSetting("seconds", "number", "How long.", required=True, most=YEAR),),
        ports=(NodePort("done", "The time is up."),),
    )

    def enter(self, walk: Walk, visit: VisitRow, settings: Settings) -> Move:
        visit.change(due_at=walk.tx.now + timedelta(seconds=settings["seconds"]))
        return None

    def look(self, walk: Walk, visit: VisitRow, settings: Settings) -> Move:
        return Leave()


class Loop(Kind):
    type = NodeType(
        name="loop",
        description="Counts the rounds of a circle. Its output is the number of the round.",
        settings=(NodeSetting("times", "number", "The most rounds.", required=True, most=100),),
        ports=(
            NodePort("again", "A round is left. Lead the end of the round back to this node."),
            NodePort("done", "The rounds are used up. The count starts afresh."),
        ),
    )

    def enter(self, walk: Walk, visit: VisitRow, settings: Settings) -> Move:
        earlier = walk.visits(VisitRow.node_id == visit.node_id, VisitRow.id < visit.id)
        rounds = earlier[-1].output if earlier and earlier[-1].route == "again" else 0
        return Leave("again", rounds + 1) if rounds < settings["times"] else Leave("done", rounds)


class Join(Kind):
    """`workflow_steps` gathers the arrivals, and lets it go."""

    type = NodeType(
        name="join",
        description="Waits for branches that run side by side, and goes on once.",
        ports=(
            NodePort("done", "Every node that leads here has come."),
            NodePort("partial", "Some have come, and the rest no longer can.", failure=True),
        ),
    )

    def enter(self, walk: Walk, visit: VisitRow, settings: Settings) -> Move:
        return None
