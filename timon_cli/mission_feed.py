"""What is new in a mission, printed as it comes."""

import os
import sys
from collections.abc import Callable, Iterator

from timon_cli import layout
from timon_cli.terminal import Styled, end_line, line_is_open, say, say_on
from timon_cli.views import cards as views
from timon_cli.views import missions
from timon_core import Timon
from timon_core.records import Card, Entry, Mission, Remark

_SURE = 200  # So many characters in a row are not the same by chance.


def rest_of(whole: str, begun: str) -> str:
    """What is still to print of a text. The log leaves out the middle of a very long one."""
    same = len(os.path.commonprefix([whole, begun]))  # noqa: RUF071 (these are no paths)
    if same == len(begun):
        return whole[same:]
    if same < _SURE:  # It is another text, as after a model call that was tried again.
        return f"\n{whole}"
    _, found, rest = whole[same:].partition(begun[-_SURE:])
    return rest if found else whole[same:]


class Feed:
    """The agent's words and tools come from its log, and everyone else's from the transcript."""

    def __init__(self, timon: Timon, mission: Mission, before_output: Callable[[], None]) -> None:
        self._timon, self._id, self._agent = timon, mission.id, mission.agent
        self._before_output = before_output
        self._first_turn = max(mission.turns, 1) if mission.outcome is None else mission.turns + 1
        self._turn = self._first_turn  # The first that has not begun in the log so far.
        self._since = self._turn
        self._log_cursor: str | None = None
        self._remark_cursor: str | None = None
        self._speaker = ""
        self._partial = ""  # What the agent is writing, as of the last look at the log.
        self._begun = ""  # As much of it as is on the screen.
        self.sent: list[str] = []  # Already on the screen, as it was typed.
        self.open_cards: list[Card] = []

    def catch_up(self) -> None:
        page = self._timon.missions.transcript(self._id, cursor=self._remark_cursor, limit=1000)
        remarks = list(page.items)
        # What the agent did led to the notices of its turn, and follows what it was told.
        while remarks and not (remarks[0].speaker == "notice" and self._is_live(remarks[0])):
            self._remark(remarks.pop(0))
        for entry in self._entries():
            self._entry(entry)
        for remark in remarks:
            self._remark(remark)
        if page.next_cursor:
            self.catch_up()
        elif sys.stdout.isatty() and self._partial.startswith(self._begun):  # A pipe gets it whole.
            self._write_on(self._partial.removeprefix(self._begun))
            self._begun = self._partial

    def _is_live(self, remark: Remark) -> bool:
        return remark.turn is None or remark.turn >= self._first_turn

    def _entries(self) -> Iterator[Entry]:
        while True:
            log = self._timon.missions.log(self._id, turn=self._since, cursor=self._log_cursor)
            self._turn += sum(entry.kind == "run" for entry in log.items)
            self._log_cursor, self._partial = log.follow_cursor, log.partial.lstrip()
            if log.follow_cursor is None:  # It is at rest, and may be woken for another turn.
                self._since = self._turn
            yield from log.items
            if log.next_cursor is None:
                return

    def _entry(self, entry: Entry) -> None:
        if entry.kind == "run":  # The turn before may have been stopped in mid-sentence.
            self._begun = ""
        elif entry.kind == "text":
            self._text(entry.text)
        elif entry.kind == "notice":
            self._start(self._agent)
            layout.paragraph(entry.text, lead="  ", style="dim")
        elif entry.kind in ("tool", "refused"):
            self._start(self._agent)
            line = Styled(entry.text, "dim" if entry.kind == "tool" else "yellow")
            layout.table([{"entry": Styled(line.text[:300], line.style)}], indent="  ", head=False)

    def _text(self, whole: str) -> None:
        if self._begun:
            self._write_on(rest_of(whole.lstrip(), self._begun))
            end_line()
        else:
            self._start(self._agent)
            say(whole)
        self._begun = ""

    def _write_on(self, more: str) -> None:
        if more:
            self._start(self._agent)
            say_on(more if line_is_open() else more.removeprefix(" "))

    def _remark(self, remark: Remark) -> None:
        kind = remark.data.get("kind")
        if kind == "card":
            self._card(self._timon.cards.get(remark.data["card_id"]))
        elif kind == "task_returns":
            self._start(remark.author)
            for card in remark.data["returns"]:
                missions.returned(card)
        elif remark.speaker == "person" and remark.text in self.sent:
            self.sent.remove(remark.text)
            self._speaker = remark.author
        elif kind != "card_answer" and not (remark.speaker == "agent" and self._is_live(remark)):
            self._start(remark.author)
            say(Styled(remark.text, "red" if kind == "error" else "plain"))
        self._remark_cursor = str(remark.id)

    def _card(self, card: Card) -> None:
        self._speaker = ""
        if card.state == "open" and card.choices:
            self.open_cards.append(card)
        else:
            self._before_output()
            views.details(self._timon, card)

    def _start(self, speaker: str) -> None:
        self._before_output()
        if speaker != self._speaker:
            layout.heading(speaker)
        self._speaker = speaker
