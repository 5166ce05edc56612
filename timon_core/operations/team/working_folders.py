"""Where an agent works when it has no worktree."""

from pathlib import Path

from timon_core.foundation.home import Home
from timon_core.rules.actions import Hint, action
from timon_core.rules.errors import Unavailable
from timon_core.store.team.agents import AgentRow
from timon_core.store.team.projects import ProjectRow


def home_folder(home: Home, agent: AgentRow, project: ProjectRow | None) -> Path:
    if agent.cwd and (project is None or project.id == agent.project_id):
        # It was stored without links, so one that has appeared since may lead anywhere.
        if not (cwd := Path(agent.cwd)).is_dir() or cwd.resolve() != cwd:
            raise Unavailable(
                f"The folder {cwd} of {agent.name} is gone, or has become a link.",
                Hint("Put it back, or run {}.", action("agents.update", name=agent.name, cwd=None)),
            )
    elif project is None or project.cwd is None:
        (cwd := home.scratch(f"agent-{agent.id}")).mkdir(parents=True, exist_ok=True)
    elif not (cwd := Path(project.cwd)).is_dir():
        raise Unavailable(f"The project's folder {cwd} is gone.", "Put it back.")
    return cwd
