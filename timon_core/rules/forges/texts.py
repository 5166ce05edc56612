"""What Timon writes on a forge, and how it knows its own words there."""

import re
from collections.abc import Iterable, Sequence

from timon_core.rules.delivery.guards.flags import Flag
from timon_core.rules.forges.records import Note
from timon_core.rules.values import clip

# Where each forge looks, in lower case.
TEMPLATES = (
    *(f"{folder}pull_request_template.md" for folder in (".gitea/", ".forgejo/", ".github/", "")),
    "docs/pull_request_template.md",
    ".gitlab/merge_request_templates/default.md",
)
_BEGIN, _END = "<!-- timon: begin -->", "<!-- timon: end -->"
_MARK = "<!-- timon: "
_BREAK = "\u200b"  # It has no width.
_VERBS = r"clos|fix|resolv|implement|reopen"
_CLOSING = rf"\b(?=(?:{_VERBS})\w*:?\s+(?:issues?\s+)?(?:\S{{0,200}}[#!]\d|https?:|gh-\d))\w"
_ACTIVE = re.compile(
    r"(?<![\w/])@(?=\w)"  # A mention.
    r"|<(?=[!/?a-z])|!(?=\[)"  # HTML, and an image that a reader's browser would fetch.
    rf"|{_CLOSING}",
    re.IGNORECASE,
)


def inert(text: str) -> str:
    """It reads the same, but closes no issue and calls nobody."""
    plain = re.sub(r"\r\n?", "\n", text.replace("\0", ""))
    return _ACTIVE.sub(lambda found: found[0] + _BREAK, plain)


def closing_nothing(text: str) -> str:
    """For what may become a commit's message, by which a forge closes issues too."""
    return re.sub(_CLOSING, lambda found: found[0] + _BREAK, text, flags=re.IGNORECASE)


def marked(mark: str, text: str) -> str:
    return f"{_MARK}{mark} -->\n\n{text}"


def is_timons(note: Note) -> bool:
    """Of any Timon, so that two never answer each other. The token may be a reviewer's own."""
    return note.text.lstrip().startswith(_MARK)


def find_marked(notes: Iterable[Note], mark: str, user: str) -> Note | None:
    start = marked(mark, "").strip()
    return next((n for n in notes if n.author == user and n.text.startswith(start)), None)


def title(message: str) -> str:
    """From the coder's commit message or the task's title. A squash takes it as its subject."""
    return inert(message.strip().partition("\n")[0][:230])


def description(
    task_id: int,
    *,
    summary: str | None,
    brief: str | None,
    issue: int | None,
    commit: str,
    checked: bool,
    flags: Sequence[Flag],
) -> str:
    """Timon's own lines come first, where no open code fence can swallow them."""
    check = "passed the project's check on its merge with the base" if checked else "is not checked"
    found = "\n".join(f"- {inert(clip(flag.message, 1000))}" for flag in flags[:20])
    parts = (
        _BEGIN,
        issue and f"Closes #{issue}",
        f"Timon task {task_id}. {commit[:10]} {check}.",
        found and f"**Flagged by Timon's guards**\n\n{found}",
        inert(clip((summary or "").strip(), 4000)),
        brief and f"**The task**\n\n{inert(clip(brief.strip(), 12_000))}",
        _END,
    )
    return "\n\n".join(part for part in parts if isinstance(part, str) and part)


def with_template(description: str, template: str) -> str:
    return f"{description}\n\n{clip(template.strip(), 20_000)}".strip()


def described_anew(body: str, description: str) -> str:
    """What people have written around Timon's part stays. If they took that out, so be it."""
    before, _, rest = body.partition(_BEGIN)
    _, end, after = rest.partition(_END)
    return before + description + after if end else body


def answer(note: Note, said: str | None, commit: str, *, changed: bool, missed: bool) -> str:
    """The first line is Timon's, and is true whatever the coder claims."""
    to = "" if note.path else f"@{note.author} "
    state = f"The branch is now at {commit[:10]}." if changed else "The branch has not changed."
    if changed and missed:
        state = f"The repair is {commit[:10]}, and what was merged does not have all of it."
    words = f"The coder says:\n\n{inert(clip(said.strip(), 8000))}" if said else ""
    return marked(f"answer {note.key}", f"{to}{state} {words or 'The coder gave no answer.'}")
