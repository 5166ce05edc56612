"""Opening a chain's pull request, once, and keeping its description true."""

from timon_core.engine.forges.poll_context import PollContext
from timon_core.host.delivery.git.commands import printable
from timon_core.operations.board import task_status
from timon_core.rules.forges import texts
from timon_core.rules.forges.records import PullRequest
from timon_core.store.board.tasks import TaskRow
from timon_core.store.delivery.queue_entries import entry_of
from timon_core.store.delivery.submissions import submission_of
from timon_core.store.forges.issues import IssueRow
from timon_core.store.forges.pulls import PullRow


def find(context: PollContext, row: PullRow) -> PullRequest | None:
    """One that an engine opened before it died, or that a person did."""
    found = context.forge.pulls_from(row.branch)
    own = [each for each in found if each.state == "open" or each.number > row.earlier]
    return max(own, key=lambda each: (each.state == "open", each.number), default=None)


def open_new(context: PollContext, row: PullRow, head: TaskRow) -> PullRequest:
    with context.session.reading():
        proposed = submission_of(head.id).message
    title = texts.title(context.without_credentials(proposed or head.title))
    body = texts.with_template(_description(context, row, head), _template(context))
    return context.forge.open_pull(row.branch, context.repository.base, title, body)


def record(context: PollContext, row: PullRow, pull: PullRequest) -> None:
    with context.session.writing() as tx:
        row.change(state="open", number=pull.number, link=pull.link)
        head = TaskRow.find(id=[row.task_id])
        if head and (merge := head.merge()):
            entry_of(merge.id).change(link=pull.link)
            news = f"is published: {pull.link}"
            task_status.announce(tx, head, "task.published", news, link=pull.link)


def describe(context: PollContext, row: PullRow, head: TaskRow, pull: PullRequest) -> None:
    if row.described != row.commit:
        body = texts.described_anew(pull.body, _description(context, row, head))
        if body != pull.body:
            context.forge.describe_pull(pull.number, body)
        with context.session.writing():
            row.change(described=row.commit)


def _description(context: PollContext, row: PullRow, head: TaskRow) -> str:
    with context.session.reading():
        issue = IssueRow.find(task_id=head.id, repo=str(context.project.forge_repo))
        merge, flags = head.merge(), submission_of(head.id).found
        checked = merge is not None and merge.commit == row.commit and entry_of(merge.id).passed
    return texts.description(
        head.id,
        summary=context.without_credentials(head.summary),
        brief=None if issue else context.without_credentials(head.description),
        issue=issue.number if issue else None,
        commit=row.commit,
        checked=checked,
        flags=flags,
    )


def _template(context: PollContext) -> str:
    """The base's, since the work itself could have changed it."""
    git, tip = context.repository.git, context.repository.base_tip()
    folders = (".", ".gitea/", ".forgejo/", ".github/", "docs/", ".gitlab/merge_request_templates/")
    listed = git.paths("ls-tree", "--name-only", "--full-tree", tip, "--", *folders)
    paths = {path.lower(): path for path in listed}
    path = next((paths[name] for name in texts.TEMPLATES if name in paths), None)
    return printable(git("cat-file", "blob", f"{tip}:{path}")) if path else ""
