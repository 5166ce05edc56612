"""`timon inbox`: all that waits for the user."""

import contextlib
import sys

from timon_cli import layout
from timon_cli.answering import Answering
from timon_cli.flags import arguments_from
from timon_cli.keyboard import keyboard
from timon_cli.parser import Options, Parser
from timon_cli.terminal import say, say_json
from timon_cli.views import cards as views
from timon_cli.views.inbox import needs
from timon_core import Timon
from timon_core.foundation.json_values import to_json
from timon_core.records import Card


def add_flags(parser: Parser) -> None:
    parser.add_argument("id", metavar="ID", nargs="?", help="Answer only the card with this id.")
    parser.add_argument("--list", action="store_true", help="List, and ask nothing.")


def execute(options: Options, *, as_json: bool) -> int:
    with Timon.from_environment() as timon:
        if "id" in options:
            card = timon.cards.get(**arguments_from(options, Timon.operation("cards.get")))
            if as_json:
                say_json(to_json(card))
            elif card.choices and "list" not in options:
                _answer(timon, [card])
            else:
                views.details(timon, card)
            return 0
        inbox = timon.inbox.get()
        if as_json:
            say_json(to_json(inbox))
            return 0
        if not inbox.needs:
            say("Nothing needs you.")
        needs(inbox)
        if "list" not in options and sys.stdin.isatty() and sys.stdout.isatty():
            _answer(timon, list(inbox.items))
    return 0


def _answer(timon: Timon, cards: list[Card]) -> None:
    with keyboard() as keys:
        with contextlib.suppress(EOFError):
            for card in cards:
                views.face(card)
                Answering(timon, keys, card).take()
        keys.make_way()
    if cards and not timon.queue.status().engine_running:
        layout.paragraph("An agent that has ended its turn hears you once `timon run` runs.")
