"""The conversation in which the main agent builds itself."""

from timon_core.foundation.operation import read, write
from timon_core.foundation.session import Area
from timon_core.foundation.transaction import Transaction
from timon_core.operations.cards.kind import Kind
from timon_core.operations.cards.new_cards import raise_card, status_of
from timon_core.operations.screen.tour import dismiss, guided
from timon_core.operations.team.identity import Identity
from timon_core.rules.actions import TEXT, Hint, partial_action
from timon_core.rules.cards.cards import Caption, CardStatus, Choice, Json, Settled
from timon_core.rules.errors import Conflict
from timon_core.rules.screen.onboarding import (
    OBJECTIVE,
    SOUL,
    Objective,
    SetupStatus,
    check_in_setup,
)
from timon_core.rules.team.identity import IdentityDoc
from timon_core.rules.values import Reason
from timon_core.store.missions.missions import MissionRow
from timon_core.store.missions.transcripts import last_answer
from timon_core.store.screen.screens import SetupRow, setup_status
from timon_core.store.team.agents import AvatarRow


class Portrait(Kind):
    """A picture is too large for an answer, so it is set first, with `avatars.set`."""

    def choices(self, tx: Transaction) -> tuple[Choice, ...]:
        return Choice("set", "The picture is set"), Choice("dismiss", "Not now")

    def settle(self, tx: Transaction, choice: str, data: Json) -> Settled:
        if choice == "dismiss":
            return Settled("The user gives you no picture for now.")
        if AvatarRow.first(AvatarRow.agent_id == self.mission.agent_id) is None:
            name = setup_status().agent
            raise Conflict(
                f"{name} has no picture yet.",
                f"First give it one with `timon agent set-avatar {name} IMAGE`.",
            )
        return Settled("The user has set your picture.")


class Setup(Area):
    """The main agent's picture and character, which it works out with you once."""

    @read("kanban:read", people_only=True)
    def status(self) -> SetupStatus:
        """Show whether the setup conversation is pending, done or skipped."""
        return setup_status()

    @write("agents:manage", people_only=True)
    def start(self) -> SetupStatus:
        """Open the setup conversation with the main agent, unless it is open."""
        status = setup_status()
        if status.state == "done":
            raise Conflict(
                f"{status.agent} is set up already.",
                Hint(
                    "Change it with {}.",
                    partial_action("identity.put", name=status.agent, doc="SOUL.md", content=TEXT),
                ),
            )
        if (
            status.state == "skipped"
            or status.mission_id is None
            or self._is_stuck(status.mission_id)
        ):
            dismiss(self._tx, status.mission_id, "The setup goes on in a new conversation.")
            mission = guided(self._tx, "Setup", "timon-setup", "The user is here to set you up.")
            return self._become("pending", mission.id)
        return status

    @write("agents:manage", people_only=True)
    def skip(self) -> SetupStatus:
        """Do without the setup conversation. It can still be started later."""
        status = setup_status()
        if status.state != "pending":
            return status
        dismiss(self._tx, status.mission_id, "The setup is skipped.")
        return self._become("skipped", None)

    @write("agents:manage")
    def request_avatar(self, *, note: Caption = "") -> CardStatus:
        """Ask the user for your picture, in the setup conversation. The answer comes as a message.

        Args:
            note: What you would like.
        """
        self._under_way()
        title, body = "Choose my picture", {"note": note}
        return status_of(raise_card(self._tx, "avatar", title, body, subject="avatar"))

    @write("agents:manage")
    def set_soul(self, *, content: Reason, objective: Objective | None = None) -> IdentityDoc:
        """Write your character, SOUL.md, in the setup conversation. Call again to refine it.

        Args:
            content: Plain Markdown from what the user told you, at most 20,000 characters.
            objective: What the user expects of you, in a sentence or two.
        """
        agent, docs = self._under_way().agent, Identity(self._port)
        if objective:
            docs.put(agent, OBJECTIVE, content=objective)
        return docs.put(agent, SOUL, content=content)

    @write("agents:manage")
    def finish(self) -> SetupStatus:
        """End the setup conversation. Your card appears on the user's cockpit."""
        return self._become("done", self._under_way().mission_id)

    def _is_stuck(self, mission_id: int) -> bool:
        """Whether it has yet to answer, on a backend that its agent no longer runs on."""
        mission = MissionRow.by_id(mission_id)
        wanted = mission.agent().backend or self._tx.settings.default_backend
        return mission.choices[0][0] != wanted and last_answer(mission_id) is None

    def _under_way(self) -> SetupStatus:
        """Refuses any caller but the mission of the setup conversation."""
        check_in_setup(self._tx.caller, status := setup_status())
        return status

    def _become(self, state: str, mission_id: int | None) -> SetupStatus:
        SetupRow.insert(id=1, state=state, mission_id=mission_id).on_conflict_replace().execute()
        self._tx.record("screen.setup", f"The main agent's setup is {state}")
        return setup_status()
