"""A tool call that waits, taken a second at a time, so that its transport can speak in between."""

from functools import partial

from timon_core import Timon
from timon_core.foundation.operation import Arguments
from timon_core.foundation.waits import WaitingCall, seconds_of
from timon_mcp.tools import Call

# Seconds. A client gives up on a call that stays silent for minutes.
PROGRESS_EVERY = 10


class Stepwise:
    """The `Call` of one request. While it is `pending`, serve that request again."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._wait: WaitingCall | None = None
        self._answered: dict[str, object] = {}  # What the request asked before it came to wait.
        self.pending = False
        self.steps = 0

    @property
    def seconds(self) -> int:
        return self._wait.seconds if self._wait else 0

    @property
    def owes_progress(self) -> bool:
        return self.steps % PROGRESS_EVERY == 1

    def __call__(self, name: str, arguments: Arguments) -> object:
        operation, self.pending = Timon.operation(name), False
        if seconds_of(operation, arguments) <= 1:
            if name not in self._answered:
                self._answered[name] = self._call(name, arguments)
            return self._answered[name]
        self._wait = self._wait or WaitingCall(partial(self._call, name), operation, arguments)
        result = self._wait.step(1 if self.steps else 0)
        self.steps += 1
        self.pending = not self._wait.over
        return result
