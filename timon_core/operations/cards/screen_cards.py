"""The cards that change a screen. Only the person whose screen it is can accept one."""

from timon_core.foundation.json_values import read_result
from timon_core.foundation.transaction import Transaction
from timon_core.operations.cards.kind import Kind
from timon_core.operations.screen.nav import hide
from timon_core.operations.screen.views import Surface
from timon_core.rules.cards.cards import Choice, Json, Settled
from timon_core.rules.screen.layouts import Change

_IGNORE = Choice("ignore", "Ignore")


class _AboutTheScreen(Kind):
    yes = Choice("apply", "Apply")

    def choices(self, tx: Transaction) -> tuple[Choice, ...]:
        if self.card.state != "open":
            return ()
        own = tx.caller.account_id == self.mission.account_id
        return (self.yes, _IGNORE) if own else (_IGNORE,)

    def settle(self, tx: Transaction, choice: str, data: Json) -> Settled:
        if choice == _IGNORE.name:
            return Settled("The user has ignored it, and nothing has changed.")
        return Settled(self.accept(tx, self.card.body))

    def accept(self, tx: Transaction, body: Json) -> str:
        raise NotImplementedError


class Arrangement(_AboutTheScreen):
    def accept(self, tx: Transaction, body: Json) -> str:
        for project in body["projects"]:
            surface = Surface(tx, body["view"], project)
            surface.keep(surface.after(read_result(body["change"], Change)))
        return "The user has applied it, and the screen is rearranged."


class MenuChange(_AboutTheScreen):
    def accept(self, tx: Transaction, body: Json) -> str:
        hide(tx, body["hidden"])
        return "The user has applied it, and the menu is changed."


class Destination(_AboutTheScreen):
    yes = Choice("go", "Go there")

    def accept(self, tx: Transaction, body: Json) -> str:
        return f"The user has gone to {body['path']}."
