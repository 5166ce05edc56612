"""Tasks and their dependencies."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import peewee

from timon_core.foundation.operation import Arguments
from timon_core.foundation.rows import ActionsField, JsonField, Row, TimeField
from timon_core.rules.actions import Hint, action
from timon_core.rules.board.queue import Counts
from timon_core.rules.board.tasks import OPEN
from timon_core.rules.errors import NotFound
from timon_core.store.team.projects import ProjectRow


class TaskRow(Row):
    title = peewee.TextField()
    description = peewee.TextField(default="")
    type = peewee.TextField()
    status = peewee.TextField(default="PENDING")
    priority = peewee.IntegerField()
    project_id = peewee.IntegerField(null=True)
    pipeline = peewee.TextField(null=True)
    chain_id = peewee.IntegerField(null=True)
    agent_id = peewee.IntegerField(null=True)
    run_by_id = peewee.IntegerField(null=True)
    run_by_reason = peewee.TextField(null=True)
    backend = peewee.TextField(null=True)
    model = peewee.TextField(null=True)
    fallback_backend = peewee.TextField(null=True)
    fallback_model = peewee.TextField(null=True)
    pool = peewee.TextField(null=True)
    permission_mode = peewee.TextField(null=True)
    ceiling = peewee.TextField(null=True)  # The lowest mode of the missions that wrote its brief.
    extra_allowed_tools = JsonField[list[str]](default=list)
    extra_skills = JsonField[list[str]](default=list)
    extra_mcp_servers = JsonField[list[str]](default=list)
    series = peewee.TextField(null=True)
    plan_group = peewee.TextField(null=True)
    todo_id = peewee.IntegerField(null=True)
    about_id = peewee.IntegerField(null=True)
    reverted_by = peewee.IntegerField(null=True)
    account_id = peewee.IntegerField()  # Its missions act for this account.
    launched_by = peewee.IntegerField(null=True)  # The mission that created it.
    creator_id = peewee.IntegerField(null=True)  # That agent, and what it ran on.
    creator_backend = peewee.TextField(null=True)
    creator_model = peewee.TextField(null=True)
    depth = peewee.IntegerField(default=0)
    causes = JsonField[list[int]](default=list)  # The triggers that led to it.
    lands = peewee.BooleanField(default=False)  # It heads a chain that ends in the base.
    in_place = peewee.BooleanField(default=False)  # It is in a chain of a folder without git.
    approval = peewee.TextField(null=True)  # `all` holds it for a person in any project.
    taken_by = peewee.TextField(null=True)  # The person who does it by hand.
    by_hand = peewee.BooleanField(default=False)  # They have handed it back.
    undecided = peewee.BooleanField(default=False)  # It has attempts, and none is picked yet.
    attempt_of = peewee.IntegerField(null=True)  # Its chain is one attempt of that head.
    planning = peewee.TextField(null=True)  # It drafts a plan: asked, sent_back or accepted.
    blocked_by_person = peewee.BooleanField(default=False)
    closed_order = peewee.IntegerField(null=True)  # Set once it and its chain are over.
    released = peewee.BooleanField(default=False)  # Its dependents may start.
    follow_up = peewee.BooleanField(default=False)  # It is done, and the engine has yet to react.
    unreturned = peewee.BooleanField(default=False)  # Its orchestrator has yet to hear of it.
    no_changes = peewee.BooleanField(default=False)
    attempt = peewee.IntegerField(default=0)  # Work begun under an earlier value is void.
    rounds = peewee.IntegerField(default=1)
    failures = peewee.IntegerField(default=0)
    restarts = peewee.IntegerField(default=0)
    commit = peewee.TextField(null=True)  # What a review judges, or a merge is to land.
    verdict = peewee.TextField(null=True)
    merged_sha = peewee.TextField(null=True)
    start_at = TimeField[datetime | None]()
    not_before = TimeField[datetime | None]()
    created_at = TimeField[datetime]()
    updated_at = TimeField[datetime]()
    blocked_reason = peewee.TextField(null=True)
    blocked_cures = ActionsField()  # The calls that the reason names.
    setback = peewee.TextField(null=True)  # What the next attempt is told about the last.
    summary = peewee.TextField(null=True)
    comment = peewee.TextField(null=True)

    @property
    def head_id(self) -> int:
        return self.chain_id or self.id

    @property
    def budget_id(self) -> int:
        """The head whose budget it draws on."""
        return self.attempt_of or self.head_id

    @property
    def in_chain(self) -> bool:
        return self.lands or self.in_place or self.chain_id is not None

    @property
    def heads_chain(self) -> bool:
        return self.in_chain and self.chain_id is None

    @property
    def in_worktree(self) -> bool:
        return self.in_chain and not self.in_place

    @property
    def lane(self) -> int:
        """Tasks of one lane take turns. A code-self merge runs while its agent waits for it."""
        return self.id if self.type == "merge" and self.pipeline == "code-self" else self.head_id

    @property
    def repairs(self) -> bool:
        """A step that goes back to the coder, if only for a commit message."""
        return self.chain_id is not None and self.type not in ("review", "merge")

    @property
    def asks_for_message(self) -> bool:
        """A step that wants only a commit message of the coder. It is no round."""
        return self.chain_id is not None and self.about_id is not None

    def head(self) -> "TaskRow":
        return self if self.chain_id is None else TaskRow.by_id(self.chain_id)

    def project(self) -> ProjectRow | None:
        return None if self.project_id is None else ProjectRow.by_id(self.project_id)

    def steps(self) -> list["TaskRow"]:
        """The reviews, repairs and merge of its chain, oldest first."""
        return TaskRow.having(chain_id=self.head_id)

    def merge(self) -> "TaskRow | None":
        """Its chain's merge. That of a group, or a revert, heads a chain of its own."""
        in_chain = (TaskRow.chain_id == self.head_id) | (TaskRow.id == self.head_id)
        return TaskRow.first(in_chain, TaskRow.type == "merge")

    def inheritance(self) -> dict[str, object]:
        """What every task that follows from this one shares with it."""
        names = ("priority", "project_id", "account_id", "depth", "series", "plan_group")
        of_its_creator = ("creator_backend", "creator_model", "ceiling", "causes")
        return {name: getattr(self, name) for name in (*names, *of_its_creator, "attempt_of")}

    def authorship(self) -> dict[str, object]:
        """What a repair or an attempt shares with it, being its author's task again."""
        author = ("agent_id", "creator_id", "pool", "pipeline")
        models = ("backend", "model", "fallback_backend", "fallback_model")
        rights = ("permission_mode", "extra_allowed_tools", "extra_skills", "extra_mcp_servers")
        return {name: getattr(self, name) for name in (*author, *models, *rights)}

    def needs_approval(self) -> bool:
        """Whether this head waits for a person whatever the guards find."""
        return "all" in (self.approval, ProjectRow.by_id(self.project_id).approval)


