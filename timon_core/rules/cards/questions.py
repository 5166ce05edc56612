"""The form `question`: a one-off decision."""

from collections.abc import Sequence
from typing import Annotated, Literal

from timon_core.rules.cards.cards import Caption, Choice, Settled
from timon_core.rules.errors import InvalidInput, show, some
from timon_core.rules.lazy import frozen
from timon_core.rules.values import AtMost, Line, Text, not_empty

_Wording = Annotated[str, not_empty(4000)]


@frozen(kw_only=True)
class Option:
    label: Line
    description: Caption = ""
    done_by: Literal["agent", "user"] | None = None


@frozen(kw_only=True)
class Question:
    question: _Wording
    tab: Annotated[str, Text(40)] = ""
    choices: Annotated[Sequence[Option], AtMost(4)] = ()


@frozen(kw_only=True)
class Answer:
    choice: str | None = None
    text: str = ""


@frozen(kw_only=True)
class Answers:
    answers: Sequence[Answer]


Questions = Annotated[Sequence[Question], AtMost(4)]

CHOICES = (Choice("reply", "Send reply"), Choice("cancel", "Cancel"))
CANCELLED = Settled(
    "The user did not decide. That is no refusal: rephrase, or go on and state your assumption."
)

FORMER_NAMES = (
    "The tools ask_user and ask_series_plan of the server timon_permission are now question and "
    "kanban_plan of timon_ask. Where your instructions name the former, use these."
)


def check_questions(questions: Sequence[Question]) -> None:
    if not questions:
        raise InvalidInput("The form has no question.", "Give one to four.")
    for each in questions:
        labels = [_key(option.label) for option in each.choices]
        if len(labels) == 1 or len(set(labels)) < len(labels):
            fault = "one choice" if len(labels) == 1 else "a label twice"
            raise InvalidInput(
                f"{show(each.question)} has {fault}.",
                "Give two to four different choices, or none for an open question.",
            )


def settle(questions: Sequence[Question], answers: Sequence[Answer]) -> Settled:
    if len(answers) != len(questions):
        raise InvalidInput(
            f"The form takes {len(questions)} in answers, and {len(answers)} are given.",
            "Give one answer for each question, in their order.",
        )
    given = [
        {"question": each.question, "choice": _ticked(each, answer), "text": answer.text.strip()}
        for each, answer in zip(questions, answers, strict=True)
    ]
    return Settled("The user has replied.", {"answers": given})


def _ticked(question: Question, answer: Answer) -> str | None:
    labels = {_key(option.label): option.label for option in question.choices}
    cure = f"Choose one of {some(labels.values())}, or write" if labels else "Write"
    if not answer.choice:
        if answer.text.strip():
            return None
        raise InvalidInput(f"{show(question.question)} has no answer.", f"{cure} some text.")
    if _key(answer.choice) not in labels:
        raise InvalidInput(
            f"{show(answer.choice)} is not a choice of {show(question.question)}.",
            f"{cure} it as text.",
        )
    return labels[_key(answer.choice)]


def _key(label: str) -> str:
    return label.strip().casefold()
