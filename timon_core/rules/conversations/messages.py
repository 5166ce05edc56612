"""Messages between agents: who is woken, and when a pair has talked for too long."""

from datetime import datetime
from typing import Annotated, Literal

from timon_core.rules.actions import TEXT, Hint, partial_action
from timon_core.rules.errors import Conflict
from timon_core.rules.lazy import frozen
from timon_core.rules.values import not_empty

MessageKind = Literal["msg", "request", "response", "notification"]
MessageStatus = Literal["pending", "delivered", "picked", "answered", "held"]
Body = Annotated[str, not_empty(100_000)]


@frozen(kw_only=True)
class Message:
    """`pending` waits in the inbox, and `delivered` was said in the mission `mission_id`.

    A `held` one reaches nobody, then or later.
    """

    id: int
    kind: MessageKind
    sender: str
    to: str | None  # Null for the answer to a person, which they read in the list.
    text: str
    reply_to: int | None
    status: MessageStatus
    mission_id: int | None
    created_at: datetime


@frozen(kw_only=True)
class HeldPair:
    """Two agents that wake each other no more. `last_message` is the latest that was held."""

    agents: tuple[str, str]
    last_message: Message
    hint: str


def wakes(kind: MessageKind, *, answers_request: bool, to_itself: bool) -> bool:
    return not to_itself and (kind == "request" or (kind == "response" and answers_request))


def as_heard(id: int, kind: str, text: str, reply_to: int | None) -> str:
    if kind == "request":
        return f"Request {id}. Answer it with agent_reply.\n\n{text}"
    return f"The answer to your request {reply_to}:\n\n{text}"


def pair_alert(first: str, second: str, count: int, conversation: int | None) -> str:
    exchanged = "1 message" if count == 1 else f"{count} requests and answers"
    return (
        f"{first} and {second} have exchanged {exchanged} with no word from a "
        f"person, so their next ones are held. {how_to_release(first, conversation)}"
    )


def how_to_release(agent: str, conversation: int | None) -> str:
    if conversation:
        write = partial_action("missions.send", id=conversation, message=TEXT)
    else:
        write = partial_action("missions.spawn", agent=agent, prompt=TEXT)
    return Hint("To let them go on, write to either: {}.", write)


def check_listening(agent: str, mission_id: int, outcome: str | None) -> None:
    """Or whoever asks would wait for an answer that cannot come."""
    if outcome == "stopped":
        raise Conflict(
            f"Your conversation with {agent}, mission {mission_id}, is stopped.",
            "It cannot answer. Go on without it, or send a msg, which waits in its inbox.",
        )
