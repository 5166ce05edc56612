"""The board's filters. They combine."""

from typing import Any

from timon_core.foundation.rows import contains
from timon_core.rules.access.permissions import Caller
from timon_core.rules.board.tasks import OPEN, StatusInput, canonical
from timon_core.rules.values import searched_id, searched_words
from timon_core.store.board.tasks import TaskRow
from timon_core.store.team.agents import AgentRow, agent_named
from timon_core.store.team.projects import within


def matching(
    caller: Caller,
    *,
    project: str | None,
    agent: str | None,
    search: str | None,
    series: str | None,
    fold: bool,
) -> list[Any]:
    wanted = within(caller, TaskRow.project_id, project)
    if agent is not None:
        wanted += [_belongs_to([agent_named(agent).id])]
    if series is not None:
        wanted += [TaskRow.series == series]
    for text in searched_words(search):
        agents = AgentRow.select(AgentRow.id).where(contains(AgentRow.name, text))
        in_text = contains(TaskRow.title, text) | contains(TaskRow.description, text)
        wanted += [(TaskRow.id == searched_id(text)) | _belongs_to(agents) | in_text]
    if fold and agent is None:  # A reviewer's tasks are all steps.
        wanted += [TaskRow.chain_id.is_null(), TaskRow.attempt_of.is_null()]
    return wanted


def in_column(status: StatusInput) -> Any:
    """Done also holds a status that this release does not know."""
    return TaskRow.status.not_in(OPEN) if status == "DONE" else TaskRow.status == canonical(status)


def _belongs_to(agents: Any) -> Any:
    return TaskRow.agent_id.in_(agents) | TaskRow.run_by_id.in_(agents)
