"""Claude Code's stream of JSON, with its control requests."""

import contextlib
import itertools
import re
import uuid
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from typing import Any

from attrs import evolve

from timon_core.backends.live.dialogue import Dialogue, Outside, as_text, kind_said
from timon_core.backends.streams import closure_of, count, price, text_of, tool_call
from timon_core.rules.board.prices import Call, spend_of_call
from timon_core.rules.missions.turns import EndingKind, Spend

_ERRORS: dict[str, EndingKind] = {
    "rate_limit": "usage_limit",
    "billing_error": "no_credit",
    "authentication_failed": "signed_out",
    "server_error": "unavailable",
}
# These come as a plain 400. The text is that of an error event, so never the model's.
_SENTENCES: dict[str, EndingKind] = {
    r"specified (workspace )?API usage limits": "usage_limit",
    r"(?i)^prompt is too long": "session_lost",
}
_CACHED = ("cache_read_input_tokens", "cache_creation_input_tokens")
_READ_BY_MODEL = ("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")


class ClaudeDialogue(Dialogue):
    """It reports a session's exact total on request, and each call of the main agent as it runs."""

    def __init__(self, opening: Mapping[str, Any], outside: Outside) -> None:
        super().__init__(opening, outside)
        self._ids = itertools.count(1)
        self._awaited: dict[str, Callable[[Any], None]] = {}
        self._unheard: dict[str, int] = {}
        self._before = Spend()  # The session's total when the turn began.
        self._counted = Spend()  # The turn's calls that have ended.
        self._running: Call | None = None
        self._seen: set[str] = set()
        self._is_rough = False  # A call's figures are a guess until the total is asked for.
        self._helpers_run = self._hung_up = False
        self._result: dict[str, Any] | None = None
        self._closure: EndingKind | None = None
        self._retry_after: int | None = None

    def begin(self) -> None:
        # It waits for this hook's answer before each model call that follows a tool.
        self._control("initialize", hooks={"PostToolBatch": [{"hookCallbackIds": ["timon"]}]})
        if self.opening["resumes"]:
            self._ask_for_total(self._note_start)
        self._say(self.opening["prompt"], str(uuid.uuid4()))

    @property
    def takes_messages(self) -> bool:
        return not self._hung_up

    def steer(self, id: int, text: str) -> None:
        self._unheard[key := str(uuid.uuid4())] = id
        self._say(text, key)

    def interrupt(self) -> None:
        self._control("interrupt", cancel_queued=True)
        if self._result:  # Only its helpers are at work, so no result will follow.
            self._ask_for_total(self._leave_with)

    def hear(self, message: Any) -> None:
        match message:
            case {"type": "system", "subtype": "init", "session_id": str(id)}:
                self._result = None
                self.outside.tell("session", id=id)
            case {"type": "stream_event", "event": event}:
                self._read_stream(event)
            case {"type": "assistant", "message": dict(said)}:
                self._read_assistant(message, said)
            case {"type": "user", "isReplay": True, "uuid": str(key)} if key in self._unheard:
                self.outside.heard(self._unheard.pop(key))
            case {"type": "user", "message": {"content": list(blocks)}}:
                for block in blocks:
                    match block:
                        case {"type": "tool_result", "content": content}:
                            self.log("result", text_of(content))
            case {"type": "system", "subtype": "permission_denied", "message": str(reason)}:
                self.log_refusal(reason, None)
            case {"subtype": "background_tasks_changed", "tasks": list(tasks)}:
                kinds = [each.get("task_type") for each in tasks if isinstance(each, dict)]
                self._helpers_run = "local_agent" in kinds or "local_workflow" in kinds
            case {"type": "rate_limit_event", "rate_limit_info": dict(limits)}:
                self._read_limits(limits)
            case {"type": "control_request", "request_id": id, "request": {"callback_id": _}}:
                self._before_next_call(id)
            case {"type": "control_request", "request_id": id}:
                self._reply({"subtype": "error", "request_id": id, "error": "Nobody is there."})
            case {"type": "control_response", "response": {"request_id": str(id)} as response}:
                if then := self._awaited.pop(id, None):
                    then(response.get("response"))
            case {"type": "result"}:
                self._read_result(message)

    def close(self) -> None:
        result = self._result
        if self.halted:
            self.end_halted()
        elif result and not result.get("is_error"):  # A failed turn has the subtype "success" too.
            self.answer = text_of(result.get("result"))
            self.finish()
        elif result and result.get("startup_failure_reason") == "resume_target_not_found":
            self.fail("It no longer has the session.", "session_lost")
        elif result or self._closure:
            said = result and (text_of(result.get("result")) or _joined(result.get("errors")))
            self.fail(said or "it gave no reason", self._closure, self._retry_after)

    def _say(self, text: str, key: str) -> None:
        message = {"role": "user", "content": as_text(text)}
        self.outside.send({"type": "user", "uuid": key, "message": message})

    def _control(self, subtype: str, **request: object) -> str:
        id, request = str(next(self._ids)), {"subtype": subtype, **request}
        self.outside.send({"type": "control_request", "request_id": id, "request": request})
        return id

    def _reply(self, response: Mapping[str, Any]) -> None:
        self.outside.send({"type": "control_response", "response": response})

    def _ask_for_total(self, then: Callable[[Spend | None], None]) -> None:
        def read(response: Any) -> None:
            match response:
                case {"session": {"model_usage": dict(models), "total_cost_usd": cost}}:
                    return then(_total(models, cost))
            return then(None)

        self._awaited[self._control("get_usage", skip_behaviors=True)] = read

    def _note_start(self, total: Spend | None) -> None:
        self._before = total or Spend(**self.opening["before"])

    def _before_next_call(self, id: object) -> None:
        def decide(total: Spend | None) -> None:
            self._correct(total)
            if self.over:
                self.halt("capped")
            response = {"continue": not self.halted}
            self._reply({"subtype": "success", "request_id": id, "response": response})

        # On a subscription, that question also goes to Anthropic, so it is asked only at need.
        if self._is_rough:
            self._ask_for_total(decide)
        else:
            decide(None)

    def _correct(self, total: Spend | None) -> None:
        if total is not None:
            self._counted, self._is_rough = total.since(self._before), False
        self._book()

    def _book(self) -> None:
        running = spend_of_call(self._running) if self._running else Spend()
        spend = self._counted + running
        self._is_rough |= spend.unpriced is not None
        self.book(evolve(spend, unpriced=None))  # Its total will have the price.

    def _read_stream(self, event: Any) -> None:
        match event:
            case {"type": "message_start", "message": {"id": str(id)} as said}:
                self._seen.add(id)
                self._end_call()
                self._running = _call(said)
                self._note_call()
            case {"type": "message_delta", "usage": dict(usage)} if self._running:
                whole = _call({"model": self._running.model, "usage": usage})
                known = whole if whole.read else self._running
                self._running = evolve(known, written=whole.written)
                self._end_call()
                self._book()
            case {"delta": {"type": "text_delta", "text": str(text)}}:
                self.write_on(text)

    def _end_call(self) -> None:
        if self._running:
            self._counted, self._running = self._counted + spend_of_call(self._running), None

    def _note_call(self) -> None:
        was_over = self.over
        self._book()
        if was_over and self.over:  # No hook came first, as where an organisation bans them.
            self.halt("capped")

    def _read_assistant(self, event: dict[str, Any], said: dict[str, Any]) -> None:
        error, is_own = event.get("error"), event.get("parent_tool_use_id") is None
        if is_own:
            self._closure = _closure(event, text_of(said.get("content"))) if error else None
            if self._closure and (reset := _reset_time(text_of(said.get("content")))):
                self._retry_after = int((reset - self.outside.now()).total_seconds())
        match said:
            case {"id": str(id), "usage": dict()} if id not in self._seen and not error:
                # A helper's call is not streamed, and its count of written tokens is a stand-in.
                self._seen.add(id)
                self._counted, self._is_rough = self._counted + spend_of_call(_call(said)), True
                self._note_call()
        for block in said["content"] if isinstance(said.get("content"), list) else ():
            match block:
                case {"type": "text", "text": str(text)}:
                    self.log("error" if error else "text", text)
                case {"type": "tool_use", "name": name, "input": arguments}:
                    self.log_entry(tool_call(name, arguments))

    def _read_limits(self, limits: dict[str, Any]) -> None:
        match limits:
            case {"status": "rejected", "resetsAt": int(at)}:
                self._retry_after = at - int(self.outside.now().timestamp())
        match limits:
            case {"unifiedWindows": dict(windows)}:
                self.outside.tell("quota", gauges=[*_gauges(windows)])

    def _read_result(self, result: dict[str, Any]) -> None:
        self._result = result
        match result:
            case {"modelUsage": dict(models), "total_cost_usd": cost} if models:
                # A call that was cut off is billed, but is in no total.
                self._running = self._running if self.halted else None
                self._correct(_total(models, cost))
        match result:
            case {"permission_denials": list(denials)}:
                for denial in denials:
                    match denial:
                        case {"tool_name": "Bash", "tool_input": {"command": str(command)}}:
                            self.outside.tell("refused", command=command)
        if self.halted or result.get("is_error") or not (self._unheard or self._helpers_run):
            self._leave_with(None)
        elif self.over:
            self.halt("capped")

    def _leave_with(self, total: Spend | None) -> None:
        if total:
            self._correct(total)
        self._hung_up = True
        self.outside.hang_up()
        if self.halted or (self._result or {}).get("is_error"):
            self.close()


