"""The API of `opencode serve`. Its channel words each request and event as JSON-RPC."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from timon_core.backends.live.dialogue import Outside, RpcDialogue, message_of
from timon_core.backends.streams import closure_of, count, price, text_of, tool_call
from timon_core.rules.board.prices import Call
from timon_core.rules.missions.turns import EndingKind

_REFUSALS = ("The user has specified a rule", "The user rejected permission")
_LONGEST_WAIT = 300  # Seconds. Told to come back in hours, it would wait that long.


class OpencodeDialogue(RpcDialogue):
    """It reports a call only after that call's tools have ended, and not at all if aborted.

    So a session that runs a command is stopped by ending the command first.
    """

    channel = "http"
    command_marker = "OPENCODE_PID"

    def __init__(self, opening: Mapping[str, Any], outside: Outside) -> None:
        super().__init__(opening, outside)
        self._session = ""
        self._busy: set[str] = set()  # Each helper has a session of its own.
        self._with_tools: set[str] = set()  # The sessions whose current call has run a tool.
        self._models: dict[str, str] = {}  # By message, for those of the model.
        self._logged: set[tuple[str, str]] = set()
        self._unheard: list[tuple[int, str]] = []
        self._stored: dict[str, int] = {}  # Timon's messages, by the ids that it has given them.
        self._answered = False
        self._error: Any = None

    def begin(self) -> None:
        if resumed := self.opening["resume"]:
            self.ask(f"GET /session/{quote(resumed, '')}", {}, self._start, self._not_resumed)
        else:  # A title saves a call to the model.
            self.ask("POST /session", {"title": "Timon"}, self._start, self._fail)

    @property
    def takes_messages(self) -> bool:
        return self._session in self._busy

    def steer(self, id: int, text: str) -> None:
        self._unheard += [(id, text)]
        self._say(text)

    def interrupt(self) -> None:
        for session in self._busy - self._with_tools:
            self._abort(session)
        if not self._busy:
            self.end_halted()

    def close(self) -> None:
        if self._answered:
            self.finish()
        elif self._error and not self.halted:
            self._fail(self._error)
        super().close()

    def _start(self, session: Any) -> None:
        match session:
            case {"id": str(id)}:
                self._session = id
                self.outside.tell("session", id=id)
                self._say(self.opening["prompt"])
            case _:
                self.fail("It opened no session.", None)

    def _not_resumed(self, error: Any) -> None:
        gone = isinstance(error, dict) and error.get("code") == 404
        self.fail(message_of(error), "session_lost" if gone else None)

    def _say(self, text: str) -> None:
        body = {"parts": [{"type": "text", "text": text}], **self.opening["message"]}
        self.ask(f"POST /session/{quote(self._session, '')}/prompt_async", body, None, self._fail)

    def _abort(self, session: str) -> None:
        self.ask(f"POST /session/{quote(session, '')}/abort", {})

    def notice(self, method: str, params: Any) -> None:
        if not (isinstance(params, dict) and isinstance(session := params.get("sessionID"), str)):
            return
        is_own = session == self._session
        match method, params:
            case "session.status", {"status": {"type": "busy"}}:
                if self.halted and session not in self._busy:
                    self._abort(session)
                self._busy.add(session)
            case "session.status", {"status": {"type": "retry", "next": int(at)} as retry}:
                if (wait := at // 1000 - int(self.outside.now().timestamp())) > _LONGEST_WAIT:
                    self.fail(message_of(retry), "usage_limit", wait)
            case "session.idle", _:
                self._busy.discard(session)
                if is_own:
                    self.close()
                    self.fail("It stopped without answering.", None)
            case "session.error", {"error": error} if not self.halted:
                self.log("error", message_of(error))
                if is_own:  # It may yet recover, as by shortening a context that is too long.
                    self._error, self._answered = error, False
                    if session not in self._busy:
                        self._fail(error)
            case "message.updated", {"info": {"role": "assistant", "id": str(id)} as message}:
                self._models[id] = text_of(message.get("modelID"))
                self._note_heard(text_of(message.get("parentID")))
            case "message.part.delta", {"field": "text", "delta": str(delta), "partID": str(id)}:
                if is_own and (id, "begun") in self._logged:  # Its reasoning comes the same way.
                    self.write_on(delta)
            case "message.part.updated", {"part": {"id": str(), "messageID": str()} as part}:
                self._read_part(session, part)
            case "permission.asked", {"id": str(id)}:
                self.ask(f"POST /permission/{quote(id, '')}/reply", {"reply": "reject"})
            case "question.asked", {"id": str(id)}:
                self.ask(f"POST /question/{quote(id, '')}/reject", {})

    def _note_heard(self, answered: str) -> None:
        """A call that answers one message has been given the earlier ones too."""
        while answered in self._stored:
            self.outside.heard(self._stored.pop(next(iter(self._stored))))

    def _is_first(self, part: dict[str, Any], stage: str) -> bool:
        """It sends a whole part again after each change."""
        is_first = (key := (part["id"], stage)) not in self._logged
        self._logged.add(key)
        return is_first

    def _read_part(self, session: str, part: dict[str, Any]) -> None:
        is_own = session == self._session
        match part:
            case {"type": "text", "text": str(text)} if part["messageID"] not in self._models:
                if found := next((each for each in self._unheard if each[1] == text), None):
                    self._unheard.remove(found)
                    self._stored[part["messageID"]] = found[0]
            case {"type": "text", "text": str(text), "time": {"end": _}}:
                if text and self._is_first(part, "ended"):
                    self.log("text", text)
                    self.answer = text if is_own else self.answer
            case {"type": "text"}:
                self._is_first(part, "begun")
            case {"type": "tool", "tool": tool, "state": {"status": status} as state}:
                if status != "pending" and self._is_first(part, "begun"):
                    self._with_tools.add(session)
                    self.log_entry(tool_call(tool, state.get("input")))
                if status in ("completed", "error") and self._is_first(part, "ended"):
                    self._read_result(tool, state)
            case {"type": "step-start"} if is_own:
                self._answered = False
            case {"type": "step-finish", "tokens": dict(tokens)} if self._is_first(part, "ended"):
                self._with_tools.discard(session)
                if is_own:
                    self._answered, self._error = part.get("reason") == "stop", None
                self.add(_call(self._models.get(part["messageID"]), tokens, part.get("cost")))
                if self.halted:
                    self._abort(session)
                elif self.over and not (self._answered and not self._stored):
                    self.halt("capped")

    def _read_result(self, tool: object, state: dict[str, Any]) -> None:
        if not text_of(state.get("error")).startswith(_REFUSALS):
            return self.log("result", text_of(state.get("output") or state.get("error")))
        match tool, state:
            case "bash", {"input": {"command": str(line)}}:
                return self.log_refusal("no rule allows this on opencode.", line)
        return self.log_refusal("no rule allows this on opencode.", None)

    def _fail(self, error: Any) -> None:
        wait = None
        match error:
            case {"data": {"responseHeaders": {"retry-after": str(said)}}} if said.isdecimal():
                wait = int(said[:12])
        self.fail(message_of(error), _kind_of(error), wait)


def _call(model: str | None, tokens: dict[str, Any], cost: object) -> Call:
    cache = tokens.get("cache")
    return Call(
        model=model,
        read=count(tokens, "input") + count(cache, "read", "write"),
        written=count(tokens, "output", "reasoning"),
        cache_read=count(cache, "read"),
        cache_written=count(cache, "write"),
        cost_usd=price(cost) or None,  # It says 0 for a model whose price it does not know.
    )


def _kind_of(error: Any) -> EndingKind | None:
    match error:
        case {"name": "ProviderAuthError"}:
            return "signed_out"
        case {"name": "ContextOverflowError"}:
            return "session_lost"
        case {"data": {"responseBody": str(body)}} if '"insufficient_quota"' in body:
            return "no_credit"
        case {"data": dict(data)}:
            retryable = data.get("isRetryable") is True
            return closure_of(data.get("statusCode")) or ("unavailable" if retryable else None)
    return None
