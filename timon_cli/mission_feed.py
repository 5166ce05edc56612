"""What is new in a mission, printed as it comes."""

from collections.abc import Callable, Iterator

from timon_cli import layout
from timon_cli.terminal import Styled, say
from timon_cli.views import cards as views
from timon_cli.views import missions
from timon_core import Timon
from timon_core.records import Card, Entry, Mission, Remark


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

    def _is_live(self, remark: Remark) -> bool:
        return remark.turn is None or remark.turn >= self._first_turn

    def _entries(self) -> Iterator[Entry]:
        while True:
            log = self._timon.missions.log(self._id, turn=self._since, cursor=self._log_cursor)
            self._turn += sum(entry.kind == "run" for entry in log.items)
            self._log_cursor = log.follow_cursor
            if log.follow_cursor is None:  # It is at rest, and may be woken for another turn.
                self._since = self._turn
            yield from log.items
            if log.next_cursor is None:
                return

    def _entry(self, entry: Entry) -> None:
        if entry.kind == "text":
            self._start(self._agent)
            say(entry.text)
        elif entry.kind in ("tool", "refused"):
            self._start(self._agent)
            line = Styled(entry.text, "dim" if entry.kind == "tool" else "yellow")
            layout.table([{"entry": Styled(line.text[:300], line.style)}], indent="  ", head=False)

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
