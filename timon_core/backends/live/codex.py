"""The protocol of `codex app-server`."""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from timon_core.backends.live.dialogue import Outside, RpcDialogue, kind_said, message_of
from timon_core.backends.streams import closure_of, count, text_of, tool_call
from timon_core.rules.board.prices import Call
from timon_core.rules.missions.turns import EndingKind
from timon_core.rules.team.commands.grants import Policy

# These are the CLI's own sentences, never the model's. They tell apart what shares a code.
_SENTENCES: dict[str, EndingKind] = {
    r"^Quota exceeded|out of credits": "no_credit",
    r"(?i)hit your (usage limit|spend cap)|^rate limit exceeded": "usage_limit",
    r"high demand|at capacity|^stream disconnected|^Connection failed": "unavailable",
    r"(?i)sign in again": "signed_out",
    r"no rollout found for thread id|context_length_exceeded|prompt is too long": "session_lost",
}
_CODES: dict[str, EndingKind] = {
    "usageLimitExceeded": "usage_limit",
    "rateLimitExceeded": "usage_limit",
    "apiKeySpendLimitExceeded": "usage_limit",
    "projectSpendLimitExceeded": "usage_limit",
    "organizationSpendLimitExceeded": "usage_limit",
    "serverOverloaded": "unavailable",
    "internalServerError": "unavailable",
    "unauthorized": "signed_out",
    "contextWindowExceeded": "session_lost",
}
_STATUS = re.compile(r"(?:unexpected status|exceeded retry limit, last status:) (\d{3})")
_OBJECTION = re.compile(r"`(.+)` is (?:forbidden|excluded)")


