"""An agent's picture."""

from pathlib import Path

from timon_core.foundation.home import Home
from timon_core.foundation.operation import read, staged
from timon_core.foundation.session import Area
from timon_core.host.named_files import path_within, read_limited
from timon_core.operations.team.agent_fields import announce
from timon_core.operations.team.working_folders import home_folder
from timon_core.rules.access.permissions import Caller
from timon_core.rules.board.attachments import File
from timon_core.rules.errors import Forbidden, InvalidInput, NotFound, show, some
from timon_core.rules.team import identity
from timon_core.rules.team.agents import Agent
from timon_core.rules.team.identity import DataUrl
from timon_core.rules.values import Line, Name
from timon_core.store.board.tasks import TaskRow
from timon_core.store.missions.missions import calling_mission
from timon_core.store.team.agents import AgentRow, AvatarRow, agent_named, of_agent
from timon_core.store.team.projects import ProjectRow


class Avatars(Area):
    """The pictures that stand for agents."""

    @staged("agents:manage", project=of_agent)
    def set(
        self,
        name: Name,
        *,
        file: Line | None = None,
        data_url: DataUrl | None = None,
        clear: bool = False,
    ) -> Agent:
        """Set or remove an agent's picture: a PNG, JPEG, WebP or GIF of at most 2 MB.

        Args:
            name: The agent's name.
            file: The picture's path, inside your working directory.
            data_url: The picture as a base64 data: URL.
            clear: Remove the picture.
        """
        ways = {"file": file, "data_url": data_url, "clear": clear}
        if len(used := [way for way, value in ways.items() if value]) != 1:
            raise InvalidInput(
                f"The picture of {name} is given by {some(used) or 'nothing'}.",
                f"Give exactly one of {some(ways)}.",
            )
        content = identity.decoded(data_url) if data_url else b""
        if file:
            with self._session.reading() as tx:
                folder = _working_folder(self._session.home, tx.caller, agent_named(name))
            content = _picture_in(self._session.home, folder, file)
        with self._session.writing() as tx:
            agent = agent_named(name)
            AvatarRow.delete().where(AvatarRow.agent_id == agent.id).execute()
            if not clear:
                kind = identity.avatar_type(show(file) if file else "The picture", content)
                AvatarRow.create(agent_id=agent.id, media_type=kind, content=content)
            announce(tx, agent, "updated", "has no picture" if clear else "has a new picture")
            return agent.record()

    @read("kanban:read", project=of_agent, people_only=True)
    def read(self, name: Name) -> File:
        """Give an agent's picture.

        Args:
            name: The agent's name.
        """
        agent = agent_named(name)
        if (row := AvatarRow.first(AvatarRow.agent_id == agent.id)) is None:
            raise NotFound(
                f"{agent.name} has no picture.",
                f"Give it one with `timon agent set-avatar {agent.name} IMAGE`.",
            )
        file = f"{agent.name}.{row.media_type.partition('/')[2]}"
        return File(name=file, media_type=row.media_type, content=bytes(row.content))


def _working_folder(home: Home, caller: Caller, pictured: AgentRow) -> Path:
    """A mission's own. A person has none on this machine, so theirs is the pictured agent's."""
    if (mission := calling_mission(caller)) is None:
        return home_folder(home, pictured, ProjectRow.first(ProjectRow.id == pictured.project_id))
    project = mission.project()
    task = TaskRow.first(TaskRow.id == mission.task_id)
    if project and task and task.in_worktree:
        return home.worktree(project.slug, task.head_id) / project.prefix
    return home_folder(home, mission.agent(), project)


def _picture_in(home: Home, folder: Path, file: str) -> bytes:
    if (path := path_within(home, folder, file)) is None:
        raise Forbidden(
            f"{show(file)} is outside the working directory {folder}.",
            "Copy the picture there, or give it as data_url.",
        )
    if (content := read_limited(path, identity.MAX_AVATAR)) is None:
        raise InvalidInput(
            f"There is no readable file {show(file)} in {folder}.", "Check the path."
        )
    return content
