"""A long wait as a row of short ones, between which its caller can look up.

A staged operation waits if it takes `seconds`. It then gives a page of news, or says `timed_out`.
"""

import math
import time
from collections.abc import Callable
from typing import Any

from timon_core.foundation.operation import Arguments, Operation
from timon_core.rules.values import Page


def waits(operation: Operation) -> bool:
    return operation.kind == "staged" and "seconds" in operation.parameters


def seconds_of(operation: Operation, arguments: Arguments) -> int:
    """The longest that this call may wait."""
    if not waits(operation):
        return 0
    default = operation.parameters["seconds"].default
    seconds: int = operation.validate(arguments).get("seconds", default)
    return seconds


class WaitingCall:
    def __init__(
        self, call: Callable[[Arguments], Any], operation: Operation, arguments: Arguments
    ) -> None:
        self.seconds = seconds_of(operation, arguments)
        self.over = False
        self._call, self._arguments = call, dict(arguments)
        self._deadline = time.monotonic() + self.seconds

    @property
    def left(self) -> float:
        return max(self._deadline - time.monotonic(), 0)

    def step(self, longest: int) -> Any:
        """The result so far, which is the last once the wait is `over`."""
        self._arguments["seconds"] = min(math.ceil(self.left), longest)
        result = self._call(self._arguments)
        if not self.left:
            self.over = True
        elif isinstance(result, Page):
            self._arguments["cursor"], self.over = result.next_cursor, bool(result.items)
        else:
            self.over = not result.timed_out
        return result
