"""The runs of projects' checks, and what each gate last saw of its base."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, cast

import peewee

from timon_core.foundation.rows import JsonField, Row, TimeField
from timon_core.rules.confinement.denials import Denied
from timon_core.rules.delivery.check_runs import RECENT, Run
from timon_core.store.team.projects import ProjectRow

_FACTS = ("project_id", "recipe", "purpose", "tree", "base_tree", "outcome", "seconds")


class GateRow(Row):
    project_id = peewee.IntegerField()
    tip = peewee.TextField(null=True)
    tree = peewee.TextField(null=True)
    red = peewee.BooleanField(default=False)  # People have been told that the base fails.
    followed = JsonField[list[str]](default=list)  # Tips of the base that held all landed work,
    followed_to = peewee.IntegerField(default=0)  # up to this landing.


class CheckRunRow(Row):
    project_id = peewee.IntegerField()
    recipe = peewee.TextField()
    purpose = peewee.TextField()
    commit = peewee.TextField()
    tree = peewee.TextField()
    base_tree = peewee.TextField()
    host_id = peewee.IntegerField()  # The merge task whose processes these are,
    attempt = peewee.IntegerField()  # in this attempt.
    limit_ms = peewee.IntegerField()
    started_at = TimeField[datetime]()
    outcome = peewee.TextField(null=True)
    seconds = peewee.FloatField(default=0)
    what = peewee.TextField(default="")
    output = peewee.TextField(default="")
    denied = JsonField[list[Denied]](default=list)


class CheckMemberRow(Row):
    check_id = peewee.IntegerField()
    task_id = peewee.IntegerField()  # The head of a chain.


def gate_of(project_id: int) -> GateRow:
    """One that is not stored yet has seen nothing. To change one, use `note_gate`."""
    return GateRow.find(project_id=project_id) or GateRow(project_id=project_id)


def note_gate(project_id: int, **columns: object) -> None:
    if row := GateRow.find(project_id=project_id):
        row.change(**columns)
    else:
        GateRow.create(project_id=project_id, **columns)


def last_check_id() -> int:
    return CheckRunRow.select(peewee.fn.MAX(CheckRunRow.id)).scalar() or 0


def check_under_way(project_id: int) -> CheckRunRow | None:
    return CheckRunRow.find(project_id=project_id, outcome=None)


def checks_of(head_id: int) -> list[CheckRunRow]:
    ids = [member.check_id for member in CheckMemberRow.having(task_id=head_id)]
    return CheckRunRow.having("host_id", "commit", id=ids)


def runs_of(
    project: ProjectRow, trees: Iterable[str | None] = (), head_ids: Sequence[int] = ()
) -> list[Run]:
    """Under the present recipe: the recent runs, and all of these trees and chains."""
    latest = CheckRunRow.select(CheckRunRow.id).where(CheckRunRow.project_id == project.id)
    ids = [row.id for row in latest.order_by(CheckRunRow.id.desc()).limit(RECENT)]
    ids += [row.id for row in CheckRunRow.having("id", tree=trees)]
    ids += [member.check_id for member in CheckMemberRow.having(task_id=head_ids)]
    tasks = defaultdict(list)
    for member in CheckMemberRow.having(check_id=ids):
        tasks[member.check_id].append(member.task_id)
    own = project.id, project.recipe
    return [
        Run(
            id=row.id,
            purpose=cast(Any, row.purpose),
            tree=row.tree,
            base_tree=row.base_tree,
            tasks=tuple(tasks[row.id]),
            outcome=cast(Any, row.outcome),
            seconds=row.seconds,
        )
        for row in CheckRunRow.having(*_FACTS, id=ids)
        if (row.project_id, row.recipe) == own
    ]
