"""Showing the guesses, and asking a person to confirm or edit them."""

import contextlib
import importlib

from attrs import evolve

from timon_cli import layout
from timon_cli.errors import report
from timon_cli.init.registering import check_answer, command_for, register
from timon_cli.terminal import Styled, harmless, say
from timon_core import Conflict, InvalidInput, Timon
from timon_core.records import Guess, Guesses, Project

_MAY_BE_EMPTY = ("setup", "check", "copy", "forge", "daily_budget")
_FROM_THE_BASE = ("setup", "check", "merge_style")


def _label(guess: Guess) -> str:
    return guess.name.replace("_", " ")


def show(found: Guesses) -> None:
    width = max(len(_label(each)) for each in found.guesses) + 2
    margin, slug = " " * width, str(found.guesses[0].value)
    for guess in found.guesses:
        lead = Styled(f"{_label(guess):{width}}", "bold")
        say(lead, guess.value or "none", Styled(f"  ({guess.source})", "dim"))
        if guess.note:
            layout.paragraph(guess.note, lead=margin, style="yellow")
        if guess.offer:
            to = "To use that" if guess.name in ("setup", "check") else f"For {guess.offer}"
            say(margin, f"{to}: ", Styled(command_for(guess, slug), "cyan"))


def confirm_and_register(timon: Timon, found: Guesses) -> Project | None:
    """None if the person declines. A refused answer is asked again, and the others stay."""
    with contextlib.suppress(ImportError):  # Some builds of Python lack it.
        importlib.import_module("readline")
    answers: dict[str, str | None] = {}
    say()
    choice = _choose("Use these? [Y]es, [e]dit, [n]o: ", ("yes", "edit", "no"), "yes")
    if choice == "no":
        return None
    for guess in found.guesses if choice == "yes" else ():
        if guess.offer and agrees(f"Set {_label(guess)} to {guess.offer}?"):
            answers[guess.name] = guess.offer
    while True:
        if choice == "edit":
            try:
                found = _edit(timon, found, answers)
            except EOFError:
                say()
                return None
        try:
            return register(timon, found, answers)
        except (InvalidInput, Conflict) as error:
            report(error, as_json=False)
            choice = "edit"


def _edit(timon: Timon, found: Guesses, answers: dict[str, str | None]) -> Guesses:
    say(Styled("Enter keeps what is in brackets, and `none` empties it.", "dim"))
    for place in range(1 if found.project else 0, len(found.guesses)):
        guess = found.guesses[place]
        held = answers.get(guess.name, guess.value)
        while typed := input(harmless(f"{_label(guess)} [{held or 'none'}]: ")).strip():
            value = None if typed.lower() == "none" and guess.name in _MAY_BE_EMPTY else typed
            try:
                check_answer(timon, guess.name, value)
                if guess.name == "base" and not found.project:
                    found = _on_base(timon, found, typed)
            except InvalidInput as error:
                report(error, as_json=False)
                continue
            answers[guess.name] = value
            break
    return found


def _on_base(timon: Timon, found: Guesses, base: str) -> Guesses:
    pairs = zip(found.guesses, timon.projects.guess(cwd=found.cwd, base=base).guesses, strict=True)
    guesses = tuple(new if new.name in _FROM_THE_BASE else old for old, new in pairs)
    return evolve(found, guesses=guesses)


def agrees(question: str) -> bool:
    return _choose(f"{question} [y/N]: ", ("yes", "no"), "no") == "yes"


def _choose(prompt: str, choices: tuple[str, ...], default: str) -> str:
    while True:
        try:
            typed = input(harmless(prompt)).strip().lower() or default
        except EOFError:
            say()
            return "no"
        if chosen := next((each for each in choices if each.startswith(typed)), None):
            return chosen
