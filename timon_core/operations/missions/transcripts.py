"""Saying things in a mission. People, cards, messages and returns all come through `tell`."""

from typing import Literal

from timon_core.foundation.transaction import Transaction
from timon_core.rules.automation.trigger_limits import merged
from timon_core.rules.conversations.conversations import HEARD, Remark
from timon_core.rules.values import clip
from timon_core.store.conversations.messages import release_pairs
from timon_core.store.missions.missions import MissionRow, calling_mission
from timon_core.store.missions.transcripts import RemarkRow, queued, remark_records


def tell(
    tx: Transaction,
    mission: MissionRow,
    text: str,
    *,
    speaker: Literal["person", "peer", "timon"] = "timon",
    author: str = "Timon",
    even_if_stopped: bool = False,
    **data: object,
) -> RemarkRow:
    """Queue something for the agent's next turn, and wake a conversation that is at rest.

    One that was stopped stays so, and hears it once somebody writes to it on purpose. The
    mission of a task never comes back.
    """
    row = RemarkRow.create(
        mission_id=mission.id, speaker=speaker, author=author, text=text, data=data, at=tx.now
    )
    if mission.task_id is None and (mission.outcome != "stopped" or even_if_stopped):
        mission.change(outcome=None, error=None, ended_at=None)
    if speaker == "person":
        mission.change(unattended=0, launched=0, spawned=0, causes=[])
        release_pairs(mission.agent_id)
    elif teller := tx.caller.delegation or calling_mission(tx.caller):
        mission.change(causes=merged([mission.causes, teller.causes]))
    announce(tx, mission, "mission.told", f"has a message from {author}", remark_id=row.id)
    return row


def note(tx: Transaction, mission: MissionRow, text: str, **data: object) -> RemarkRow:
    """Show something in the conversation that its agent is not told."""
    row = _said(tx, mission, "notice", "Timon", text, data)
    announce(tx, mission, "mission.noted", "has a notice", remark_id=row.id)
    return row


def note_brief(tx: Transaction, mission: MissionRow, brief: str) -> None:
    """For search and forks. The agent gets the whole brief in its prompt."""
    _said(tx, mission, "timon", "Timon", clip(brief.strip(), 20_000), {"kind": "brief"})


def note_answer(tx: Transaction, mission: MissionRow, answer: str) -> None:
    if answer.strip():
        _said(tx, mission, "agent", mission.agent().name, answer, {})


def begin_turn(mission: MissionRow) -> None:
    """The turn takes all that is queued."""
    mission.change(turn=mission.turn + 1, unattended=mission.unattended + 1)
    for row in RemarkRow.having("turn", mission_id=mission.id, turn=None):
        row.change(turn=mission.turn)


def urgent(mission_id: int) -> list[RemarkRow]:
    """What is queued, and is not to wait for the next turn."""
    return [row for row in queued(mission_id) if row.data.get("kind") == "steer"]


def give_back(mission: MissionRow) -> None:
    """Queue again what a turn took and could not work on."""
    for row in _of_turn(mission):
        row.change(turn=None)


def heard_in_turn(mission: MissionRow) -> list[Remark]:
    return remark_records(_of_turn(mission))


def announce(tx: Transaction, mission: MissionRow, kind: str, news: str, **data: object) -> None:
    """Everyone on the project reads events, so none holds what was said."""
    tx.record(
        kind,
        f"Mission {mission.id} ({mission.agent().name}) {news}",
        project_id=mission.project_id,
        task_id=mission.task_id,
        private_to=None if mission.task_id else mission.account_id,
        mission_id=mission.id,
        **data,
    )


def _of_turn(mission: MissionRow) -> list[RemarkRow]:
    return RemarkRow.having(mission_id=mission.id, turn=mission.turn, speaker=HEARD)


def _said(
    tx: Transaction, mission: MissionRow, speaker: str, author: str, text: str, data: object
) -> RemarkRow:
    return RemarkRow.create(
        mission_id=mission.id,
        speaker=speaker,
        author=author,
        text=text,
        data=data,
        turn=mission.turn,
        at=tx.now,
    )
