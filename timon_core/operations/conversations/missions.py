"""Starting, following and steering missions."""

import time
from functools import partial
from typing import Annotated

from timon_core.foundation.operation import read, staged, write
from timon_core.foundation.rows import page_of
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import Transaction
from timon_core.host.folder_removal import remove_folder
from timon_core.operations.board import task_status
from timon_core.operations.conversations import mission_records, mission_stop
from timon_core.operations.conversations.listed_tools import toolset_of_caller
from timon_core.operations.conversations.mission_records import (
    mission_record,
    own_conversation,
    readable,
    steerable,
)
from timon_core.operations.conversations.new_missions import address, open_conversation, wake
from timon_core.operations.missions import conversation_outcomes, transcripts
from timon_core.operations.missions.logs import LogCursor, Source, read_log
from timon_core.operations.missions.runs import see_off
from timon_core.rules.access.permissions import require_project
from timon_core.rules.actions import TEXT, Hint, action, partial_action
from timon_core.rules.board.attachments import File, NewFiles
from timon_core.rules.conversations.conversations import (
    HEARD,
    Awaited,
    Remark,
    ScopeStopped,
    Summary,
    Toolset,
    title_of,
)
from timon_core.rules.delivery.merge_holds import sending_back
from timon_core.rules.errors import Conflict, InvalidInput, NotFound
from timon_core.rules.missions.turns import Log, Mission
from timon_core.rules.team.agents import Names, PermissionMode
from timon_core.rules.team.projects import Grants
from timon_core.rules.values import (
    Between,
    Cursor,
    Id,
    Limit,
    Line,
    Model,
    Name,
    Page,
    Reason,
    Slug,
)
from timon_core.store.board.usage import SpendRow
from timon_core.store.conversations.uploads import UploadRow, copied
from timon_core.store.missions import mission_deletion
from timon_core.store.missions.missions import MissionRow, RunRow, of_mission
from timon_core.store.missions.transcripts import RemarkRow, last_answer, remark_records
from timon_core.store.team.agents import agent_named
from timon_core.store.team.backends import all_backends
from timon_core.store.team.projects import in_project, project_named

_POLL = 0.05  # Seconds.


