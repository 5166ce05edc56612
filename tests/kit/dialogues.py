"""A dialogue with no bridge around it, as for playing it what a CLI once said."""

import tempfile
from datetime import UTC, datetime
from pathlib import Path

from timon_core.backends import driver_for
from timon_core.backends.driver import Output
from timon_core.backends.live import events
from timon_core.backends.live.dialogue import dialogue_for
from timon_core.backends.streams import event_of
from timon_core.backends.turn_rights import Turn
from timon_core.rules.missions.live_turns import Allowance
from timon_core.rules.team.agents import Backend, Trust

RECORDED = Path(__file__).parents[1] / "core/backends/recorded"
NOW = datetime(2026, 12, 25, 16, 12, 7, tzinfo=UTC)
ACP_AGENTS = {
    name: Backend(name="mine", command=command, acp=True)
    for name, command in {"copilot": "copilot --acp", "opencode": "opencode acp"}.items()
}


def invocation(backend, folder, **fields):
    turn = {"binary": backend.name, "folder": folder, "cwd": folder, "env": {}, "grants": []}
    turn |= {"instructions": "Work.", "prompt": "# Task #1 (chore): Try", "mcp_servers": {}}
    turn |= {"resume": None, "model": None, "trust": Trust.EDIT, "purpose": "edit", "check": None}
    return driver_for(backend).invocation(Turn(**turn | fields))


class Desk:
    """Stands where the bridge does, and keeps all that the dialogue gives it."""

    def __init__(self, backend, live=None, allowance=None, now=NOW, before=(), **fields):
        with tempfile.TemporaryDirectory() as folder:
            live = live or invocation(backend, Path(folder), **fields).live
        self.allowance, self._now, self._driver = allowance or Allowance(), now, driver_for(backend)
        self.sent, self.spool, self.shown, self.booked, self.messages_heard = [], [], [], [], []
        self.dialogue = dialogue_for(live.dialogue, {**live.opening, "before": dict(before)}, self)

    def play(self, lines):
        self.dialogue.begin()
        for line in lines:
            self.dialogue.hear(event_of(line))
        self.dialogue.close()
        return self

    def ending(self, code=1, stderr=""):
        facts = {"exit_code": code, "stderr_tail": stderr, "folder": RECORDED, "now": self._now}
        return self._driver.ending(Output(lines=self.spool, **facts))

    def log(self):
        return [entry for line in self.spool for entry in self._driver.entries(line)]

    def send(self, message):
        self.sent.append(message)

    def hang_up(self):
        pass

    def tell(self, event, **fields):
        self.spool.append(events.line_of(event, **fields))

    def show(self, partial):
        self.shown.append(partial)

    def book(self, spend):
        self.booked.append(spend)
        return self.allowance.has_room(spend)

    def heard(self, id):
        self.messages_heard.append(id)

    def now(self):
        return self._now


def recording(case):
    return (RECORDED / f"{case}.jsonl").read_text().splitlines()


def replay(case, lines=None, **options):
    """`case` is such as `codex/tools`."""
    resume = "gone" if case.endswith("session-unknown") else None
    desk = Desk(Backend(name=case.partition("/")[0]), resume=resume, **options)
    return desk.play(recording(case) if lines is None else lines)
