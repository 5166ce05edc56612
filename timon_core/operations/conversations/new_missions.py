"""Opening a conversation, with no more rights than its caller may hand out."""

from collections.abc import Sequence
from typing import Any

from timon_core.foundation.transaction import Transaction
from timon_core.operations.missions import transcripts
from timon_core.operations.team import mode_limits
from timon_core.operations.team.agent_limits import chosen_backend, give_rights
from timon_core.rules.access.escalation import Rights, lowest
from timon_core.rules.access.permissions import Delegation
from timon_core.rules.actions import Hint, action
from timon_core.rules.board import attachments
from timon_core.rules.board.attachments import NewFile
from timon_core.rules.board.model_choice import Level, choose
from timon_core.rules.conversations import conversation_limits
from timon_core.rules.errors import Conflict, InvalidInput
from timon_core.store.conversations.uploads import UploadRow
from timon_core.store.missions.missions import MissionRow, calling_mission, live_missions
from timon_core.store.missions.transcripts import is_unanswered, queued
from timon_core.store.team.agents import AgentRow
from timon_core.store.team.backends import all_backends
from timon_core.store.team.projects import ProjectRow


def open_conversation(
    tx: Transaction,
    agent: AgentRow,
    *,
    title: str,
    project_id: int | None = None,
    backend: str | None = None,
    model: str | None = None,
    fallback_backend: str | None = None,
    fallback_model: str | None = None,
    permission_mode: str | None = None,
    extra_allowed_tools: Sequence[str] = (),
    extra_skills: Sequence[str] = (),
    extra_mcp_servers: Sequence[str] = (),
) -> MissionRow:
    """It is at rest until it is told something."""
    _check_not_deleted(agent)
    caller = tx.caller
    project_id = project_id or agent.project_id or (None if agent.cwd else caller.project_id)
    project = ProjectRow.first(ProjectRow.id == project_id)
    parent = calling_mission(caller)
    backend = chosen_backend(tx, backend, model, held=agent.backend)
    fallback_backend = chosen_backend(tx, fallback_backend, fallback_model, fallback=True)
    asked = Rights(
        mode=permission_mode,
        tools=extra_allowed_tools,
        skills=dict.fromkeys(extra_skills, ()),
        mcp_servers=extra_mcp_servers,
    )
    ceiling = give_rights(tx, asked, target=agent)
    mode = lowest(permission_mode or agent.permission_mode, agent.ceiling, ceiling)
    new = [grant for grant in extra_allowed_tools if grant not in agent.allowed_tools]
    own = (
        Level("the mission", backend, model),
        Level("the mission", fallback_backend, fallback_model),
    )
    choices = _choices(tx, agent, project, *own)
    mission = MissionRow.create(
        title=title,
        project_id=project_id,
        agent_id=agent.id,
        account_id=caller.account_id,
        backend=choices[0][0],
        model=choices[0][1],
        choices=choices,
        permission_mode=mode,
        grants=[*(project.allow if project else ()), *agent.allowed_tools, *new],
        extra_skills=extra_skills,
        extra_mcp_servers=extra_mcp_servers,
        driven=caller.kind == "person",
        outcome="completed",
        started_at=tx.now,
        ended_at=tx.now,
        **_lineage(parent, caller.delegation),
    )
    transcripts.announce(tx, mission, "mission.spawned", "is opened")
    return mission


def address(tx: Transaction, mission: MissionRow, text: str, files: Sequence[NewFile] = ()) -> None:
    """The caller's own words, which wake even a mission that was stopped."""
    _check_not_deleted(mission.agent())
    # The caller may have been lowered since it started this.
    mode_limits.lower_mission(tx, mission)
    caller = tx.caller
    speaker: Any = {"person": "person", "mission": "peer"}.get(caller.kind, "timon")
    data = {"files": _upload(mission, files)} if files else {}
    transcripts.tell(
        tx, mission, text, speaker=speaker, author=caller.name, even_if_stopped=True, **data
    )


def wake(tx: Transaction, mission: MissionRow) -> None:
    """Have a conversation at rest take what it has left unanswered."""
    _check_not_deleted(mission.agent())
    if mission.ended_at is None:
        return
    # A turn that a person stopped is not wanted again, if they have said something else since.
    if not (mission.outcome == "stopped" and queued(mission.id)) and is_unanswered(mission):
        transcripts.give_back(mission)
    if not queued(mission.id):
        raise Conflict(f"Mission {mission.id} has answered all it was told.", "Write to it.")
    mode_limits.lower_mission(tx, mission)
    mission.change(outcome=None, error=None, ended_at=None, unattended=0)
    transcripts.announce(tx, mission, "mission.told", "is asked to try again")


def _upload(mission: MissionRow, files: Sequence[NewFile]) -> list[dict[str, object]]:
    if mission.task_id:
        raise Conflict(
            f"Mission {mission.id} works on task #{mission.task_id}, and takes files from that.",
            f"Run `timon task attach {mission.task_id} FILE`.",
        )
    attachments.check_together(files)
    listed = []
    for file in files:
        facts = {"name": file.name, "media_type": attachments.media_type(file.name, file.content)}
        row = UploadRow.create(mission_id=mission.id, content=file.content, **facts)
        listed.append({"id": row.id, "size": len(file.content), **facts})
    return listed


def _check_not_deleted(agent: AgentRow) -> None:
    if agent.deleted:
        raise Conflict(
            f"{agent.name} can no longer answer.", Hint("Ask one of {}.", action("agents.list"))
        )


def _choices(
    tx: Transaction, agent: AgentRow, project: ProjectRow | None, first: Level, second: Level
) -> list[tuple[str, str | None]]:
    primary = [
        first,
        Level(f"the agent {agent.name}", agent.backend, agent.model),
        Level("the setting default_backend", tx.settings.default_backend, None),
    ]
    fallback = [second]
    if project is not None:
        source = f"the project {project.slug}"
        fallback += [Level(source, project.fallback_backend, project.fallback_model)]
    backends = all_backends(tx.now)
    picks = [pick for levels in (primary, fallback) if (pick := choose(levels, backends))]
    if picks[0].clash:
        raise InvalidInput(picks[0].clash, "Give the backend that offers it too, or another model.")
    return [(pick.backend, pick.model) for pick in picks if not pick.clash]


def _lineage(parent: MissionRow | None, delegation: Delegation | None) -> dict[str, object]:
    if parent is None:
        return {"depth": delegation.depth, "causes": delegation.causes} if delegation else {}
    at_once = sum(each.parent_id is not None for each in live_missions())
    conversation_limits.check_spawn(depth=parent.depth + 1, spawned=parent.spawned, at_once=at_once)
    parent.change(spawned=parent.spawned + 1)
    return {"parent_id": parent.id, "depth": parent.depth + 1, "causes": parent.causes}
