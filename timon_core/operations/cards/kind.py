"""What a kind of card has to say for itself."""

from timon_core.foundation.session import Session
from timon_core.foundation.transaction import Transaction
from timon_core.rules.cards.cards import Choice, Json, Settled
from timon_core.rules.errors import Conflict
from timon_core.store.cards.cards import CardRow
from timon_core.store.missions.missions import MissionRow


class Kind:
    """A card that takes no answer. A kind that does overrides `choices` and `settle`."""

    def __init__(self, card: CardRow, mission: MissionRow) -> None:
        self.card, self.mission = card, mission

    def choices(self, tx: Transaction) -> tuple[Choice, ...]:
        """Those that the caller has now. They are asked again when one is made."""
        return ()

    def act(self, session: Session, choice: str) -> None:
        """What a choice does outside the database. If it raises, the card stays open."""

    def settle(self, tx: Transaction, choice: str, data: Json) -> Settled:
        """Check the answer and put it into effect, in the transaction that records it."""
        raise NotImplementedError

    def undo(self, tx: Transaction) -> None:
        raise Conflict(
            f"Card {self.card.id} has changed no screen, so there is nothing to undo.",
            "To say something else, write to its mission.",
        )
