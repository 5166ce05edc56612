"""`timon chat`: a conversation in the terminal."""

import contextlib
import os
import re
import threading
import time
import uuid
from collections.abc import Iterator

from timon_cli.answering import Answering
from timon_cli.current_project import project_here
from timon_cli.errors import UsageError, report
from timon_cli.keyboard import Keyboard, keyboard
from timon_cli.layout import paragraph
from timon_cli.mission_feed import Feed
from timon_cli.parser import Options, Parser
from timon_cli.progress import warnings_as_lines
from timon_cli.terminal import note
from timon_cli.views import cards as views
from timon_core import Timon, TimonError, Unavailable
from timon_core.records import Mission

_KEYS = "/stop ends its turn, /cards brings back open cards, and /quit or Ctrl-D leaves."
_POLL = 0.2  # Seconds.
_OUTAGE = 120  # Seconds for which a server may be away.
_SETTINGS = ("project", "backend", "model", "permission_mode")


def add_flags(parser: Parser) -> None:
    doc = "The agent. By default, the orchestrator of this folder's project, or your main agent."
    parser.add_argument("agent", metavar="AGENT", nargs="?", help=doc)
    parser.add_argument("--mission", type=int, metavar="ID", help="Go on with this conversation.")
    spawn = Timon.operation("missions.spawn").parameters
    for name in _SETTINGS:
        word = name.rpartition("_")[2].upper()
        parser.add_argument(f"--{name.replace('_', '-')}", metavar=word, help=spawn[name].doc)


def execute(options: Options, *, as_json: bool) -> int:
    if as_json:
        cure = "In a script, use `timon spawn` and `timon mission wait`."
        raise UsageError("`timon chat` has no JSON form.", cure)
    if "mission" in options and len(options) > 1:
        cure = "Give --mission alone, or leave it out to start another."
        raise UsageError(f"Mission {options['mission']} has its agent and its settings.", cure)
    with Timon.from_environment() as timon, keyboard() as keys:
        chat = _Chat(timon, keys, options)
        with _engine(timon), contextlib.suppress(EOFError, KeyboardInterrupt):
            chat.run()
        return chat.leave()


@contextlib.contextmanager
def _engine(timon: Timon) -> Iterator[None]:
    """A local chat keeps an engine of its own, which takes over if another leaves."""
    running = timon.queue.status().engine_running
    if os.environ.get("TIMON_URL"):
        if not running:
            note("That server has no engine. Nobody answers until `timon run` runs on its machine.")
        yield
        return
    if not running:
        note("No engine was running, so this chat is one: it also starts the board's tasks.")

    def run() -> None:
        with timon:
            try:
                timon.engine.run()
            except TimonError as error:
                report(error, as_json=False)

    engine, thread = timon.engine, threading.Thread(target=run, daemon=True)
    with warnings_as_lines():
        thread.start()
        try:
            yield
        finally:
            engine.shutdown()
            thread.join()


class _Chat:
    _feed: Feed  # Once there is a mission.

    def __init__(self, timon: Timon, keys: Keyboard, options: Options) -> None:
        self._timon, self._keyboard = timon, keys
        self._mission: Mission | None = None
        self._unsent: str | None = None
        self._key = ""  # Of the unsent line, which an outage may have us send twice.
        self._told_wait: str | None = None
        self._card_left = False
        if "mission" in options:
            self._agent = self._follow(timon.missions.get(options["mission"])).agent
        else:
            self._settings = dict(options)
            spawn = Timon.operation("missions.spawn")
            if "project" not in options and (here := project_here(timon, spawn, options)):
                self._settings["project"] = here
            named = self._settings.pop("agent", None)
            project = self._settings.get("project")
            self._agent = timon.agents.get(named).name if named else _orchestrator(timon, project)
        if self._keyboard.interactive:
            paragraph(f"You are talking to {self._agent}. {_KEYS}")

    def run(self) -> None:
        away_since = None
        while True:
            try:
                self._step()
                away_since = None
            except Unavailable as error:
                if away_since is None:
                    self._tell(f"{error.message} Trying again.")
                away_since = away_since or time.monotonic()
                if time.monotonic() > away_since + _OUTAGE:
                    raise
                time.sleep(_POLL)

    def leave(self) -> int:
        self._keyboard.make_way()
        if (mission := self._mission) is None:
            return 0
        if mission.outcome is None:
            note(f"{self._agent} is not done. `timon mission kill {mission.id}` stops it.")
        board = self._timon.queue.status()
        if (board.busy or board.working) and not board.engine_running:
            note("The board's work goes on once `timon run` runs.")
        note(f"Come back with `timon chat --mission {mission.id}`.")
        return 1 if mission.outcome == "failed" or mission.waiting else 0

    def _step(self) -> None:
        if self._mission is not None:
            self._look(self._mission)
        mission = self._mission
        yours = not mission or mission.outcome or mission.waiting or self._card_left
        if yours:
            self._keyboard.prompt("> ")
        # Lines from a pipe are all there at once, and each is meant for its turn.
        if self._unsent is None and (yours or self._keyboard.interactive):
            self._unsent, self._key = self._keyboard.poll(pasted=True) or None, uuid.uuid4().hex
        elif self._unsent is None:
            time.sleep(_POLL)
        if self._unsent is not None:
            self._take(self._unsent)
            self._unsent, self._card_left = None, False

    def _look(self, before: Mission) -> None:
        # Asked first, so that nothing is left unprinted once it is seen at rest.
        self._mission = mission = self._timon.missions.get(before.id)
        self._feed.catch_up()
        if mission.waiting and mission.waiting != self._told_wait:
            self._tell(mission.waiting)
        self._told_wait = mission.waiting
        if self._feed.open_cards:
            card = self._feed.open_cards.pop(0)
            self._keyboard.make_way()
            views.face(card)
            self._card_left = not Answering(self._timon, self._keyboard, card).take()
            self._look(mission)

    def _take(self, line: str) -> None:
        missions, mission = self._timon.missions, self._mission
        if line == "/quit":
            raise EOFError
        if line == "/stop":
            if mission:
                missions.kill(mission.id)
        elif line == "/cards":
            cards = self._timon.cards.list(waiting=True, mission_id=mission.id if mission else None)
            if mission and cards.items:
                self._feed.open_cards += cards.items
            else:
                note("No card of this conversation is open.")
        elif re.fullmatch(r"/[a-z]+", line):
            note(f"{line} is no command. {_KEYS}")
        elif mission is None:
            settings: Options = self._settings | {"idempotency_key": self._key}
            self._follow(missions.spawn(self._agent, prompt=line, **settings))
            self._feed.sent.append(line)
        else:
            missions.send(mission.id, message=line, idempotency_key=self._key)
            self._feed.sent.append(line)
            if mission.outcome is None:
                note("It hears this once its turn has ended.")

    def _follow(self, mission: Mission) -> Mission:
        self._mission = mission
        self._feed = Feed(self._timon, mission, self._keyboard.make_way)
        return mission

    def _tell(self, text: str) -> None:
        self._keyboard.make_way()
        note(text)


def _orchestrator(timon: Timon, project: str | None) -> str:
    team = timon.agents.list(project=project, limit=1000).items if project else ()
    own = (each.name for each in team if each.role == "orchestrator" and each.project)
    return next(own, None) or timon.agents.list(limit=1).items[0].name  # It came with the home.
