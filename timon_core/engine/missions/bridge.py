"""The process beside a live agent, outside its wall. Its keeper starts it, so it needs no engine.

It holds the dialogue with the CLI, writes the spool, books each model call before it reads on,
and passes on messages.
"""

import contextlib
import json
import math
import os
import queue
import signal
import sys
import time
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NoReturn

import attrs

from timon_core.backends.live import events
from timon_core.backends.live.dialogue import dialogue_for
from timon_core.backends.streams import event_of
from timon_core.foundation.callers import Local
from timon_core.foundation.session import Session
from timon_core.host.missions.channels import OPEN, Frames, Http, Lines
from timon_core.host.missions.jobs import Job
from timon_core.operations.board.live_turns import exchange
from timon_core.rules.board.prices import Call, spend_of_call
from timon_core.rules.errors import TimonError
from timon_core.rules.missions.live_turns import Progress, ProgressReply
from timon_core.rules.missions.turns import Spend

Ledger = Callable[[Progress], ProgressReply]

_GLANCE = 0.05  # Seconds, like those below.
_SHOW_EVERY = 0.1
_SIGN_OF_LIFE = 1.0
_TO_START = 30.0  # A CLI that hangs at its start holds up the others no longer.
_TO_LEAVE = 4.0  # For a CLI to report its last call, and to end.
_ASK_AGAIN = 5.0  # After the ledger has failed.


class Bridge:
    def __init__(self, order: Mapping[str, Any], ledger: Ledger, descriptors: list[int]) -> None:
        self._job = Job(Path(os.environ["TIMON_RUN"]))
        self._ledger, self._progress = ledger, Progress()
        self._reply = ledger(self._progress)
        self._began, self._ask_at = time.monotonic(), math.inf
        self._sent: dict[int, str] = {}
        self._partial = self._shown = ""
        self._shown_at = self._told_at = 0.0
        self._is_told_to_stop = False
        opening = {**order["opening"], "before": attrs.asdict(self._reply.before)}
        self._dialogue = dialogue_for(order["dialogue"], opening, self)
        from_cli, to_cli, *self._start_lock = descriptors
        if (kind := self._dialogue.channel) == "http":
            self._channel: Lines = Http(from_cli, to_cli, self._job, opening["login"])
        else:
            self._channel = (Frames if kind == "frames" else Lines)(from_cli, to_cli)

    def run(self) -> bool:
        """Says whether the dialogue has come to an end."""
        dialogue, leave_at = self._dialogue, math.inf
        signal.signal(signal.SIGTERM, lambda *_: setattr(self, "_is_told_to_stop", True))
        while time.monotonic() < leave_at:
            with contextlib.suppress(queue.Empty):
                if (message := self._channel.receive(_GLANCE)) is None:
                    break
                self._take(message)
            if self._is_told_to_stop:
                dialogue.halt("stopped")
            if dialogue.halted or dialogue.ended:
                leave_at = min(leave_at, time.monotonic() + _TO_LEAVE)
            self._attend()
        dialogue.close()
        if self._ask_at == 0:
            self._exchange()
        return dialogue.ended

    def _take(self, message: bytes) -> None:
        if message == OPEN:
            self._let_others_start()
            if not self._dialogue.halted:
                self._dialogue.begin()
            spend_of_call(Call(model="gpt", read=0, written=0))  # Loads the prices meanwhile.
            return
        self._dialogue.hear(event_of(message.decode(errors="replace")))
        if time.monotonic() > self._told_at + _SIGN_OF_LIFE:
            self.tell("alive")  # Its keeper ends a turn whose spool stands still.

    def _let_others_start(self) -> None:
        while self._start_lock:
            os.close(self._start_lock.pop())

    def _attend(self) -> None:
        dialogue, now = self._dialogue, time.monotonic()
        if now > self._began + _TO_START:
            self._let_others_start()
        if dialogue.ended:
            self._channel.hang_up()
        elif dialogue.halted and dialogue.command_marker:
            self._job.end_commands(dialogue.command_marker)
        if self._job.take_ring() or now > self._ask_at:
            self._exchange()
        self._pass_on_messages()
        if self._partial != self._shown and now > self._shown_at + _SHOW_EVERY:
            self._job.show(self._partial)
            self._shown, self._shown_at = self._partial, now

    def _pass_on_messages(self) -> None:
        dialogue = self._dialogue
        for message in self._reply.messages:
            is_at_work = not (dialogue.halted or dialogue.ended) and dialogue.takes_messages
            if is_at_work and message.id not in self._sent:
                self._sent[message.id] = message.text
                dialogue.steer(message.id, message.text)

    def _exchange(self) -> None:
        """While the ledger is out of reach, the last allowance holds."""
        if time.monotonic() < self._ask_at < math.inf:
            return
        try:
            self._reply, self._ask_at = self._ledger(self._progress), math.inf
        except TimonError:
            self._ask_at = time.monotonic() + _ASK_AGAIN

    def send(self, message: Mapping[str, Any]) -> None:
        self._channel.send(message)

    def hang_up(self) -> None:
        self._channel.hang_up()

    def tell(self, event: str, **fields: object) -> None:
        self._told_at = time.monotonic()
        print(events.line_of(event, **fields), flush=True)

    def show(self, partial: str) -> None:
        self._partial = partial
        if self._shown and not partial:  # At once, or a reader would find the text twice.
            self._job.show("")
            self._shown = ""

    def book(self, spend: Spend) -> bool:
        self._progress = attrs.evolve(self._progress, spend=spend)
        if not self._reply.allowance.has_room(spend):
            self._ask_at = 0  # The CLI is stopped first, since a write takes time.
            return False
        self._exchange()
        if has_room := self._reply.allowance.has_room(spend):
            self._pass_on_messages()
        return has_room

    def heard(self, id: int) -> None:
        if id in self._sent:
            self.tell("said", text=self._sent[id])
            self._progress = attrs.evolve(self._progress, heard=(*self._progress.heard, id))
            self._exchange()

    def now(self) -> datetime:
        return datetime.now(UTC)


def serve(ledger_of: Callable[[Mapping[str, Any]], Ledger]) -> NoReturn:
    order = json.load(sys.stdin)
    ended = Bridge(order, ledger_of(order["ledger"]), [*map(int, sys.argv[1:])]).run()
    os._exit(0 if ended else 1)  # Its threads may be reading.


def _own_ledger(address: Mapping[str, Any]) -> Ledger:
    session = Session.open(address["home"], None).acting_as(Local.ENGINE)

    def ledger(progress: Progress) -> ProgressReply:
        with session.writing() as tx:
            return exchange(tx, address["run_id"], progress)

    return ledger


if __name__ == "__main__":
    serve(_own_ledger)