def _call(said: Mapping[str, Any]) -> Call:
    usage = said.get("usage")
    return Call(
        model=text_of(said.get("model")),
        read=count(usage, "input_tokens", *_CACHED),
        written=count(usage, "output_tokens"),
        cache_read=count(usage, _CACHED[0]),
        cache_written=count(usage, _CACHED[1]),
    )


def _total(models: dict[str, Any], cost: object) -> Spend:
    read = sum(count(each, *_READ_BY_MODEL) for each in models.values())
    return Spend(read, sum(count(each, "outputTokens") for each in models.values()), price(cost))


def _closure(event: dict[str, Any], text: str) -> EndingKind | None:
    said = kind_said(text, _SENTENCES)
    return said or _ERRORS.get(str(event["error"])) or closure_of(event.get("api_error_status"))


def _reset_time(error: str) -> datetime | None:
    if found := re.search(r"regain access on (\d{4}-\d\d-\d\d) at (\d\d:\d\d) UTC", error):
        with contextlib.suppress(ValueError):
            return datetime.fromisoformat(f"{found[1]}T{found[2]}Z")
    return None


def _joined(errors: object) -> str:
    return " ".join(map(text_of, errors)) if isinstance(errors, list) else ""


def _gauges(windows: dict[str, Any]) -> Iterator[tuple[str, float, int]]:
    for name, window in windows.items():
        match window:
            case {"utilization": int(used) | float(used), "resetsAt": int(at)} if 0 <= used < 1000:
                yield name, round(used * 100, 1), at
