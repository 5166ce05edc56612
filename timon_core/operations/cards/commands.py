"""The cards about a command."""

from timon_core.foundation.session import Session
from timon_core.foundation.transaction import Transaction
from timon_core.operations.cards.kind import Kind
from timon_core.operations.cards.terminals import terminal_of
from timon_core.rules.cards import commands
from timon_core.rules.cards.cards import Choice, Json, Settled
from timon_core.rules.cards.commands import ALLOW, DENY, PASTE, REFUSE


class _AboutACommand(Kind):
    def act(self, session: Session, choice: str) -> None:
        if choice == PASTE.name:
            with session.reading():
                project = self.mission.project()
            terminal_of(session.home, project).type(self.card.body["command"])

    def settle(self, tx: Transaction, choice: str, data: Json) -> Settled:
        return commands.SETTLED[choice]

    def _paste(self, tx: Transaction) -> tuple[Choice, ...]:
        possible = commands.can_be_typed(self.card.body["command"])
        return (PASTE,) if possible and tx.caller.holds("terminal:open") else ()


class Permission(_AboutACommand):
    def choices(self, tx: Transaction) -> tuple[Choice, ...]:
        return (ALLOW, *self._paste(tx), DENY)


class ProposedCommand(_AboutACommand):
    def choices(self, tx: Transaction) -> tuple[Choice, ...]:
        mission = self.mission
        can_act = mission.outcome != "stopped" and commands.could_run(
            self.card.body["command"],
            backend=mission.backend,
            mode=mission.permission_mode,
            driven=mission.driven,
        )
        return (*((ALLOW,) if can_act else ()), *self._paste(tx), REFUSE)
