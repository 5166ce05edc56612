"""Who an agent is: its identity docs, its picture, and its place in the reporting tree."""

import base64
import binascii
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Annotated

from timon_core.rules.actions import Hint, action
from timon_core.rules.board.attachments import MB, picture_type
from timon_core.rules.errors import Conflict, Forbidden, InvalidInput, show
from timon_core.rules.lazy import frozen
from timon_core.rules.values import Text

MAX_DOC = 20_000  # Characters. Every turn pays for every doc.
MAX_DOCS = 10
MAX_AVATAR = 2 * MB

DocName = Annotated[
    str, Text(100, r"[A-Za-z0-9][A-Za-z0-9._-]*\.[Mm][Dd]", "a file's name such as SOUL.md")
]
DataUrl = Annotated[str, Text(3 * MB)]


@frozen(kw_only=True)
class IdentityDoc:
    """A page of Markdown that is part of an agent's instructions in every turn."""

    agent: str
    name: str
    updated_at: datetime
    content: str


def check_doc(agent: str, name: str, content: str, *, others: int) -> None:
    if len(content) > MAX_DOC:
        raise InvalidInput(
            f"{name} has {len(content):,} characters, and an identity doc may have {MAX_DOC:,}.",
            "Shorten it, or move what is needed only at times into a skill.",
        )
    if others >= MAX_DOCS:
        raise Conflict(
            f"{agent} has {MAX_DOCS} identity docs, so {name} does not fit.",
            Hint(
                "Add the text to one of them: {} names them.", action("identity.list", name=agent)
            ),
        )


def instructions(
    name: str, prompt: str, docs: Mapping[str, str], excluded_tools: Sequence[str]
) -> str:
    parts = [prompt, f"In Timon, you are the agent {name}."]
    parts += [f"# Your {doc}\n\n{docs[doc].strip()}" for doc in sorted(docs, key=str.casefold)]
    if excluded_tools:  # Not every backend can withhold every tool.
        parts += [f"Do not use these tools, nor work round them: {', '.join(excluded_tools)}."]
    return "\n\n".join(filter(None, parts))


def above(name: str, chiefs: Mapping[str, str | None]) -> list[str]:
    """Those whom an agent reports to, nearest first. In a circle, it ends with one seen before."""
    line = [name]
    while (chief := chiefs[line[-1]]) is not None:
        line.append(chief)
        if chief in line[:-1]:
            break
    return line[1:]


def check_tree(chiefs: Mapping[str, str | None]) -> None:
    for name in chiefs:
        if name in (line := above(name, chiefs)):
            raise Conflict(
                f"The reporting line would go in a circle: {' → '.join([name, *line])}.",
                "First have one of them report to an agent outside the circle.",
            )


def check_orchestrates(own: str, name: str, chiefs: Mapping[str, str | None]) -> None:
    if own != name and own not in above(name, chiefs):
        raise Forbidden(
            f"{name} does not report to {own}, so its identity docs are closed to it.",
            f"Ask {name} itself, an agent that it reports to, or the user.",
        )


def decoded(data_url: str) -> bytes:
    head, _, data = data_url.strip().partition(",")
    try:
        if head.lower().startswith("data:") and head.lower().endswith(";base64"):
            return base64.b64decode("".join(data.split()), validate=True)
    except (binascii.Error, ValueError):
        pass
    raise InvalidInput(
        f"{show(data_url)} is not a base64 data: URL.", "Write it as data:image/png;base64,DATA."
    )


def avatar_type(source: str, content: bytes) -> str:
    """By its content alone, since a picture saved from a browser often has the wrong extension."""
    if len(content) > MAX_AVATAR:
        raise InvalidInput(
            f"{source} is over the {MAX_AVATAR // MB} MB that an agent's picture may have.",
            "Give a smaller copy.",
        )
    if (found := picture_type(content)) is None:
        raise InvalidInput(
            f"{source} is not a PNG, JPEG, WebP or GIF picture.", "Convert it to one of those."
        )
    return found