class CodexDialogue(RpcDialogue):
    """Each helper of the agent is a thread of its own, with its own turn and its own usage."""

    def __init__(self, opening: Mapping[str, Any], outside: Outside) -> None:
        super().__init__(opening, outside)
        self._thread = ""
        self._turns: dict[str, str] = {}  # Those that run, by thread.
        self._models: dict[str, str] = {}
        self._totals: dict[str, object] = {}
        self._told_early: set[str] = set()  # Threads that report a call before its tools have run.
        self._last: dict[str, Any] | None = None  # The agent's own turn, once it is over.

    def begin(self) -> None:
        about = {"name": "timon", "version": self.opening["version"]}
        quiet = ["rawResponseItem/completed", "turn/diff/updated"]
        able = {"experimentalApi": True, "optOutNotificationMethods": quiet}
        self.ask("initialize", {"clientInfo": about, "capabilities": able}, self._greet, self._fail)

    @property
    def takes_messages(self) -> bool:
        return self._thread in self._turns

    def steer(self, id: int, text: str) -> None:
        turn = {"threadId": self._thread, "expectedTurnId": self._turns[self._thread]}
        self.ask("turn/steer", {**turn, "clientUserMessageId": str(id), "input": _input(text)})

    def interrupt(self) -> None:
        for thread, turn in self._turns.items():
            self.ask("turn/interrupt", {"threadId": thread, "turnId": turn})
        if not self._turns:
            self.close()

    def close(self) -> None:
        match self._last:
            case {"status": "completed"}:
                self.finish()
            case {"status": "failed", "error": error}:
                self._fail(error)
        super().close()

    def _greet(self, _: object) -> None:
        self.outside.send({"method": "initialized"})
        self.ask("account/read", {}, self._open, self._open)

    def _open(self, account: Any) -> None:
        match account:
            case {"account": None, "requiresOpenaiAuth": True}:
                return self.fail("It is not logged in.", "signed_out")
        thread = self.opening["thread"]
        if resumed := self.opening["resume"]:
            method, thread = "thread/resume", {**thread, "threadId": resumed, "excludeTurns": True}
        else:
            method, thread = "thread/start", {**thread, "experimentalRawEvents": True}
        return self.ask(method, thread, self._start, self._fail)

    def _start(self, opened: Any) -> None:
        match opened:
            case {"thread": {"id": str(id)}}:
                self._thread, self._models[id] = id, text_of(opened.get("model"))
                self.outside.tell("session", id=id)
                turn = {"threadId": id, "input": _input(self.opening["prompt"])}
                self.ask("turn/start", turn, None, self._fail)
            case _:
                self.fail("It opened no thread.", None)

    def notice(self, method: str, params: Any) -> None:
        if not (isinstance(params, dict) and isinstance(thread := params.get("threadId"), str)):
            return
        match method, params:
            case "turn/started", {"turn": {"id": str(turn)}}:
                self._turns[thread] = turn
                if self.halted or self._last:
                    self.ask("turn/interrupt", {"threadId": thread, "turnId": turn})
            case "turn/completed", {"turn": dict(turn)}:
                self._turns.pop(thread, None)
                if thread == self._thread:
                    self._last = turn
                    self.interrupt()  # Helpers that it has left at work.
                elif self._last and not self._turns:
                    self.close()
            case "rawResponse/completed", {"usage": dict(usage)}:
                self._told_early.add(thread)
                self._add(thread, usage)
            case "thread/tokenUsage/updated", {"tokenUsage": {"total": total, "last": last}}:
                # A resumed thread first repeats the figures of its last turn.
                is_new = total != self._totals.get(thread) and thread not in self._told_early
                self._totals[thread] = total
                if is_new and params.get("turnId") == self._turns.get(thread):
                    self._add(thread, last)
            case "model/rerouted", {"toModel": str(model)}:
                self._models[thread] = model
            case "item/agentMessage/delta", {"delta": str(delta)} if thread == self._thread:
                self.write_on(delta)
            case "item/started", {"item": item}:
                self._read_start(item)
            case "item/completed", {"item": item}:
                self._read_item(thread, item)
            case "hook/completed", {"run": {"status": "blocked", "entries": list(entries)}}:
                reason = text_of(entries)
                found = _OBJECTION.search(reason)
                self.log_refusal(reason, found[1] if found else None)

    def answer_to(self, method: str, params: Any) -> Mapping[str, Any] | None:
        """It asks only where it has full access, and then about commands such as `rm -f`."""
        if method not in (
            "item/commandExecution/requestApproval",
            "item/fileChange/requestApproval",
        ):
            return None
        line = text_of(params.get("command")) if isinstance(params, dict) else ""
        policy = self.opening["policy"]
        allowed = policy and not Policy.of(policy).objection(line)
        return {"decision": "accept" if allowed else "decline"}

    def _add(self, thread: str, usage: object) -> None:
        self.add(
            Call(
                model=self._models.get(thread) or self._models.get(self._thread),
                read=count(usage, "inputTokens"),
                written=count(usage, "outputTokens"),
                cache_read=count(usage, "cachedInputTokens"),
                cache_written=count(usage, "cacheWriteInputTokens"),
            )
        )
        if self.over:  # Nothing holds back its next call, so this cannot wait for the tools.
            self.halt("capped")

    def _read_start(self, item: Any) -> None:
        match item:
            case {"type": "commandExecution"}:
                self.log_entry(tool_call("shell", item))
            case {"type": "collabAgentToolCall", "tool": tool, "prompt": prompt}:
                self.log_entry(tool_call(tool, {"prompt": prompt}))
            case {"tool": tool, "arguments": arguments}:
                self.log_entry(tool_call(tool, arguments))

    def _read_item(self, thread: str, item: Any) -> None:
        match item:
            case {"type": "agentMessage", "text": str(text)}:
                self.log("text", text)
                self.answer = text if thread == self._thread else self.answer
            case {"type": "userMessage", "clientId": str(id)} if re.fullmatch(r"[0-9]{1,18}", id):
                self.outside.heard(int(id))
            case {"type": "fileChange", "changes": changes}:
                self.log_entry(tool_call("apply_patch", changes))
            case {"receiverThreadIds": [str(helper)], "model": str(model)} if model:
                self._models[helper] = model
            case {"aggregatedOutput": result} | {"result": {"content": result}}:
                self.log("result", text_of(result))
            case {"error": {"message": str(text)}}:
                self.log("error", text)

    def _fail(self, error: Any) -> None:
        message, now = message_of(error), self.outside.now()
        if status := _STATUS.match(message):
            kind: EndingKind | None = closure_of(int(status[1]))
        else:
            kind = kind_said(message, _SENTENCES)
        code = error.get("codexErrorInfo") if isinstance(error, dict) else None
        reset = _reset_time(message, now.astimezone())
        self.log("error", message)
        # It rounds down to the minute.
        wait = int((reset - now).total_seconds()) + 60 if reset else None
        self.fail(message, kind or _CODES.get(str(code)), wait)


def _input(text: str) -> list[dict[str, str]]:
    return [{"type": "text", "text": text}]


def _reset_time(message: str, now: datetime) -> datetime | None:
    """From "try again at 6:11 PM" or "at Jan 2nd, 2027 6:11 PM", in this machine's zone."""
    found = re.search(r"again at (?:(\w{3} \d+)\w\w(, \d{4}) )?(\d+:\d\d [AP]M)", message)
    if found is None:
        return None
    day = f"{found[1]}{found[2]}" if found[1] else now.strftime("%b %d, %Y")
    try:
        reset = datetime.strptime(f"{day} {found[3]}", "%b %d, %Y %I:%M %p").astimezone()
    except ValueError:
        return None
    return reset if reset > now - timedelta(minutes=1) else None
