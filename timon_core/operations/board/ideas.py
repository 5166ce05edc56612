"""Ideas."""

from collections import Counter
from typing import Any, cast

from timon_core.foundation.operation import read, write
from timon_core.foundation.plugins import is_enabled
from timon_core.foundation.rows import contains, page_of
from timon_core.foundation.session import Area
from timon_core.operations.board.idea_progress import announce_idea
from timon_core.operations.board.tasks import Tasks
from timon_core.rules.board import ideas as rules
from timon_core.rules.board.ideas import (
    Idea,
    IdeaCount,
    IdeaState,
    Links,
    Progress,
    PublicNote,
    Reference,
    Resolution,
    Urgencies,
    Urgency,
)
from timon_core.rules.board.task_types import Pipeline, TaskType
from timon_core.rules.board.tasks import Priority, Task
from timon_core.rules.changes import updated
from timon_core.rules.values import (
    UNSET,
    Cursor,
    Id,
    Limit,
    Line,
    Name,
    Page,
    Prose,
    Search,
    Slug,
    Unset,
    given,
    searched_id,
    searched_words,
)
from timon_core.store.board.ideas import IdeaRow, idea_numbered, idea_records, visible_ideas
from timon_core.store.missions.missions import calling_mission
from timon_core.store.team.projects import in_project, project_named


