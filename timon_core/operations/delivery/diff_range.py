"""The two commits between which a chain's work lies, and places in that work."""

import posixpath
from collections.abc import Sequence
from functools import cache

import attrs

from timon_core.foundation.session import Session
from timon_core.host.delivery.git import diffs
from timon_core.host.delivery.git.commands import printable
from timon_core.host.delivery.git.repository import Repository
from timon_core.operations.team.repositories import repository_of
from timon_core.operations.team.vault_values import vault_scrubber
from timon_core.rules.actions import Hint, action
from timon_core.rules.board.attempts import check_decided
from timon_core.rules.delivery import comments as rules
from timon_core.rules.delivery.comments import Comment
from timon_core.rules.delivery.diffs import FileDiff
from timon_core.rules.errors import Conflict, InvalidInput, NotFound
from timon_core.rules.team.redaction import Scrubber
from timon_core.store.board.attempts import attempts_of
from timon_core.store.board.tasks import TaskRow, task_numbered
from timon_core.store.delivery.landings import landing_of
from timon_core.store.delivery.worktrees import WorktreeRow, branch_of, worktree_of


@attrs.frozen
class ShownWork:
    head_id: int
    repository: Repository
    before: str
    after: str
    submitted: Sequence[str]  # The commits of its rounds, which a rewrite may have left behind.
    scrub: Scrubber

    def files(self, before: str, only: str | None) -> list[FileDiff]:
        return [
            attrs.evolve(each, patch=each.patch and self.scrub.by_line(each.patch))
            for each in diffs.changed_files(self.repository.git, before, self.after, only)
        ]

    def own(self, name: str) -> str:
        """The full id of a commit that the work has stood at or started from."""
        git = self.repository.git
        commit = git.commit(name)
        if commit and (commit in self.submitted or git.holds(self.after, commit)):
            return commit
        raise Conflict(
            f"The commit {name} is no part of the work of task #{self.head_id}.",
            Hint("Read {} again.", action("worktrees.diff", id=self.head_id)),
        )

    def place(self, file: str, line: int | None, commit: str | None) -> dict[str, object]:
        """A path may start at the repository's top or the project's. A deleted file has one too."""
        paths = [posixpath.normpath(start + file) for start in ("", self.repository.prefix)]
        if "\ufffd" in file:  # So a name that is not UTF-8 is shown.
            changed = self.repository.git.changed(self.before, self.after)
            paths += [path for path in changed if printable(path) == file]
        for at in [self.own(commit)] if commit else [self.after, self.before]:
            for path in paths:
                if (text := diffs.text_at(self.repository.git, at, path)) is not None:
                    code = rules.excerpt(file, self.scrub.by_line(text), line) if line else None
                    return {"commit": at, "path": printable(path), "line": line, "code": code}
        raise InvalidInput(
            f"The work of task #{self.head_id} has no file {file}.",
            Hint("Give a path as {} shows it.", action("worktrees.diff", id=self.head_id)),
        )

    def placed(self, comments: Sequence[Comment]) -> tuple[Comment, ...]:
        """The comments, each with where its line lies now."""
        git = self.repository.git

        @cache
        def patch(commit: str, path: str, end: str) -> str | None:
            return "" if commit == end else diffs.bare_patch(git, commit, end, path)

        @cache
        def is_of_base(commit: str) -> bool:
            return commit != self.after and git.holds(self.before, commit)

        def one(comment: Comment) -> Comment:
            if not (comment.commit and comment.file and comment.line):
                return comment
            on_old = is_of_base(comment.commit)
            change = patch(comment.commit, comment.file, self.before if on_old else self.after)
            line = None if change is None else rules.moved(comment.line, change)
            return attrs.evolve(
                comment, side="old" if on_old else "new", line_now=line, outdated=line is None
            )

        return tuple(map(one, comments))


def shown_work(session: Session, id: int) -> ShownWork:
    """What has landed, or else what waits to land, or what the branch holds or last held."""
    with session.reading():
        head = chain_in_worktree(id)
        check_decided(head.id, attempts_of(head.id))
        repository = repository_of(session.home, head.project())
        span = landing.span if (landing := landing_of(head)) else None
        offered = merge.commit if (merge := head.merge()) and not landing else None
        row = None if span or offered else existing_worktree(head)
        submitted = [step.commit for step in head.steps() if step.commit]
        branch = branch_of(head.id)
    git = repository.git
    if span is None:
        kept = row and (row.saved or row.resume_at)
        tip = offered or (kept and git.commit(kept)) or git.find_tip(branch)
        if tip is None or (head.merged_sha and repository.in_base(tip)):
            raise NotFound(
                f"Timon cannot tell which commits are the work of task #{head.id}.",
                f"Look for them with `git log {head.merged_sha or repository.base}`.",
            )
        span = git("merge-base", repository.base_tip(), tip), tip
    return ShownWork(head.id, repository, *span, submitted, vault_scrubber(session))


def chain_in_worktree(id: int) -> TaskRow:
    head = task_numbered(id).head()
    if not head.lands:
        raise Conflict(
            f"Task #{id} runs in its project's folder, not in a worktree.",
            "Only the code and doc tasks of a git repository have one.",
        )
    return head


def existing_worktree(head: TaskRow) -> WorktreeRow:
    if row := worktree_of(head.id):
        return row
    raise NotFound(
        f"Task #{head.id} has no worktree yet.",
        Hint("It gets one when it starts, or with {}.", action("worktrees.create", id=head.id)),
    )
