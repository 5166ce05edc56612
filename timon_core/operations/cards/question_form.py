"""The question form."""

from timon_core.foundation.json_values import read_argument
from timon_core.foundation.transaction import Transaction
from timon_core.operations.cards.kind import Kind
from timon_core.rules.cards import questions
from timon_core.rules.cards.cards import Choice, Json, Settled


class QuestionForm(Kind):
    def choices(self, tx: Transaction) -> tuple[Choice, ...]:
        return questions.CHOICES

    def settle(self, tx: Transaction, choice: str, data: Json) -> Settled:
        if choice == "cancel":
            return questions.CANCELLED
        asked = read_argument("questions", self.card.body["questions"], questions.Questions)
        return questions.settle(asked, read_argument("data", data, questions.Answers).answers)
