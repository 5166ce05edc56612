"""A project's agents and pinned roles, read once for any number of routings."""

from timon_core.rules.board.agent_choice import Route, route
from timon_core.store.team.agents import AgentRow, agent_records
from timon_core.store.team.projects import ProjectRow
from timon_core.store.team.role_choices import PinRow


class Team:
    def __init__(self, project: ProjectRow) -> None:
        self.project = project
        self.agents = agent_records(AgentRow.having(project_id=project.id))
        self.pins = {pin.type: pin for pin in PinRow.having(project_id=project.id)}
        self._by_id = {agent.id: agent for agent in self.agents}

    def route(
        self, type: str, assigned_id: int | None = None, creator_id: int | None = None
    ) -> Route:
        pinned_id = self.pins[type].agent_id if type in self.pins else None
        for id in {assigned_id, pinned_id} - {None, *self._by_id}:
            outsider = AgentRow.by_id(id).record()
            self._by_id[outsider.id] = outsider
        return route(
            type,
            self.project.slug,
            self.agents,
            assigned=self._by_id.get(assigned_id or 0),
            pinned=self._by_id.get(pinned_id or 0),
            creator_id=creator_id,
        )
