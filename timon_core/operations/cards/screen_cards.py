"""The cards that change a screen. Only the person whose screen it is can accept one."""

from typing import Any

from timon_core.foundation.json_values import read_result, to_json
from timon_core.foundation.transaction import Transaction
from timon_core.operations.cards.kind import Kind
from timon_core.operations.screen.nav import hide, menu_of
from timon_core.operations.screen.views import Surface
from timon_core.rules.cards.cards import Choice, Json, Settled
from timon_core.rules.errors import Conflict, Forbidden
from timon_core.rules.screen.layouts import Change, Layout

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


class _Undoable(_AboutTheScreen):
    """Its body keeps the screen as it was before, and as the card left it."""

    def settle(self, tx: Transaction, choice: str, data: Json) -> Settled:
        if choice == _IGNORE.name:
            return super().settle(tx, choice, data)
        before, settled = self.state(tx), super().settle(tx, choice, data)
        self.card.change(body=self.card.body | {"undo": [before, self.state(tx)]})
        return settled

    def undo(self, tx: Transaction) -> None:
        card = self.card
        if card.choice != self.yes.name or "undo" not in card.body:
            return super().undo(tx)
        if tx.caller.account_id != self.mission.account_id:
            raise Forbidden(f"Card {card.id} is about another account's screen.", "Ask its owner.")
        before, after = card.body["undo"]
        if self.state(tx) != after:
            raise Conflict(
                f"The screen has changed since card {card.id}, and those changes would be lost.",
                "Undo the later ones first, or arrange it by hand under Appearance.",
            )
        return self.put_back(tx, before)

    def state(self, tx: Transaction) -> Any:
        raise NotImplementedError

    def put_back(self, tx: Transaction, state: Any) -> None:
        raise NotImplementedError


class Arrangement(_Undoable):
    def accept(self, tx: Transaction, body: Json) -> str:
        for surface in self._surfaces(tx):
            surface.keep(surface.after(read_result(body["change"], Change)))
        return "The user has applied it, and the screen is rearranged."

    def state(self, tx: Transaction) -> Any:
        return [to_json(surface.layout) for surface in self._surfaces(tx)]

    def put_back(self, tx: Transaction, state: Any) -> None:
        for surface, layout in zip(self._surfaces(tx), state, strict=True):
            surface.keep(read_result(layout, Layout))

    def _surfaces(self, tx: Transaction) -> list[Surface]:
        return [Surface(tx, self.card.body["view"], each) for each in self.card.body["projects"]]


class MenuChange(_Undoable):
    def accept(self, tx: Transaction, body: Json) -> str:
        hide(tx, body["hidden"])
        return "The user has applied it, and the menu is changed."

    def state(self, tx: Transaction) -> Any:
        return list(menu_of(tx).hidden)

    def put_back(self, tx: Transaction, state: Any) -> None:
        hide(tx, state)


class Destination(_AboutTheScreen):
    yes = Choice("go", "Go there")

    def accept(self, tx: Transaction, body: Json) -> str:
        return f"The user has gone to {body['path']}."
