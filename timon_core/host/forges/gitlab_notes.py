"""GitLab's comments and reviews as notes, and text that GitLab will not take for a command."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from attrs import evolve

from timon_core.rules.forges.records import Note

# GitLab runs a line such as `/merge` as its writer. Markdown hides a backslash before it.
_COMMAND = r"(\\*/\w+)(?=\s|$)"
_APPROVED, _REQUESTED = "approved this merge request", "requested changes"
_SUBMIT = timedelta(seconds=10)  # Within which all parts of one review appear.


def escape(text: str) -> str:
    return re.sub(rf"(?m)(\A\s*|^){_COMMAND}", r"\1\\\2", text.replace("\r", ""))


def unescape(text: str) -> str:
    return re.sub(rf"(?m)(\A\s*|^)\\{_COMMAND}", r"\1\2", text)


def of_issue(notes: list[Any]) -> list[Note]:
    return [_note(each, text=unescape(each["body"])) for each in notes if _is_comment(each)]


def of_merge_request(discussions: list[Any], reviewers: list[Any]) -> list[Note]:
    events = [each for thread in discussions for each in thread["notes"] if each["system"]]
    notes = [*_comments(discussions), *_verdicts(events, reviewers)]
    return _with_summaries(sorted(notes, key=lambda note: (note.at, len(note.key), note.key)))


def _with_summaries(notes: list[Note]) -> list[Note]:
    """GitLab posts a review's summary as a lone comment, just before its request for changes."""
    kept: dict[str, Note] = {}
    lone: dict[str, Note] = {}  # Each author's last, since their last verdict.
    for note in notes:
        kept[note.key] = note
        if note.verdict:
            last = lone.pop(note.author, None)
            if last and note.verdict != "approved" and note.at - last.at < _SUBMIT:
                kept[note.key] = evolve(note, text=kept.pop(last.key).text)
        elif not note.thread:
            lone[note.author] = note
    return list(kept.values())


def _comments(discussions: list[Any]) -> Iterator[Note]:
    for thread in discussions:
        for each in filter(_is_comment, thread["notes"]):
            yield _note(
                each,
                text=unescape(each["body"]),
                asks=each["resolvable"] and not each.get("resolved"),
                # A reply would turn a lone comment into a thread, which can block the merge.
                thread=None if thread["individual_note"] else thread["id"],
                **_place(each.get("position")),
            )


def _verdicts(events: list[Any], reviewers: list[Any]) -> Iterator[Note]:
    """A reviewer's state says whether a request stands. Only its event says which one it is."""
    standing = {
        each["user"]["username"]: each for each in reviewers if each["state"] == "requested_changes"
    }
    for event in sorted(events, key=lambda event: event["id"], reverse=True):
        if event["body"] == _APPROVED:
            yield _note(event, text="", verdict="approved")
        elif event["body"] == _REQUESTED:
            stands = standing.pop(event["author"]["username"], None) is not None
            yield _note(event, text="", verdict="changes_requested", asks=stands)
    for name, reviewer in standing.items():
        yield Note(
            key=f"reviewer-{reviewer['user']['id']}-{reviewer['created_at']}",
            author=name,
            at=datetime.fromisoformat(reviewer["created_at"]),
            text="",
            verdict="changes_requested",
            asks=True,
        )


def _place(position: Any) -> dict[str, Any]:
    if not position:
        return {}
    is_removed = position.get("old_line") and not position.get("new_line")
    side, commit = ("old", "base_sha") if is_removed else ("new", "head_sha")
    return {
        "path": position.get(f"{side}_path"),
        "line": position.get(f"{side}_line"),
        "commit": position[commit],
    }


def _is_comment(note: Any) -> bool:
    return not (note["system"] or note.get("internal") or note.get("confidential"))


def _note(found: Any, **fields: Any) -> Note:
    at = datetime.fromisoformat(found["created_at"])
    return Note(key=str(found["id"]), author=found["author"]["username"], at=at, **fields)
