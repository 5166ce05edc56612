"""Comments on a chain's work: where they lie in later commits, and how a coder is told of them."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Literal

from timon_core.rules.errors import Conflict, InvalidInput
from timon_core.rules.lazy import frozen
from timon_core.rules.missions.quoting import with_output
from timon_core.rules.values import Between, Text, not_empty

LONGEST = 20_000
MOST_OF_A_CHAIN = 500
_CONTEXT = 3  # Lines on each side.
_LONGEST_LINE = 300

CommentText = Annotated[str, not_empty(LONGEST)]
FilePath = Annotated[str, Text(4096, r"[^\x00]+", "a file's path")]
LineNumber = Annotated[int, Between(1, 10**8)]
CommentState = Literal["open", "sent", "answered", "resolved"]


@frozen(kw_only=True)
class CommentReply:
    """Something said under a comment."""

    id: int
    author: str
    by_agent: bool
    at: datetime
    text: str


@frozen(kw_only=True)
class Comment:
    """A remark on a chain's work, on one of its files, or on a `line` of that file at `commit`.

    `code` is that line among its neighbours. In the present diff it lies at `line_now` of the
    `side` given, unless it has changed since and is `outdated`. An `open` comment goes with a
    send-back to the task `sent_to`. If that closes with no reply here, `report` is its last word.
    """

    id: int
    task_id: int
    author: str
    by_agent: bool
    at: datetime
    text: str
    state: CommentState
    commit: str | None
    file: str | None
    line: int | None
    code: str | None
    side: Literal["old", "new"] = "new"
    line_now: int | None = None
    outdated: bool = False
    sent_to: int | None
    replies: tuple[CommentReply, ...]
    report: str | None


def state_of(*, sent: bool, answered: bool, resolved: bool) -> CommentState:
    if resolved:
        return "resolved"
    return "open" if not sent else "answered" if answered else "sent"


def check_place(file: str | None, line: int | None, reply_to: int | None) -> None:
    if line and not file:
        raise InvalidInput(f"The line {line} is given without a file.", "Give --file too.")
    if reply_to and file:
        raise InvalidInput(
            f"A reply lies where comment {reply_to} does, not in {file}.", "Leave the file out."
        )


def check_room(head_id: int, earlier: int) -> None:
    if earlier >= MOST_OF_A_CHAIN:
        raise Conflict(
            f"Task #{head_id} has {earlier} comments, which is the limit.",
            "Put the rest in a new task.",
        )


def excerpt(file: str, text: str, line: int) -> str:
    """The line and its neighbours, numbered as git counts them."""
    lines = text.removesuffix("\n").split("\n") if text else []
    if line > len(lines):
        raise InvalidInput(
            f"{file} has {len(lines)} lines, so it has no line {line}.",
            "Give a number that the diff shows.",
        )
    shown = range(max(line - _CONTEXT, 1), min(line + _CONTEXT, len(lines)) + 1)
    width = len(str(shown[-1]))
    return "\n".join(
        f"{'>' if n == line else ' '} {n:{width}}  {lines[n - 1][:_LONGEST_LINE]}".rstrip()
        for n in shown
    )


def moved(line: int, patch: str) -> int | None:
    """Where a line lies after a patch without context. None if the patch changes it."""
    shift = 0
    for start, old, new in re.findall(r"(?m)^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@", patch):
        first, removed, added = int(start), int(old or 1), int(new or 1)
        if removed and first <= line < first + removed:
            return None
        if first < line:  # A hunk that removes nothing names the line before it.
            shift += added - removed
    return line + shift


def listed(comments: Sequence[Comment]) -> str:
    return "\n\n".join(map(_told, comments))


def for_coder(head_id: int, comments: Sequence[Comment]) -> str:
    if not comments:
        return ""
    return (
        f"{listed(comments)}\n\nDeal with each comment. Say under each what you changed, or why "
        f"not: call the tool kanban_comment with id {head_id}, its number as reply_to, and a text "
        f'(or run `timon task comment {head_id} --reply-to NUMBER --text "…"`).'
    )


def for_reviewer(comments: Sequence[Comment]) -> str:
    if not comments:
        return ""
    return f"\n\nSee that the work meets these comments.\n\n{listed(comments)}"


def _told(comment: Comment) -> str:
    where = f", on {comment.file}" if comment.file else ""
    if comment.line and comment.commit:
        where += f" line {comment.line} as of {comment.commit[:10]}"
    parts = [
        with_output(f"### Comment {comment.id}, by {comment.author}{where}", comment.code or "")
    ]
    parts += [comment.text.strip()]
    parts += [with_output(f"{each.author} replied:", each.text) for each in comment.replies]
    return "\n\n".join(parts)
