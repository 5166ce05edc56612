"""What every protocol's dialogue shares. A dialogue does no input or output of its own."""

import importlib
import itertools
import re
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any, ClassVar, Literal, Protocol

import attrs

from timon_core.rules.board.prices import Call, spend_of_call
from timon_core.rules.missions.turns import EndingKind, Entry, EntryKind, Spend

Halt = Literal["capped", "stopped"]


class Outside(Protocol):
    """The bridge, as a dialogue sees it."""

    def send(self, message: Mapping[str, Any]) -> None:
        """To the CLI."""

    def hang_up(self) -> None:
        """Close the CLI's input."""

    def tell(self, event: str, **fields: object) -> None:
        """Into the spool."""

    def show(self, partial: str) -> None:
        """The text that the model is still writing."""

    def book(self, spend: Spend) -> bool:
        """All that the turn has used. Says whether its budgets leave room for another call."""

    def heard(self, id: int) -> None:
        """The model has been given this message."""

    def now(self) -> datetime: ...


class Dialogue:
    """One turn, from Timon's side. The CLI's messages may have any shape at all."""

    channel: ClassVar[Literal["lines", "frames", "http"]] = "lines"
    # A variable that marks the agent's commands, if they must be ended for the turn to stop.
    command_marker: ClassVar[str | None] = None

    def __init__(self, opening: Mapping[str, Any], outside: Outside) -> None:
        self.opening, self.outside = opening, outside
        self.halted: Halt | None = None
        self.ended = False
        self.spend = Spend()
        self.over = False  # A budget is used up, so the next model call must not be made.
        self.answer = ""
        self._partial = ""
        self._told = Spend()

    def begin(self) -> None:
        raise NotImplementedError

    def hear(self, message: Any) -> None:
        raise NotImplementedError

    @property
    def takes_messages(self) -> bool:
        raise NotImplementedError

    def steer(self, id: int, text: str) -> None:
        raise NotImplementedError

    def interrupt(self) -> None:
        """Have the CLI make no further model call, and report those that it has made."""
        raise NotImplementedError

    def close(self) -> None:
        """Nothing more will be heard."""
        if self.halted:
            self.end_halted()

    def halt(self, cause: Halt) -> None:
        if not (self.halted or self.ended):
            self.halted = cause
            self.interrupt()

    def log(self, kind: EntryKind, text: str) -> None:
        if kind == "text":
            self._partial = ""
            self.outside.show("")
        self.outside.tell(kind, text=text)

    def log_entry(self, entry: Entry) -> None:
        self.log(entry.kind, entry.text)

    def log_refusal(self, reason: str, command: str | None) -> None:
        self.outside.tell("refused", text=f"Refused: {reason}", command=command)

    def write_on(self, delta: str) -> None:
        self._partial += delta
        self.outside.show(self._partial)

    def add(self, call: Call) -> None:
        self.book(self.spend + spend_of_call(call))

    def book(self, spend: Spend) -> None:
        self.spend = spend
        if spend.unpriced and not self._told.unpriced:
            text = f"No price is known for the model {spend.unpriced}: only its tokens are capped."
            self.log("notice", text)
        if spend != self._told:
            self.outside.tell("used", **attrs.asdict(spend))
        self._told = spend
        self.over = not self.outside.book(spend)

    def finish(self) -> None:
        self._end("finished")

    def fail(self, error: str, kind: EndingKind | None, retry_after: int | None = None) -> None:
        self._end(kind or "crashed", error=error, retry_after=retry_after)

    def end_halted(self) -> None:
        self._end("capped" if self.halted == "capped" else "crashed")

    def _end(self, kind: EndingKind, **fields: object) -> None:
        if not self.ended:
            self.ended = True
            self.outside.tell("ended", kind=kind, answer=self.answer, **fields)


Then = Callable[[Any], None]


class RpcDialogue(Dialogue):
    """For a CLI that speaks JSON-RPC."""

    def __init__(self, opening: Mapping[str, Any], outside: Outside) -> None:
        super().__init__(opening, outside)
        self._ids = itertools.count(1)
        self._awaited: dict[int, tuple[Then | None, Then | None]] = {}

    def ask(
        self,
        method: str,
        params: Mapping[str, Any],
        then: Then | None = None,
        otherwise: Then | None = None,
    ) -> None:
        """`then` is given the result, and `otherwise` the error."""
        self._awaited[id := next(self._ids)] = then, otherwise
        self.outside.send({"jsonrpc": "2.0", "id": id, "method": method, "params": params})

    def hear(self, message: Any) -> None:
        match message:
            case {"method": str(method), "id": int() | str() as id}:
                result = self.answer_to(method, message.get("params"))
                unknown = {"error": {"code": -32601, "message": f"Timon has no {method}."}}
                reply = unknown if result is None else {"result": result}
                self.outside.send({"jsonrpc": "2.0", "id": id, **reply})
            case {"method": str(method)}:
                self.notice(method, message.get("params"))
            case {"id": int(id)} if id in self._awaited:
                then, otherwise = self._awaited.pop(id)
                if "error" not in message and then:
                    then(message.get("result"))
                elif "error" in message and otherwise:
                    otherwise(message["error"])

    def notice(self, method: str, params: Any) -> None:
        raise NotImplementedError

    def answer_to(self, method: str, params: Any) -> Mapping[str, Any] | None:
        """The result for a request of the CLI's. None refuses it."""
        return None


def dialogue_for(name: str, opening: Mapping[str, Any], outside: Outside) -> Dialogue:
    module = importlib.import_module(f"{__package__}.{name}")
    dialogue: Dialogue = getattr(module, f"{name.title()}Dialogue")(opening, outside)
    return dialogue


def kind_said(error: str, sentences: Mapping[str, EndingKind]) -> EndingKind | None:
    """That of the first pattern that the error has."""
    return next((kind for words, kind in sentences.items() if re.search(words, error)), None)


def as_text(message: str) -> str:
    """One that began with such a sign would run as a command of the CLI's own, such as `/clear`."""
    return f"Message:\n{message}" if message.lstrip().startswith(("/", "$")) else message


def message_of(error: object) -> str:
    match error:
        case {"message": str(text), "data": {"details": str(more)} | str(more)}:
            return f"{text}: {more}"
        case {"message": str(text)} | {"data": {"message": str(text)}} | {"name": str(text)}:
            return text
    return "it gave no reason"
