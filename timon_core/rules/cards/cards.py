"""A card is something that an agent puts before a person. It is answered once, and keeps that."""

import json
import re
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, Literal

from attrs import Factory

from timon_core.rules.board import attachments
from timon_core.rules.board.attachments import MB
from timon_core.rules.errors import Conflict, InvalidInput, show, some
from timon_core.rules.lazy import frozen
from timon_core.rules.values import Between, Text

Json = dict[str, Any]
# `open` waits for a person and `shown` does not. `withdrawn` lost its mission before an answer.
CardState = Literal["open", "shown", "answered", "withdrawn"]

# Just under the time after which the agent CLIs give up on a tool.
LONGEST_WAIT = 840
Patience = Annotated[int, Between(0, LONGEST_WAIT)]
Html = Annotated[str, Text(500_000, r"\s*\S[\s\S]*", "HTML that is not empty")]
Caption = Annotated[str, Text(2000)]

MAX_OPEN = 20
MAX_ANSWER = 64 << 10
MAX_MEDIA = 25 * MB

_IMAGES = ("png", "jpg", "jpeg", "gif", "webp")
_VIDEOS = {
    "mp4": ("video/mp4", rb"(?s)....ftyp"),
    "mov": ("video/quicktime", rb"(?s)....(ftyp|moov|mdat|wide)"),
    "webm": ("video/webm", rb"\x1a\x45\xdf\xa3"),
}


@frozen
class Choice:
    """A button of a card. `name` is what `cards.answer` takes."""

    name: str
    label: str


@frozen(kw_only=True)
class Card:
    """A form, a request or an exhibit in a mission's conversation.

    `kind` says what `body` and `answer` hold. `choices` are those that the reader has now.
    """

    id: int
    mission_id: int
    agent: str
    project: str | None
    kind: str
    title: str
    body: dict[str, Any]
    state: CardState
    choices: tuple[Choice, ...]
    choice: str | None
    answer: dict[str, Any] | None
    answered_by: str | None
    created_at: datetime
    answered_at: datetime | None


@frozen
class Settled:
    """What an answer comes to: what the agent is told, and the facts that go with that."""

    news: str
    answer: Json = Factory(dict)


@frozen(kw_only=True)
class CardStatus:
    """How a card stands for the agent that raised it. `message` says what to do next."""

    card_id: int
    choice: str | None
    message: str
    answer: dict[str, Any] | None
    timed_out: bool = False


PENDING = "The user has not answered yet. End your turn: the answer will come as a message."


def check_room(open_cards: int) -> None:
    if open_cards >= MAX_OPEN:
        raise Conflict(
            f"{MAX_OPEN} of your cards wait for the user already.",
            "End your turn: the answers will come as messages.",
        )


def check_answerable(id: int, state: str, choice: str | None, answered_by: str | None) -> None:
    if state == "answered":
        raise Conflict(
            f"{answered_by} has answered card {id} already, with {choice}.",
            "To say something else, write to its mission.",
        )
    if state == "withdrawn":
        raise Conflict(
            f"Card {id} was withdrawn when its mission was stopped.",
            "Write to the mission, and its agent can ask again.",
        )


def chosen(id: int, word: str, choices: Sequence[Choice]) -> str:
    names = [each.name for each in choices]
    if (name := word.strip().lower().replace("_", "-")) in names:
        return name
    if not names:
        raise Conflict(f"Card {id} takes no answer.", "To reply to it, write to its mission.")
    raise InvalidInput(f"Card {id} does not offer {show(word)}.", f"Choose one of {some(names)}.")


def check_data(data: Json) -> None:
    try:
        size = len(json.dumps(data, allow_nan=False, ensure_ascii=False).encode())
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidInput(f"{show(data)} is not plain JSON: {error}.", "Give JSON.") from None
    if size > MAX_ANSWER:
        raise InvalidInput(
            f"The answer has {size:,} bytes, and may have {MAX_ANSWER >> 10} KB.", "Shorten it."
        )


def telling(id: int, title: str, settled: Settled) -> str:
    """For an agent that is not waiting on the card."""
    facts = json.dumps(settled.answer, ensure_ascii=False) if settled.answer else ""
    return f"Your card {id}, {show(title)}, is answered. {settled.news}\n{facts}".strip()


def media_type(name: str, content: bytes) -> str:
    """Only what a browser shows and never runs: SVG can hold a script."""
    if len(content) > MAX_MEDIA:
        raise InvalidInput(
            f"{show(name)} is over the {MAX_MEDIA // MB} MB that a card can show.",
            "Show a smaller copy.",
        )
    extension = name.rpartition(".")[2].lower()
    if extension in _IMAGES:
        return attachments.media_type(name, content[:64])
    if extension in _VIDEOS and re.match(_VIDEOS[extension][1], content):
        return _VIDEOS[extension][0]
    raise InvalidInput(
        f"{show(name)} is not an image or a video that can be shown.",
        f"Give one of: {some([*_IMAGES, *_VIDEOS])}. For SVG or HTML, use ui_render.",
    )
