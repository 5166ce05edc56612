"""Taking a pull request's comments to the coder, and the coder's answers back."""

import contextlib
from collections.abc import Sequence
from typing import Any

from timon_core.engine.forges.poll_context import PollContext
from timon_core.foundation.transaction import Transaction
from timon_core.host.delivery.git.commands import printable
from timon_core.operations.delivery import comments
from timon_core.rules.delivery.comments import Comment, excerpt
from timon_core.rules.errors import GitFailed, InvalidInput
from timon_core.rules.forges import coder_feedback, texts
from timon_core.rules.forges.records import Note, PullRequest
from timon_core.store.board.tasks import TaskRow
from timon_core.store.delivery.comments import comments_of
from timon_core.store.forges.pulls import PullRow

Drafts = dict[Note, dict[str, Any]]


def drafts(
    context: PollContext, pull: PullRequest, fresh: Sequence[Note], notes: Sequence[Note]
) -> Drafts:
    """The columns of a comment for each note that says something."""
    return {
        note: {
            "text": coder_feedback.in_thread(note, notes, context.may_write),
            **_place(context, pull, note),
        }
        for note in fresh
        if note.text.strip()
    }


def _place(context: PollContext, pull: PullRequest, note: Note) -> dict[str, Any]:
    if not note.path:
        return {}
    git = context.repository.git
    commit = (note.commit and git.commit(note.commit)) or pull.head
    code = coder_feedback.code_of(note.code) if note.code else None
    if note.line and not code:
        with contextlib.suppress(GitFailed, InvalidInput):  # The line may be one that was deleted.
            text = printable(git("cat-file", "blob", f"{commit}:{note.path}"))
            code = excerpt(note.path, text, note.line)
    return {"commit": commit, "path": note.path, "line": note.line, "code": code}


def take(
    tx: Transaction, row: PullRow, head: TaskRow, fresh: Sequence[Note], new: Drafts
) -> list[Comment]:
    made = {note: comments.add(tx, head, author=note.author, **new[note]).id for note in new}
    owed = {note.key: id for note, id in made.items() if note.asks}
    row.change(heard=[*row.heard, *(note.key for note in fresh)], owed=row.owed | owed)
    return [each for each in comments_of(head.id) if each.id in made.values()]


def answer(
    context: PollContext,
    row: PullRow,
    pull: PullRequest,
    notes: Sequence[Note],
    *,
    missed: bool = False,
) -> None:
    """The forge is the record of what has been answered, so a crash leads to no second answer.

    With `missed`, it has been merged without Timon's last push.
    """
    with context.session.reading():
        own = {each.id: each for each in comments_of(row.task_id or 0)}
    numbered = {note.key: note for note in notes}
    for key, id in row.owed.items():
        comment, note = own.get(id), numbered.get(key)
        if comment and comment.state in ("open", "sent"):
            continue
        if comment and note and not texts.find_marked(notes, f"answer {key}", context.user):
            said = next((r.text for r in reversed(comment.replies) if r.by_agent), comment.report)
            changed = row.commit != row.sent_back
            words = context.without_credentials(said)
            text = texts.answer(note, words, row.commit, changed=changed, missed=missed)
            context.forge.answer(pull.number, note, text)
        with context.session.writing():
            row.change(owed={each: id for each, id in row.owed.items() if each != key})
