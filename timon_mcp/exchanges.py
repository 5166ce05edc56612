"""What a client sends at once, a message or a batch, served a step at a time."""

from collections.abc import Callable, Mapping
from functools import partial

from timon_core import TimonError
from timon_core.foundation.operation import Arguments
from timon_mcp import stateless
from timon_mcp.servers import Server
from timon_mcp.stateless import Reply
from timon_mcp.tools import Call, Json
from timon_mcp.waiting_calls import Stepwise


class Request:
    """One message. While it is `pending`, serve it."""

    def __init__(
        self, answer: Callable[[Call, object], Reply], call: Call, message: object, stepwise: bool
    ) -> None:
        self._answer, self._message, self._steps = answer, message, Stepwise(call)
        self._call = self._steps if stepwise else call
        self._cancelled = False
        self._reply = Reply(202)
        self._waits = True  # Its steps do not say so while one is under way, on another thread.
        self.id = stateless.id_of(message)

    @property
    def pending(self) -> bool:
        return self._waits and not self._cancelled

    @property
    def reply(self) -> Reply:
        return Reply(202) if self._cancelled else self._reply

    @property
    def seconds(self) -> int:
        return self._steps.seconds

    @property
    def progress(self) -> Json | None:
        """The notification that is due before the next step."""
        due = self._steps.owes_progress
        return stateless.progress(self._message, self._steps.steps) if due else None

    def serve(self) -> None:
        if self.pending:
            self._reply = self._answer(self._call, self._message)
            self._waits = self._steps.pending

    def refuse(self, error: TimonError) -> None:
        def call(name: str, arguments: Arguments) -> object:
            raise error

        self._reply = self._answer(call, self._message)

    def cancel(self) -> None:
        self._cancelled = True


class Exchange:
    """Unless it is `stepwise`, a call that waits is served whole. Headers are in lower case."""

    def __init__(
        self, server: Server, call: Call, body: object, headers: Mapping[str, str], stepwise: bool
    ) -> None:
        self._is_batch = isinstance(body, list)
        self._refusal = None
        messages, answer = [body], stateless.answer
        if isinstance(body, list):
            self._refusal = stateless.batch_refusal(body, headers)
            messages, answer = [] if self._refusal else body, stateless.answer_in_batch
        bound = partial(answer, server, headers=headers)
        self._requests = [Request(bound, call, each, stepwise) for each in messages]

    @property
    def pending(self) -> list[Request]:
        return [request for request in self._requests if request.pending]

    @property
    def reply(self) -> Reply:
        if not self._is_batch:
            return self._requests[0].reply
        replies = (request.reply.body for request in self._requests)
        bodies = [body for body in replies if isinstance(body, dict)]
        return self._refusal or (Reply(200, bodies) if bodies else Reply(202))
