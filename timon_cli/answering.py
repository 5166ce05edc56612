"""Taking a person's answer to a card, line by line."""

import contextlib
import json
import re
from collections.abc import Sequence
from typing import Any

from timon_cli import layout
from timon_cli.errors import report
from timon_cli.keyboard import Abandoned, Keyboard
from timon_cli.terminal import note, say
from timon_cli.views import cards as views
from timon_core import Forbidden, InvalidInput, Timon, TimonError, Unavailable
from timon_core.records import Card
from timon_core.rules.cards import planner
from timon_core.rules.errors import show
from timon_core.rules.team.probes import lack

Json = dict[str, Any]


class _Later(Exception):
    pass


class _Cancelled(Exception):
    pass


class Answering:
    def __init__(self, timon: Timon, keyboard: Keyboard, card: Card) -> None:
        self._timon, self._keyboard, self._card = timon, keyboard, card
        self._typed: dict[str, str] = {}  # So that a refused plan need not be typed again.

    def take(self) -> bool:
        """Ask until the card is answered, here or elsewhere. False if it is left for later."""
        id = self._card.id
        with contextlib.suppress(Abandoned, _Later):
            while self._is_unanswered():
                try:
                    choice, data = self._fill()
                    self._timon.cards.answer(id, choice, data=data)
                except TimonError as error:
                    report(error, as_json=False)
        card = self._timon.cards.get(id)
        if card.choices:
            note(f"It waits in `timon inbox {id}`.")
        else:
            views.outcome(self._timon, card)
        return not card.choices

    def _fill(self) -> tuple[str, Json]:
        try:
            if self._card.kind == "question":
                note("  Give a number, your own words, or both, as in `1: but keep the tests`.")
                note("  /cancel leaves it undecided, and /later keeps it for later.")
                return "reply", {"answers": [*map(self._reply, self._card.body["questions"])]}
            choice = self._choose()
            if self._card.kind == "plan" and choice != "cancel":
                return choice, self._plan(choice)
            return choice, self._object() if choice == "submit" else {}
        except _Cancelled:
            return "cancel", {}

    def _choose(self) -> str:
        choices = self._card.choices
        for number, choice in enumerate(choices, 1):
            say(f"    {number}. {choice.label}")
        if not (word := self._ask("Your choice, or Enter for later")):
            raise _Later
        by_number = {str(number): choice.name for number, choice in enumerate(choices, 1)}
        if (name := by_number.get(word, word.lower())) not in by_number.values():
            raise InvalidInput(f"{show(word)} is none of these.", "Give a number.")
        return name

    def _reply(self, question: Json) -> Json:
        views.question(question)
        doubted = None
        while True:
            line = self._ask("Your answer")
            for number, option in enumerate(question["choices"], 1):
                named = rf"(?:{number}\.?|{re.escape(option['label'].strip())})\s*(?::(.*))?"
                if found := re.fullmatch(named, line, re.IGNORECASE):
                    return {"choice": option["label"], "text": found[1] or ""}
            if question["choices"] and line != doubted and re.fullmatch(r"\d\.?\s*(:.*)?", line):
                note(f"  There is no choice {line[0]}. To send these words, give them again.")
                doubted = line
            elif line:
                return {"text": line}

    def _object(self) -> Json:
        line = self._ask("The answer, as a JSON object")
        try:
            data: Json = json.loads(line)
        except ValueError as error:
            raise InvalidInput(
                f"{show(line)} is not JSON: {error}.", 'Give one like {"size": 3}.'
            ) from None
        return data

    def _plan(self, mode: str) -> Json:
        body, on_kanban = self._card.body, mode in planner.ON_THE_KANBAN
        data: Json = {}
        if on_kanban and not body["project"]:
            data["project"] = self._field("Project") or None
        self._show_menus()
        data |= self._settings(mode, "General", body["defaults"], in_group=False)
        general = body["defaults"] | dict(each.partition("=")[::2] for each in data["models"])
        data["groups"] = [
            {"name": name} | self._settings(mode, f"Group {name}", general, in_group=True)
            for name in (body["groups"] if on_kanban else ())
        ]
        return data

    def _show_menus(self) -> None:
        backends = self._timon.backends.list().items
        if any(each.installed is None and not each.command for each in backends):
            note("Asking the agent CLIs what they offer.")
            with contextlib.suppress(Forbidden):
                backends = self._timon.backends.refresh().items
        menus = {each.name: each.models or "its own default" for each in backends if not lack(each)}
        layout.heading("On offer")
        layout.fields(menus | {"presets": [each.name for each in self._timon.presets.list().items]})
        note("Give ROLE=BACKEND[:MODEL] for each role to change, a preset's name, or both.")
        note("Enter changes nothing, and /cancel leaves the plan undecided.")

    def _settings(self, mode: str, scope: str, defaults: Json, *, in_group: bool) -> Json:
        settings: Json = {"models": []}
        if roles := planner.roles_shown(mode, in_group=in_group, fallback=False):
            now = " ".join(f"{role}={defaults[role]}" for role in roles if role in defaults)
            inherits = " inherits the general settings" if in_group else ""
            layout.paragraph(f"{scope}{inherits}: {now}")
            settings["models"], settings["preset"] = _column(self._field(f"{scope}, models"))
        roles = planner.roles_shown(mode, in_group=in_group, fallback=True)
        line = self._field(f"{scope}, fallbacks for {', '.join(roles)}")
        settings["fallbacks"], settings["fallback_preset"] = _column(line)
        return settings

    def _field(self, name: str) -> str:
        before = self._typed.get(name, "")
        line = self._ask(f"{name} [{before}; - for none]" if before else name) or before
        self._typed[name] = "" if line == "-" else line
        return self._typed[name]

    def _ask(self, prompt: str) -> str:
        line = self._keyboard.ask(f"{prompt}> ", self._is_unanswered)
        if line == "/later":
            raise _Later
        if line == "/cancel":
            raise _Cancelled if any(c.name == "cancel" for c in self._card.choices) else _Later
        return line

    def _is_unanswered(self) -> bool:
        with contextlib.suppress(Unavailable):  # A server that restarts still has the card.
            self._card = self._timon.cards.get(self._card.id)
        return bool(self._card.choices)


def _column(line: str) -> tuple[Sequence[str], str | None]:
    """The models that a line names, and the preset that the rest of it does."""
    words = line.split()
    preset = " ".join(word for word in words if "=" not in word).strip(", ")
    return [word.strip(",") for word in words if "=" in word], preset or None
