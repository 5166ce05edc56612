"""Raising a card, and waiting for its answer.

Every answer is told to the mission, which wakes it. A call that waits takes it first. So no
answer depends on a process or a connection that was there when the card was raised.
"""

import hashlib
import json
import time
from collections.abc import Callable
from typing import Any

from timon_core.foundation.session import Session
from timon_core.foundation.transaction import Transaction
from timon_core.foundation.turn_secrets import scrubber
from timon_core.operations.missions import transcripts
from timon_core.operations.missions.runs import job_of
from timon_core.rules.cards import cards as rules
from timon_core.rules.cards.cards import CardStatus, Json
from timon_core.rules.errors import Forbidden
from timon_core.rules.values import clip
from timon_core.store.cards.cards import CardRow
from timon_core.store.missions.missions import MissionRow, RunRow
from timon_core.store.missions.transcripts import RemarkRow

_POLL = 0.1  # Seconds.


def own_mission(tx: Transaction) -> MissionRow:
    if tx.caller.mission_id is None:
        raise Forbidden(
            f"A card belongs to a mission's conversation, and {tx.caller.name} is no mission.",
            "Ask an agent for it, in `timon chat`.",
        )
    return MissionRow.by_id(tx.caller.mission_id)


def subject_of(*request: object) -> str:
    return hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()


def raise_card(
    tx: Transaction,
    kind: str,
    title: str,
    body: Json,
    *,
    subject: str = "",
    waits: bool = True,
    blocks: bool = False,
) -> CardRow:
    """Show a card in the caller's conversation. One that is open on this subject is not doubled."""
    mission = own_mission(tx)
    pending = CardRow.where(CardRow.mission_id == mission.id, CardRow.state == "open")
    if same := [card for card in pending if subject and card.subject == subject]:
        return same[0]
    if waits:
        rules.check_room(len(pending))
    scrub = scrubber(tx.home, mission.id)
    card = CardRow.create(
        mission_id=mission.id,
        kind=kind,
        title=" ".join(clip(scrub(title), 500).encode(errors="replace").decode().split()),
        body=_scrubbed(body, scrub),
        subject=subject,
        blocks=blocks,
        state="open" if waits else "shown",
        created_at=tx.now,
    )
    transcripts.note(tx, mission, card.title, kind="card", card_id=card.id)
    news = f"waits for an answer: `timon inbox {card.id}`" if waits else "shows something"
    transcripts.announce(
        tx, mission, f"card.{'opened' if waits else 'shown'}", news, card_id=card.id
    )
    return card


def _scrubbed(data: Any, scrub: Callable[[str], str]) -> Any:
    if isinstance(data, dict):
        return {key: _scrubbed(value, scrub) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_scrubbed(each, scrub) for each in data]
    return scrub(data) if isinstance(data, str) else data


def status_of(card: CardRow, *, timed_out: bool = False) -> CardStatus:
    so_far = rules.PENDING if card.state == "open" else "It is shown in the conversation."
    return CardStatus(
        card_id=card.id,
        choice=card.choice,
        message=card.news or so_far,
        answer=card.answer,
        timed_out=timed_out,
    )


def await_answer(
    session: Session, subject: str, seconds: int, ask: Callable[[Transaction], CardRow]
) -> CardStatus:
    """`ask` raises the card, unless the caller has one on this subject from an earlier call."""
    deadline = time.monotonic() + seconds
    while True:
        with session.reading() as tx:
            card = _current(own_mission(tx), subject)
            own = RunRow.mission_id == tx.caller.mission_id, RunRow.ended_at.is_null()
            run = RunRow.first(*own)
        if card is None or card.state == "answered":
            with session.writing() as tx:
                mission = own_mission(tx)
                card = _current(mission, subject) or ask(tx)
                if card.state == "answered":
                    RemarkRow.by_id(card.remark_id).change(turn=mission.turn)
                    card.change(remark_id=None)
                    return status_of(card)
        if time.monotonic() >= deadline:
            return status_of(card, timed_out=True)
        if run is not None:
            job_of(session.home, run).excuse()
        time.sleep(_POLL)


def _current(mission: MissionRow, subject: str) -> CardRow | None:
    """An open card, or one whose answer is still news.

    An Allow also holds for the turn that hears of it, in which the agent tries the command again.
    """
    own = CardRow.mission_id == mission.id, CardRow.subject == subject
    for card in CardRow.where(*own, (CardRow.state == "open") | CardRow.remark_id.is_null(False)):
        if card.state == "open" or (heard := RemarkRow.by_id(card.remark_id).turn) is None:
            return card
        if card.choice == "allow" and heard == mission.turn:
            return card
    return None
