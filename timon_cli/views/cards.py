"""Cards."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from timon_cli import layout
from timon_cli.terminal import Styled, say
from timon_cli.views import screen

if TYPE_CHECKING:
    from timon_core import Timon
    from timon_core.records import Card, CardStatus

_DOES = {
    "question": "asks",
    "plan": "proposes a plan",
    "permission": "asks for leave",
    "terminal": "proposes a command",
    "arrangement": "proposes an arrangement",
    "menu": "proposes a menu",
    "page": "proposes a page",
    "avatar": "asks for a picture",
}
_DONE_BY = {"agent": "[Agent] ", "user": "[You] "}


def row(card: Card) -> dict[str, object]:
    named = {"id": card.id, "kind": card.kind, "agent": card.agent, "project": card.project}
    return named | {"state": card.choice or card.state, "title": card.title}


def details(_: Timon, card: Card) -> None:
    face(card)
    for each in card.body["questions"] if card.kind == "question" else ():
        question(each)
    say()
    if card.choices:
        names = "|".join(choice.name for choice in card.choices)
        layout.paragraph(
            f"Answer with `timon inbox {card.id}`, or `timon card answer {card.id} {names}`."
        )
    elif card.state != "shown":
        outcome(_, card)


def outcome(_: Timon, card: Card) -> None:
    if card.choice is None:
        say(f"Card {card.id} is {card.state}.")
        return
    say(f"Card {card.id} is answered by {card.answered_by}: {card.choice}.")
    answer = card.answer or {}
    if card.choice == "paste":
        attach = f"timon terminal {card.project or '--no-project'}"
        layout.paragraph(f"It is typed, without Enter, in `{attach}`.")
    elif card.kind == "question":
        for each in answer.get("answers", ()):
            given = ": ".join(filter(None, (each["choice"], each["text"])))
            layout.paragraph(f"{each['question']} {given}", lead="  ")
    elif card.kind == "plan":
        for skipped in answer.get("skipped", ()):
            layout.paragraph(f"Skipped {skipped}", lead="  ", style="yellow")
    elif answer:
        layout.quoted(json.dumps(answer, indent=2, ensure_ascii=False))


def face(card: Card) -> None:
    """All but a form's questions, which are put one at a time."""
    body, where = card.body, f" in {card.project}" if card.project else ""
    layout.heading(f"Card {card.id}: {card.agent}{where} {_DOES.get(card.kind, 'shows')}")
    if card.kind in ("permission", "terminal"):
        # In full, and never wrapped: it is what the person allows.
        arguments = json.dumps(body.get("input"), indent=2, ensure_ascii=False)
        layout.quoted(body["command"] or f"{body['tool']} {arguments}")
        if body.get("note"):
            layout.paragraph(body["note"], lead="  ", style="dim")
    elif card.kind != "question":
        layout.paragraph(card.title, lead="  ")
    if card.kind == "plan":
        _parts(body)
    elif card.kind in ("arrangement", "menu", "page", "avatar"):
        screen.proposed(card)
    elif card.kind in ("media", "document"):
        name = "FILE" if card.kind == "media" else f"card-{card.id}.html"
        layout.paragraph(f"Save it with `timon card content {card.id} > {name}`.", lead="  ")


def question(asked: dict[str, Any]) -> None:
    layout.paragraph(asked["question"], lead=f"  {asked['tab']}: " if asked["tab"] else "  ")
    for number, option in enumerate(asked["choices"], 1):
        text = ": ".join(filter(None, (option["label"], option["description"])))
        layout.paragraph(_DONE_BY.get(option["done_by"], "") + text, lead=f"    {number}. ")


def status(_: Timon, result: CardStatus) -> None:
    say(f"Card {result.card_id}: {result.message}")
    if result.answer:
        say(json.dumps(result.answer, indent=2, ensure_ascii=False))


def _parts(body: dict[str, Any]) -> None:
    for group in (*body["groups"], None):
        parts = [part for part in body["parts"] if part["group"] == group]
        if parts and body["groups"]:
            say(Styled(f"  {group or 'Other workstreams'}", "dim"))
        for part in parts:
            after = f" (after {', '.join(part['after'])})" if part["after"] else ""
            layout.paragraph(part["title"] + after, lead="    - ")
