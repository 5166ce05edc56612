"""What a running turn and Timon tell each other."""

from collections.abc import Sequence
from typing import Annotated

from timon_core.rules.lazy import frozen
from timon_core.rules.missions.turns import Spend
from timon_core.rules.values import AtMost, Id


@frozen(kw_only=True)
class Progress:
    """It tells all so far, so one that is lost or repeated does no harm."""

    spend: Spend = Spend()
    heard: Annotated[Sequence[Id], AtMost(10_000)] = ()  # The messages that the model was given.


@frozen
class Allowance:
    """What the turn may use in all, given what others have used by now. Null is no cap."""

    tokens: float | None = None
    cost_usd: float | None = None

    def has_room(self, spend: Spend) -> bool:
        tokens = (spend.input_tokens or 0) + (spend.output_tokens or 0)
        pairs = (tokens, self.tokens), (spend.cost_usd or 0, self.cost_usd)
        # Sums of dollars are rounded to millionths.
        return all(most is None or used < most - 1e-6 for used, most in pairs)


@frozen
class Message:
    id: int
    text: str


@frozen(kw_only=True)
class ProgressReply:
    allowance: Allowance
    messages: Sequence[Message]  # Those that the model has yet to be given.
    before: Spend  # What earlier turns have used in the same session.