class Missions(Area):
    """Conversations with agents, and their attempts at tasks."""

    @write("kanban:change", project=in_project)
    def spawn(
        self,
        agent: Name,
        *,
        prompt: Reason,
        title: Line | None = None,
        project: Slug | None = None,
        backend: Name | None = None,
        model: Model | None = None,
        fallback_backend: Name | None = None,
        fallback_model: Model | None = None,
        permission_mode: PermissionMode | None = None,
        extra_allowed_tools: Grants = (),
        extra_skills: Names = (),
        extra_mcp_servers: Names = (),
        files: NewFiles = (),
        idempotency_key: Line | None = None,
    ) -> Mission:
        """Start a conversation with an agent. It works in its project's folder, with no review.

        Args:
            agent: The agent's name.
            prompt: What you ask of it.
            title: A short name for the lists. By default, the start of the prompt.
            project: Where it works. By default, in the agent's own project.
            backend: The backend, in place of the agent's.
            model: The model, in place of the agent's.
            fallback_backend: Where it goes on while its backend is closed, or none.
            fallback_model: The model on that backend.
            permission_mode: The mode, in place of the agent's.
            extra_allowed_tools: Further commands that it may run, as 'Bash(npm test:*)'.
            extra_skills: Skills beside the agent's.
            extra_mcp_servers: MCP servers beside the agent's.
            files: Images or documents for it to read.
            idempotency_key: Sending the same key again gives the first result and starts nothing.
        """
        mission = open_conversation(
            self._tx,
            agent_named(agent),
            title=title.strip() if title else title_of(prompt),
            project_id=project_named(project).id if project else None,
            backend=backend,
            model=model,
            fallback_backend=fallback_backend,
            fallback_model=fallback_model,
            permission_mode=permission_mode,
            extra_allowed_tools=extra_allowed_tools,
            extra_skills=extra_skills,
            extra_mcp_servers=extra_mcp_servers,
        )
        address(self._tx, mission, prompt, files)
        return mission_record(self._tx, mission)

    @write("kanban:change", project=of_mission)
    def send(
        self, id: Id, *, message: Reason, files: NewFiles = (), idempotency_key: Line | None = None
    ) -> Mission:
        """Write to a mission. While a turn runs, the message waits for the next.

        Args:
            id: The mission's id.
            message: What you say.
            files: Images or documents for it to read.
            idempotency_key: Sending the same key again adds nothing.
        """
        mission = steerable(self._tx.caller, id)
        if mission.task_id and mission.ended_at:
            raise Conflict(
                f"Mission {id} was an attempt at task #{mission.task_id}, and has ended.",
                Hint(
                    "To have its work changed, run {}. To only talk, in the project's folder: {}.",
                    sending_back(mission.task_id),
                    partial_action("missions.fork", id=id, prompt=TEXT),
                ),
            )
        address(self._tx, mission, message, files)
        return mission_record(self._tx, mission)

    @write("kanban:change", project=of_mission, people_only=True)
    def retry(self, id: Id) -> Mission:
        """Have a conversation take what a crash, a stop or an empty turn left unanswered.

        Args:
            id: The mission's id.
        """
        wake(self._tx, mission := own_conversation(self._tx.caller, id))
        return mission_record(self._tx, mission)

    @write("kanban:change", project=of_mission, people_only=True)
    def rename(self, id: Id, *, title: Line) -> Mission:
        """Give a conversation another title.

        Args:
            id: The mission's id.
            title: Its name in the lists.
        """
        (mission := own_conversation(self._tx.caller, id)).change(title=title.strip())
        transcripts.announce(self._tx, mission, "mission.renamed", "has a new title")
        return mission_record(self._tx, mission)

    @staged("kanban:change", project=of_mission, people_only=True)
    def delete(self, id: Id) -> Mission:
        """Delete a conversation that is at rest, with its files and logs. Its tasks stay.

        Args:
            id: The mission's id.
        """
        with self._session.writing() as tx:
            record = mission_record(tx, mission := own_conversation(tx.caller, id))
            transcripts.announce(tx, mission, "mission.deleted", "is deleted")
            folders = mission_deletion.delete(tx, [mission])
        for folder in folders:
            remove_folder(folder)
        return record

    @read("kanban:read", project=of_mission, people_only=True)
    def file(self, id: Id, file_id: Id) -> File:
        """Give a file that was sent with a message.

        Args:
            id: The mission's id.
            file_id: Its id among the `files` in that remark's `data`.
        """
        if row := UploadRow.find(id=file_id, mission_id=readable(self._tx.caller, id).id):
            return File(name=row.name, media_type=row.media_type, content=bytes(row.content))
        raise NotFound(
            f"Mission {id} has no file {file_id}.",
            Hint("See {}.", action("missions.transcript", id=id)),
        )

    @staged("kanban:read", project=of_mission)
    def wait(self, id: Id, *, seconds: Annotated[int, Between(0, 600)] = 600) -> Awaited:
        """Wait for a mission's answer. After `timed_out`, call again.

        Args:
            id: The mission's id.
            seconds: The longest to wait.
        """
        deadline = time.monotonic() + seconds
        while True:
            with self._session.reading() as tx:
                mission = readable(tx.caller, id)
                if id == tx.caller.mission_id:
                    raise InvalidInput(f"Mission {id} is your own.", "End your turn instead.")
                if mission.ended_at or time.monotonic() >= deadline:
                    answer, record = last_answer(id), mission_record(tx, mission)
                    break
            time.sleep(_POLL)
        if mission.ended_at and mission.parent_id and mission.parent_id == tx.caller.mission_id:
            with self._session.writing():  # Its parent has the answer, and need not be woken.
                for row in conversation_outcomes.unheard_returns(mission.parent_id, id):
                    row.delete_instance()
        text = answer.text if answer and answer.turn == mission.turn else None
        return Awaited(mission=record, answer=text, timed_out=mission.ended_at is None)

    @read("kanban:read", project=of_mission)
    def get(self, id: Id) -> Mission:
        """Show how a mission stands.

        Args:
            id: The mission's id.
        """
        return mission_record(self._tx, readable(self._tx.caller, id))

    @read("kanban:read", project=in_project)
    def list(
        self,
        *,
        project: Slug | None = None,
        agent: Name | None = None,
        task_id: Id | None = None,
        conversations: bool = False,
        own: bool = False,
        live: bool = False,
        newest_first: bool = False,
        limit: Limit = 100,
        cursor: Cursor | None = None,
    ) -> Page[Mission]:
        """List missions, oldest first.

        Args:
            project: Only those of this project.
            agent: Only those of this agent.
            task_id: Only those of this task.
            conversations: Only those without a task.
            own: Leave out other accounts' conversations.
            live: Only those with a turn that runs or is due.
            newest_first: Turn the order round.
            limit: The most to return.
            cursor: The `next_cursor` of the page before.
        """
        wanted = mission_records.visible(self._tx.caller, project, own=own)
        wanted += [MissionRow.agent_id == agent_named(agent).id] if agent else []
        wanted += [MissionRow.task_id == task_id] if task_id else []
        wanted += [MissionRow.task_id.is_null()] if conversations else []
        wanted += [MissionRow.ended_at.is_null()] if live else []
        records = partial(mission_records.mission_records, self._tx)
        return page_of(
            MissionRow, *wanted, limit=limit, cursor=cursor, records=records, backwards=newest_first
        )

    @read("kanban:read", project=of_mission)
    def transcript(
        self,
        id: Id,
        *,
        newest_first: bool = False,
        limit: Limit = 100,
        cursor: Cursor | None = None,
    ) -> Page[Remark]:
        """Show what has been said in a mission, oldest first.

        Args:
            id: The mission's id.
            newest_first: Turn the order round.
            limit: The most to return.
            cursor: Start after the remark with this id.
        """
        own = RemarkRow.mission_id == readable(self._tx.caller, id).id
        return page_of(
            RemarkRow,
            own,
            limit=limit,
            cursor=cursor,
            records=remark_records,
            backwards=newest_first,
        )

    @staged("kanban:read", project=of_mission)
    def log(
        self, id: Id, *, turn: Id = 1, limit: Limit = 1000, cursor: LogCursor | None = None
    ) -> Log:
        """Show all that a mission's agent has heard, said and done, as it happens.

        Args:
            id: The mission's id.
            turn: Start at this turn.
            limit: About the most entries to return.
            cursor: The `next_cursor` or `follow_cursor` of the page before.
        """
        with self._session.reading() as tx:
            mission = readable(tx.caller, id)
            sources = _sources(tx, mission, turn)
        live = mission.ended_at is None
        return read_log(self._session, sources, cursor=cursor, limit=limit, live=live)

    @read("kanban:read", project=of_mission)
    def summarize(self, id: Id) -> Summary:
        """Sum a mission up: what was asked, its last answer, what it started and what it used.

        Args:
            id: The mission's id.
        """
        return mission_records.summary(self._tx, readable(self._tx.caller, id))

    @staged("kanban:read")
    def toolset(self) -> Toolset:
        """Say whether you are listed every tool, or a few and the means to find the rest."""
        return toolset_of_caller(self._session)

    @write("kanban:change", project=of_mission)
    def fork(
        self,
        id: Id,
        *,
        prompt: Reason | None = None,
        title: Line | None = None,
        backend: Name | None = None,
        model: Model | None = None,
        idempotency_key: Line | None = None,
    ) -> Mission:
        """Start a new conversation that knows what has been said in a mission so far.

        Args:
            id: The mission's id.
            prompt: What you ask next. Without it, the fork rests until it is written to.
            title: A short name for the lists.
            backend: The backend, in place of the agent's.
            model: The model, in place of the agent's.
            idempotency_key: Sending the same key again gives the first result and starts nothing.
        """
        tx = self._tx
        source = readable(tx.caller, id)
        agent, title = source.agent(), title or source.title
        fork = open_conversation(
            tx, agent, title=title, project_id=source.project_id, backend=backend, model=model
        )
        said = RemarkRow.turn.is_null(False), RemarkRow.speaker != "notice"
        for row in RemarkRow.where(RemarkRow.mission_id == id, *said):
            words = {"speaker": row.speaker, "author": row.author, "text": row.text}
            files = [
                each | {"id": copied(each["id"], fork.id)} for each in row.data.get("files", ())
            ]
            data = {"files": files} if files else {}
            RemarkRow.create(mission_id=fork.id, turn=0, at=row.at, data=data, **words)
        if prompt:
            address(tx, fork, prompt)
        return mission_record(tx, fork)

    @staged("kanban:change", project=of_mission)
    def kill(self, id: Id) -> Mission:
        """Stop a mission and those that it started. If it works on a task, that is blocked.

        Args:
            id: The mission's id.
        """
        with self._session.writing() as tx:
            mission_stop.kill(tx, steerable(tx.caller, id))
            void = task_status.void_runs()
        see_off(self._session, void)
        return self.get(id)

    @staged("projects:manage", project=in_project)
    def stop_scope(self, *, agent: Name | None = None, project: Slug | None = None) -> ScopeStopped:
        """Stop all work of an agent or a project. Nothing is deleted, or restarts by itself.

        Args:
            agent: Stop its conversations, and block the tasks that it runs or would run.
            project: Stop its conversations and running tasks, and pause it.
        """
        with self._session.writing() as tx:
            if agent and project:
                raise InvalidInput(f"Both {agent} and {project} are given.", "Give one at a time.")
            if agent is not None:
                row = agent_named(agent)
                require_project(tx.caller, row.project_id)
                stopped = mission_stop.stop_agent(tx, row)
            elif project is not None:
                stopped = mission_stop.stop_project(tx, project_named(project))
            else:
                raise InvalidInput("No scope is given.", "Give an agent or a project.")
            void = task_status.void_runs()
        see_off(self._session, void)
        return stopped


def _sources(tx: Transaction, mission: MissionRow, first_turn: int) -> list[Source]:
    backends = all_backends(tx.now)
    spends = SpendRow.where(SpendRow.mission_id == mission.id)
    ran_on = {each.run_id: each.backend for each in spends}
    heard = RemarkRow.mission_id == mission.id, RemarkRow.speaker.in_(HEARD)
    remarks = RemarkRow.where(*heard, RemarkRow.turn >= first_turn)
    said = [each for each in remarks if not each.data.get("mid_turn")]  # Those are in the spool.
    return [
        Source(
            run,
            backends.get(ran_on.get(run.id, mission.backend)),
            [f"{each.author}: {each.text}" for each in said if each.turn == run.turn],
        )
        for run in RunRow.where(RunRow.mission_id == mission.id)
        if run.turn >= first_turn
    ]