POSITION = peewee.SQL('"position"')
BUDGET_ID = peewee.fn.coalesce(TaskRow.attempt_of, TaskRow.chain_id, TaskRow.id)
IS_OPEN = peewee.SQL('"position" < (1 << 49)')  # Also a head that is written and has not landed.


class DependencyRow(Row):
    task_id = peewee.IntegerField()
    needs_id = peewee.IntegerField()


def task_numbered(id: int, *only: str) -> TaskRow:
    if row := TaskRow.find(*only, id=id):
        return row
    raise NotFound(f"There is no task #{id}.", Hint("See {}.", action("tasks.list")))


def of_task(arguments: Arguments) -> list[int | None]:
    return [task_numbered(arguments["id"], "project_id").project_id]


def is_review(task_id: int | None) -> bool:
    return task_id is not None and TaskRow.by_id(task_id).type == "review"


def of_series(arguments: Arguments) -> list[int | None]:
    """A series' choices reach every project in which it has a task."""
    query = TaskRow.select(TaskRow.project_id).where(TaskRow.series == arguments["series"])
    return [task.project_id for task in query.distinct()]


def status_counts(*conditions: Any) -> Counts:
    """A status that this release does not know counts as done."""
    query: Any = TaskRow.select(TaskRow.status, peewee.fn.COUNT(1)).group_by(TaskRow.status)
    if conditions:
        counts = dict(query.where(*conditions).tuples())
    else:  # SQLite counts a whole table by its pages, without visiting each finished task.
        counts = dict(query.where(TaskRow.status.in_(OPEN)).tuples())
        counts["DONE"] = TaskRow.select(peewee.SQL("count(*)")).scalar() - sum(counts.values())
    return Counts(
        pending=counts.pop("PENDING", 0),
        in_progress=counts.pop("IN_PROGRESS", 0),
        blocked=counts.pop("BLOCKED", 0),
        done=sum(counts.values()),
    )


def next_closed_order() -> int:
    return (TaskRow.select(peewee.fn.MAX(TaskRow.closed_order)).scalar() or 0) + 1


def needs_of(task_id: int) -> list[TaskRow]:
    """The tasks that this one depends on."""
    return TaskRow.having(id=[link.needs_id for link in DependencyRow.having(task_id=task_id)])


def dependents_of(task_ids: Sequence[int]) -> list[int]:
    return sorted({row.task_id for row in DependencyRow.having(needs_id=task_ids)})


def current_step(steps: Sequence[TaskRow]) -> TaskRow | None:
    """The step that a chain has reached. A merge with nothing to land is waiting for the others."""
    for step in reversed(steps):
        idle_merge = step.type == "merge" and step.commit is None
        if (step.status in OPEN or step.follow_up) and not idle_merge:
            return step
    return None
