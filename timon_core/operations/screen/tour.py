"""The guided tour: a conversation in which the main agent may open pages."""

from typing import Any, cast

from timon_core.foundation.operation import read, write
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import Transaction
from timon_core.operations.conversations.new_missions import open_conversation
from timon_core.operations.missions import conversation_outcomes, transcripts
from timon_core.operations.screen.views import announce
from timon_core.rules.screen.onboarding import TourStatus, tour_state
from timon_core.store.cards.cards import withdraw_cards
from timon_core.store.missions.missions import MissionRow
from timon_core.store.screen.screens import PreferenceRow, setup_status
from timon_core.store.team.agents import MAIN_ID, AgentRow


class Tour(Area):
    """Your main agent shows you round, and helps you to arrange your screen."""

    @read("kanban:read", people_only=True)
    def status(self) -> TourStatus:
        """Show whether the guided tour is on offer, running or over."""
        return tour_of(self._tx)

    @write("kanban:change", people_only=True)
    def start(self) -> TourStatus:
        """Start the guided tour, unless it is running."""
        tx = self._tx
        if (tour := tour_of(tx)).state != "running" or tour.mission_id is None:
            mission = guided(tx, "Guided tour", "timon-tour", "The user asks to be shown around.")
            PreferenceRow.put(tx.caller.account_id, tour="running", tour_mission_id=mission.id)
            announce(tx, "screen.tour", "The guided tour has started")
        return tour_of(tx)

    @write("kanban:read", people_only=True)
    def end(self) -> TourStatus:
        """End the guided tour, or decline it. It is not offered again, and can still be started."""
        tx, tour = self._tx, tour_of(self._tx)
        if tour.state not in ("ended", "declined"):
            state = "ended" if tour.state == "running" else "declined"
            PreferenceRow.put(tx.caller.account_id, tour=state)
            announce(tx, "screen.tour", f"The guided tour is {state}")
        if tour.state == "running":
            dismiss(tx, tour.mission_id, "The guided tour has ended.")
        return tour_of(tx)


def tour_of(tx: Transaction) -> TourStatus:
    row = PreferenceRow.of(tx.caller.account_id)
    state = tour_state(cast(Any, row.tour), setup_status().state)
    return TourStatus(state=state, mission_id=row.tour_mission_id)


def guided(tx: Transaction, title: str, skill: str, opening: str) -> MissionRow:
    """A conversation in which the main agent follows one of the product's skills."""
    mission = open_conversation(tx, AgentRow.by_id(MAIN_ID), title=title)
    mission.change(extra_skills=[skill])
    transcripts.tell(tx, mission, opening)
    return mission


def dismiss(tx: Transaction, mission_id: int | None, reason: str) -> None:
    """Leave the agent of such a conversation nothing to wait for."""
    if mission := MissionRow.first(MissionRow.id == mission_id):
        withdraw_cards(mission.id, only_blocking=False)
        conversation_outcomes.stop(tx, mission, reason)
