"""The protocol of `copilot --headless`, which GitHub's SDK speaks."""

import re
from collections.abc import Mapping
from typing import Any

from attrs import evolve

from timon_core.backends.live.dialogue import Outside, RpcDialogue, kind_said, message_of
from timon_core.backends.live.rights import Rights
from timon_core.backends.streams import closure_of, count, text_of, tool_call
from timon_core.rules.board.prices import Call
from timon_core.rules.missions.turns import EndingKind

_ERRORS: dict[str, EndingKind] = {
    "rate_limit": "usage_limit",
    "quota": "usage_limit",
    "authentication": "signed_out",
    "authorization": "signed_out",
    "context_limit": "session_lost",
}
# The CLI's own sentences, for failures that have no type of their own.
_SENTENCES: dict[str, EndingKind] = {
    r"No GitHub OAuth token|not created with authentication|Not authenticated": "signed_out",
    r"Session not found|rejected the prompt as too long": "session_lost",
}
_UNITS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400}


class CopilotDialogue(RpcDialogue):
    """It asks about every tool call, and waits for a hook's answer after each."""

    channel = "frames"

    def __init__(self, opening: Mapping[str, Any], outside: Outside) -> None:
        super().__init__(opening, outside)
        self._rights = Rights.of(opening["rights"])
        self._session = {"sessionId": opening["session"]["sessionId"]}
        self._is_open = False
        self._unheard: list[tuple[int, str]] = []
        self._tools: set[str] = set()  # The calls that run, apart from those that await a helper.
        self._error: dict[str, Any] | None = None

    def begin(self) -> None:
        method = "session.resume" if self.opening["resumes"] else "session.create"
        self.ask(
            "connect",
            {},
            lambda _: self.ask(method, self.opening["session"], self._start, self._fail),
            self._fail,
        )

    @property
    def takes_messages(self) -> bool:
        return self._is_open

    def steer(self, id: int, text: str) -> None:
        self._unheard += [(id, text)]
        self.ask("session.send", {**self._session, "prompt": text, "mode": "immediate"})

    def interrupt(self) -> None:
        if self._is_open:
            self.ask("session.abort", self._session)
        else:
            self.end_halted()

    def close(self) -> None:
        if self._error and not self.halted:
            self._fail(self._error)
        super().close()

    def _start(self, opened: Any) -> None:
        match opened:
            case {"workspacePath": str(folder)}:  # Where it has the model keep its plan.
                self._rights = evolve(self._rights, scratch=[*self._rights.scratch, folder])
        self._is_open = True
        self.outside.tell("session", id=self._session["sessionId"])
        prompt = {**self._session, "prompt": self.opening["prompt"]}
        self.ask("session.send", prompt, None, self._fail)

    def notice(self, method: str, params: Any) -> None:
        match method, params:
            case "session.event", {"event": {"type": str(kind), "data": dict(data)} as event}:
                self._read_event({**data, "type": kind}, is_own="agentId" not in event)

    def answer_to(self, method: str, params: Any) -> Mapping[str, Any] | None:
        match params:
            # It would not ask about a command that the user once approved for this folder.
            case {"hookType": "preToolUse", "input": {"toolName": "bash", "toolArgs": arguments}}:
                line = text_of(arguments.get("command")) if isinstance(arguments, dict) else ""
                if objection := self._rights.to_run(line):
                    self.log_refusal(objection, line)
                    refusal = {"permissionDecision": "deny", "permissionDecisionReason": objection}
                    return {"output": refusal}
            case {"hookType": "postToolUse" | "postToolUseFailure"} if len(self._tools) <= 1:
                self.book(self.spend)
                if self.over:
                    self.halt("capped")
        return {} if method == "hooks.invoke" else None

    def _read_event(self, event: dict[str, Any], *, is_own: bool) -> None:
        match event:
            case {"type": "assistant.usage"}:
                self._add(event)
            case {"type": "assistant.message_delta", "deltaContent": str(delta)} if is_own:
                self.write_on(delta)
            case {"type": "assistant.message", "content": str(text)}:
                if text:
                    self.log("text", text)
                if is_own:
                    self.answer, self._error = text or self.answer, None
            case {"type": "user.message", "content": text}:
                if found := next((each for each in self._unheard if each[1] == text), None):
                    self._unheard.remove(found)
                    self.outside.heard(found[0])
            case {"type": "tool.execution_start", "toolCallId": str(id), "toolName": name}:
                self._tools |= set() if name == "task" else {id}
                self.log_entry(tool_call(name, event.get("arguments")))
            case {"type": "tool.execution_complete", "toolCallId": str(id)}:
                self._tools.discard(id)
                self._read_result(event)
                if self.over and not self._tools:  # As after a refusal, which no hook follows.
                    self.halt("capped")
            case {"type": "permission.requested", "requestId": id, "permissionRequest": asked}:
                if not event.get("resolvedByHook"):
                    self._decide(id, asked)
            case {"type": "session.error", "message": str(text)}:
                self.log("error", text)
                self._error = event if is_own else self._error
                if is_own and _kind_of(event):  # On an account it waits out a limit, however long.
                    self._fail(event)
            case {"type": "session.idle"} if is_own:
                self.close()
                self.finish()

    def _add(self, usage: dict[str, Any]) -> None:
        was_over = self.over
        self.add(
            Call(  # Its `cost` counts premium requests, and is no price.
                model=text_of(usage.get("model")),
                read=count(usage, "inputTokens"),
                written=count(usage, "outputTokens"),
                cache_read=count(usage, "cacheReadTokens"),
                cache_written=count(usage, "cacheWriteTokens"),
            )
        )
        if was_over and self.over:  # No hook came first, as before a helper's first call.
            self.halt("capped")

    def _read_result(self, event: dict[str, Any]) -> None:
        match event:
            case {"error": {"code": "denied" | "rejected"}}:
                pass  # The refusal is in the log already.
            case {"error": {"message": content}} | {"result": {"content": content}}:
                self.log("result", text_of(content))

    def _decide(self, id: object, asked: Any) -> None:
        result = {"kind": "approve-once"}
        if objection := self._objection(asked):
            line = asked.get("fullCommandText") if isinstance(asked, dict) else None
            self.log_refusal(objection, text_of(line) or None)
            result = {"kind": "reject", "feedback": objection}
        method = "session.permissions.handlePendingPermissionRequest"
        self.ask(method, {**self._session, "requestId": id, "result": result})

    def _objection(self, asked: Any) -> str | None:
        rights = self._rights
        match asked:
            case {"managedApprovalRequired": True}:
                return "Your organisation wants a person to approve this, and nobody is there."
            case {"kind": "shell", "fullCommandText": str(line)}:
                urls = re.findall(r"https?://\S+", line)
                denied = next(filter(rights.is_denied, urls), None)
                return rights.to_fetch(denied) if denied else rights.to_run(line)
            case {"kind": "read", "path": str(path)}:
                return rights.to_read(path)
            case {"kind": "write", "fileName": str(path)}:
                return rights.to_edit(path)
            case {"kind": "url", "url": str(url)}:
                return rights.to_fetch(url)
            case {"kind": "mcp", "serverName": str(name)}:
                given = name in self.opening["session"]["mcpServers"] or rights.runs_anything
                return None if given else f"The server {name} is not among yours."
        return None if rights.runs_anything else "This is outside what you may do."

    def _fail(self, error: Any) -> None:
        message, wait = message_of(error), None
        if reset := re.search(r"reset in ((?:\d{1,6} [a-z]+,? ?)+)", message):
            spans = re.findall(rf"(\d+) ({'|'.join(_UNITS)})", reset[1])
            wait = sum(int(number) * _UNITS[unit] for number, unit in spans) or None
        self.fail(message, _kind_of(error), wait)


def _kind_of(error: Any) -> EndingKind | None:
    said = kind_said(message_of(error), _SENTENCES)
    match error:
        case {"errorType": "query"} if error.get("statusCode") is None:  # No answer came at all.
            return said or "unavailable"
        case {"errorType": kind}:
            return said or _ERRORS.get(str(kind)) or closure_of(error.get("statusCode"))
    return said
