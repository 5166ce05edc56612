"""How a conversation comes to rest, and what the mission that started it is told."""

from timon_core.foundation.transaction import Transaction
from timon_core.operations.missions import transcripts
from timon_core.operations.missions.runs import end_mission
from timon_core.rules.board.wait_reasons import headline
from timon_core.rules.conversations.conversation_prompts import mission_return
from timon_core.store.cards.cards import withdraw_cards
from timon_core.store.conversations.messages import MessageRow
from timon_core.store.missions.missions import MissionRow
from timon_core.store.missions.transcripts import RemarkRow, queued


def complete(tx: Transaction, mission: MissionRow, answer: str) -> None:
    end_mission(tx, mission, "completed")
    transcripts.announce(tx, mission, "mission.completed", "has answered")
    if not _has_replied(mission):
        _report(tx, mission, answer=answer)


def fail(tx: Transaction, mission: MissionRow, error: str) -> None:
    """Nothing is tried again by itself: whoever asked decides."""
    end_mission(tx, mission, "failed", error)
    transcripts.note(tx, mission, error, kind="error")
    transcripts.announce(tx, mission, "mission.failed", f"has failed: {headline(error)}")
    _report(tx, mission, error=error)


def stop(tx: Transaction, mission: MissionRow, reason: str) -> None:
    """Also for one at rest, which no return or message then wakes."""
    if mission.outcome != "stopped":
        end_mission(tx, mission, "stopped", reason)
        withdraw_cards(mission.id, only_blocking=True)
        transcripts.note(tx, mission, reason, kind="stopped")
        transcripts.announce(tx, mission, "mission.stopped", f"is stopped: {reason}")


def unheard_returns(parent_id: int, child_id: int) -> list[RemarkRow]:
    wanted = {"kind": "mission_return", "mission_id": child_id}
    return [row for row in queued(parent_id) if row.data == wanted]


def _has_replied(mission: MissionRow) -> bool:
    """Its turn took only messages, and each request among them has had its answer."""
    ids = [each.data.get("message_id") for each in transcripts.heard_in_turn(mission)]
    requests = MessageRow.where(MessageRow.id.in_(ids), MessageRow.kind == "request")
    return all(ids) and bool(requests) and all(each.status == "answered" for each in requests)


def _report(
    tx: Transaction, mission: MissionRow, *, answer: str | None = None, error: str | None = None
) -> None:
    if parent := MissionRow.first(MissionRow.id == mission.parent_id):
        agent = mission.agent().name
        text = mission_return(mission.id, agent, answer=answer, error=error)
        transcripts.tell(tx, parent, text, kind="mission_return", mission_id=mission.id)
