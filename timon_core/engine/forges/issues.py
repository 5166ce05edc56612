"""Labelled issues: taking them up, letting go of them, and saying there how their tasks stand."""

import secrets
from collections.abc import Sequence

from timon_core.engine.forges import pull_sync
from timon_core.engine.forges.poll_context import PollContext
from timon_core.operations.board import halts
from timon_core.operations.board.landing_race import ahead_of_landing
from timon_core.operations.board.tasks import Tasks
from timon_core.rules.access.permissions import Delegation
from timon_core.rules.board.tasks import Task
from timon_core.rules.forges import issues as rules
from timon_core.rules.forges import texts
from timon_core.rules.forges.records import Issue, Labelling, Note
from timon_core.store.board.task_records import task_records
from timon_core.store.board.tasks import TaskRow
from timon_core.store.forges.issues import IssueRow
from timon_core.store.forges.pulls import LIVE, PullRow
from timon_core.store.team.projects import ProjectRow


def followed(project: ProjectRow) -> list[tuple[IssueRow, Task | None]]:
    rows = IssueRow.having(state="followed", project_id=project.id, repo=str(project.forge_repo))
    heads = TaskRow.having(id=[row.task_id for row in rows])
    tasks = {task.id: task for task in task_records(heads)}
    return [(row, tasks.get(row.task_id or 0)) for row in rows]


def _rows(context: PollContext, numbers: Sequence[int]) -> dict[int, IssueRow]:
    project = context.project
    with context.session.reading():
        rows = IssueRow.having(project_id=project.id, repo=str(project.forge_repo), number=numbers)
    return {row.number: row for row in rows}


def to_consider(context: PollContext, labelled: Sequence[Issue]) -> list[Issue]:
    """Those that have no task at work, and have changed since Timon passed them over."""
    known = _rows(context, [issue.number for issue in labelled])

    def is_news(issue: Issue) -> bool:
        row = known.get(issue.number)
        return not row or (
            row.state != "followed" and (context.thorough or row.stamp != issue.stamp)
        )

    news = rules.in_order([*filter(is_news, labelled)])
    return sorted(news, key=lambda issue: issue.number in known)[: rules.MOST_AT_ONCE]


def consider(context: PollContext, issue: Issue) -> None:
    project, label = context.project, str(context.project.issue_label)
    labelling = context.forge.labelling(issue.number, label)
    row = _rows(context, [issue.number]).get(issue.number)
    is_new = labelling and not (row and row.mark and row.labelling == labelling.key)
    if labelling and is_new and context.may_write(labelling.user):
        _take_up(context, issue, labelling, row)
        return
    with context.session.writing() as tx:
        if row is None:
            row = _new_row(project, issue)
            who = labelling.user if labelling else "its labeller"
            news = f"{issue.link} starts no task: {who} may not write to {project.forge_repo}"
            tx.record("issue.refused", news, project_id=project.id)
        row.change(stamp=issue.stamp if labelling else None)


def _new_row(project: ProjectRow, issue: Issue) -> IssueRow:
    return IssueRow.create(
        project_id=project.id,
        repo=project.forge_repo,
        number=issue.number,
        link=issue.link,
        state="refused",
        label=project.issue_label,
    )


def _take_up(
    context: PollContext, issue: Issue, labelling: Labelling, row: IssueRow | None
) -> None:
    """The task and its record are one transaction, so an issue never gets a second by mishap."""
    project, notes = context.project, context.forge.issue_notes(issue.number)
    row = row or _from_before_a_move(context, issue, notes)
    brief = rules.brief(issue, notes, context.may_write)
    needs = [each.task_id for each in _rows(context, rules.needs(issue)).values() if each.task_id]
    name = f"{labelling.user} on {context.forge.place.name}"
    acting = context.session.acting_as(
        Delegation(name=name, account_id=project.issue_account_id or 0)
    )
    with acting.writing():
        row = row or _new_row(project, issue)
        head = TaskRow.find(id=[row.task_id])
        is_asked = row.mark is None or row.labelling != labelling.key
        if is_asked and head and head.status == "CANCELLED":
            Tasks(acting).update(head.id, description=brief, status="PENDING")
        elif is_asked and (head is None or head.merged_sha):
            task = Tasks(acting).create(
                title=rules.title(issue), description=brief, project=project.slug, depends_on=needs
            )
            row.change(task_id=task.id)
        row.change(
            state="followed",
            repo=project.forge_repo,
            link=issue.link,
            label=project.issue_label,
            labelling=labelling.key,
            withdrawn=False,
            mark=row.mark or f"status {secrets.token_hex(4)}",
        )


def _from_before_a_move(
    context: PollContext, issue: Issue, notes: Sequence[Note]
) -> IssueRow | None:
    """In a repository that was renamed, its status comment shows it to be the same issue."""
    with context.session.reading():
        rows = IssueRow.having(project_id=context.project.id, number=issue.number)
    return next(
        (r for r in rows if r.mark and texts.find_marked(notes, r.mark, context.user)), None
    )


def let_go_if_withdrawn(context: PollContext, row: IssueRow, task: Task) -> None:
    """For one that is no longer listed. Its own pull request's merge closes it too."""
    issue = context.forge.issue(row.number)
    if issue and issue.is_open and rules.has_label(issue, row.label):
        return
    with context.session.reading():
        pull = PullRow.find(task_id=task.id, state=LIVE)
    if pull and pull.number and context.forge.pull(pull.number).state == "merged":
        pull_sync.attend(context, pull)
        return
    cause = "lost its label" if issue and issue.is_open else "was closed"
    with ahead_of_landing(context.session, task.id) as (tx, landed):
        head = TaskRow.by_id(task.id)
        if not (landed or head.released or head.status == "CANCELLED"):
            halts.cancel(tx, head, f"as its issue {cause}: {row.link}")
        row.change(withdrawn=True)


def report(context: PollContext, row: IssueRow, task: Task | None) -> None:
    """The comment is found by its mark, so a crash leads to no second one."""
    forge, text, mark = context.forge, rules.status(task), str(row.mark)
    issue = forge.issue(row.number) if text != row.said else None
    if issue:
        earlier = texts.find_marked(forge.issue_notes(row.number), mark, context.user)
        forge.write_on_issue(row.number, texts.marked(mark, text), earlier)
        # A forge closes it only for a merge into its default branch.
        if task and task.delivery == "landed" and issue.is_open:
            forge.close_issue(row.number)
    if rules.is_over(task):
        _leave(context, row, task, is_gone=text != row.said and not issue)
    if text != row.said:
        with context.session.writing():
            row.change(said=text)


def _leave(context: PollContext, row: IssueRow, task: Task | None, *, is_gone: bool) -> None:
    """Only a label that is given from now on may undo a cancel."""
    labelling = None if row.withdrawn or is_gone else context.forge.labelling(row.number, row.label)
    with context.session.writing():
        if task is None or TaskRow.find("id", id=task.id, status=task.status):
            row.change(state="over", labelling=labelling.key if labelling else row.labelling)