class Ideas(Area):
    """The TO DO column: a notebook. Nothing in it runs until it is promoted."""

    @write("kanban:change", project=in_project)
    def add(
        self,
        *,
        title: Line,
        description: Prose = "",
        project: Slug | None = None,
        urgency: Urgency | None = None,
        progress: Progress = "todo",
        links: Links = (),
        reference: Reference | None = None,
        idempotency_key: Line | None = None,
    ) -> Idea:
        """Note an idea. It starts no work.

        Args:
            title: The idea, in one line.
            description: Its details, which never leave Timon.
            project: The project whose members see it. Without one, it is your account's alone.
            urgency: How pressing it is.
            progress: How far it has come.
            links: Addresses that go with it.
            reference: Its name where it came from, such as TIM-0007.
            idempotency_key: Sending the same key again gives the first result and adds nothing.
        """
        tx, caller = self._tx, self._tx.caller
        own = calling_mission(caller)
        row = IdeaRow.create(
            title=title.strip(),
            description=description,
            project_id=project_named(project).id if project else caller.project_id,
            account_id=caller.account_id,
            author=own.agent().name if own else caller.name,
            urgency=urgency,
            progress=progress,
            links=links,
            reference=reference,
            created_at=tx.now,
            updated_at=tx.now,
        )
        announce_idea(tx, row, "idea.created", "added")
        return row.record()

    @read("kanban:read")
    def get(self, id: Id) -> Idea:
        """Show an idea.

        Args:
            id: The idea's number.
        """
        return idea_numbered(self._tx.caller, id).record()

    @read("kanban:read", project=in_project)
    def list(
        self,
        *,
        project: Slug | None = None,
        state: IdeaState | None = None,
        urgency: Urgencies = (),
        search: Search | None = None,
        limit: Limit = 100,
        cursor: Cursor | None = None,
    ) -> Page[Idea]:
        """List ideas, oldest first.

        Args:
            project: Only those of this project.
            state: Only the open, the promoted or the done ones.
            urgency: Only those with one of these tags.
            search: Only those with this number, or this in their text.
            limit: The most to return.
            cursor: The `next_cursor` of the page before.
        """
        wanted = visible_ideas(self._tx.caller, project)
        if state == "done":
            wanted += [IdeaRow.progress == "done"]
        elif state is not None:
            wanted += [
                IdeaRow.progress != "done",
                IdeaRow.promoted_task_id.is_null(state == "open"),
            ]
        if urgency:
            wanted += [IdeaRow.urgency.in_(urgency)]
        wanted += _found_by(search)
        return page_of(IdeaRow, *wanted, limit=limit, cursor=cursor, records=idea_records)

    @read("kanban:read", project=in_project, people_only=True)
    def count(
        self, *, project: Slug | None = None, search: Search | None = None
    ) -> Page[IdeaCount]:
        """Count the ideas of each state and urgency.

        Args:
            project: Only those of this project.
            search: Only those with this number, or this in their text.
        """
        wanted = *visible_ideas(self._tx.caller, project), *_found_by(search)
        query: Any = IdeaRow.select(IdeaRow.urgency, IdeaRow.progress, IdeaRow.promoted_task_id)
        rows = query.where(*wanted).order_by(IdeaRow.id).tuples()
        counts = Counter((rules.state_of(*facts), urgency) for urgency, *facts in rows)
        return Page(tuple(IdeaCount(state=s, urgency=u, count=n) for (s, u), n in counts.items()))

    @write("kanban:change", project=in_project)
    def update(
        self,
        id: Id,
        *,
        title: Line | Unset = UNSET,
        description: Prose | Unset = UNSET,
        project: Slug | Unset | None = UNSET,
        urgency: Urgency | Unset | None = UNSET,
        progress: Progress | None = None,
        done: bool | None = None,
        links: Links | Unset | None = UNSET,
        reference: Reference | Unset | None = UNSET,
        resolution: Resolution | Unset | None = UNSET,
        public_note: PublicNote | Unset | None = UNSET,
        duplicate_of: Reference | Unset | None = UNSET,
    ) -> Idea:
        """Change the given fields of an idea.

        Args:
            id: The idea's number.
            title: The idea, in one line.
            description: Its details, which never leave Timon.
            project: The project whose members see it.
            urgency: How pressing it is.
            progress: How far it has come.
            done: Tick it or untick it. The tick and the progress `done` go together.
            links: Addresses that go with it. The list replaces the old one.
            reference: Its name where it came from, such as TIM-0007.
            resolution: Its outcome, with the plugin todo-outcomes. Fixed, declined and duplicate
                also tick it.
            public_note: A message for whoever reported it. It leaves Timon with the outcome.
            duplicate_of: For a duplicate, the original's reference.
        """
        tx = self._tx
        row = idea_numbered(tx.caller, id)
        before, earlier_outcome = cast(Any, row.progress), row.resolution
        changes = given(
            title=title.strip() if isinstance(title, str) else title,
            description=description,
            project_id=project_named(project).id if isinstance(project, str) else project,
            urgency=urgency,
            links=links or (),
            reference=reference,
        )
        if outcome := given(
            resolution=resolution, public_note=public_note, duplicate_of=duplicate_of
        ):
            rules.check_outcome(
                enabled=is_enabled(rules.OUTCOMES_PLUGIN),
                resolution=outcome.get("resolution", row.resolution),
                duplicate_of=outcome.get("duplicate_of"),
            )
            if outcome.get("resolution", "duplicate") != "duplicate":
                outcome["duplicate_of"] = None
        after = rules.progress_after_edit(
            before, tag=progress, tick=done, outcome=outcome.get("resolution")
        )
        rules.check_reopening(id, before, after, by_agent=tx.caller.is_mission)
        if changes or outcome or after != before:
            earlier = row.record()
            row.change(**changes, **outcome, progress=after, updated_at=tx.now)
            announce_idea(tx, row, "idea.updated", updated(earlier, row.record()))
        if after == "done" != before:
            announce_idea(tx, row, "idea.done", "is done")
        if rules.is_new_outcome(earlier_outcome, row.resolution):
            public = ("reference", "resolution", "public_note", "duplicate_of")
            news = f"has the outcome {row.resolution}"
            announce_idea(tx, row, "todo_resolved", news, **{n: getattr(row, n) for n in public})
        return row.record()

    @write("kanban:change", project=in_project)
    def promote(
        self,
        id: Id,
        *,
        agent: Name | None = None,
        type: TaskType = "code",
        project: Slug | None = None,
        priority: Priority = 3,
        pipeline: Pipeline | None = None,
    ) -> Task:
        """Turn an idea into a pending task, once. The idea closes when that work lands.

        Args:
            id: The idea's number.
            agent: Who should run the task. By default, the holder of the role.
            type: The kind of work.
            project: The task's project. By default, the idea's.
            priority: From 1 (someday) to 5 (urgent).
            pipeline: How a code task reaches the base.
        """
        tx = self._tx
        row = idea_numbered(tx.caller, id)
        rules.check_promotion(id, row.promoted_task_id)
        task = Tasks(self._port).create(
            title=row.title,
            description="\n\n".join(filter(None, [row.description, *row.links])),
            type=type,
            project=project or row.record().project,
            agent=agent,
            priority=priority,
            pipeline=pipeline,
            todo_id=id,
        )
        row.change(promoted_task_id=task.id, updated_at=tx.now)
        announce_idea(tx, row, "idea.promoted", f"promoted to task #{task.id}")
        return task

    @write("kanban:change")
    def delete(self, id: Id) -> Idea:
        """Delete an idea. Its tasks stay.

        Args:
            id: The idea's number.
        """
        row = idea_numbered(self._tx.caller, id)
        idea = row.record()
        row.delete_instance()
        announce_idea(self._tx, row, "idea.deleted", "deleted")
        return idea


def _found_by(search: str | None) -> list[Any]:
    return [
        (IdeaRow.id == searched_id(text))
        | contains(IdeaRow.reference, text)
        | contains(IdeaRow.title, text)
        | contains(IdeaRow.description, text)
        for text in searched_words(search)
    ]
