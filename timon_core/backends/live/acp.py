"""The Agent Client Protocol. Its package takes a second to import, so only a bridge loads this."""

import re
from collections.abc import Callable, Iterator, Mapping
from importlib.metadata import version
from typing import Any, TypeVar

from acp import schema
from acp.meta import AGENT_METHODS, CLIENT_METHODS, PROTOCOL_VERSION
from pydantic import BaseModel, ValidationError

from timon_core.backends.live.acp_tools import ToolCall, Update
from timon_core.backends.live.acp_usage import Meter
from timon_core.backends.live.dialogue import (
    Outside,
    RpcDialogue,
    Then,
    as_text,
    kind_said,
    message_of,
)
from timon_core.backends.live.rights import Rights
from timon_core.backends.streams import closure_of, price
from timon_core.rules.errors import show, some
from timon_core.rules.missions.turns import EndingKind, Spend

M = TypeVar("M", bound=BaseModel)

_AUTH_REQUIRED, _NO_SUCH_METHOD = -32000, -32601
# The protocol has a code for no other failure, so these go by the error's own words.
_SENTENCES: dict[str, EndingKind] = {
    r"prompt is too long|prompt as too long|context.(length|window)": "session_lost",
    r"\b401\b|authentication (failed|required)|(invalid|incorrect) (x-)?api.key": "signed_out",
    r"\b402\b|insufficient.quota": "no_credit",
    r"\b429\b|rate.limit|usage.limit": "usage_limit",
}
_STOPS = {
    "max_tokens": "Its model reached the limit of one answer.",
    "max_turn_requests": "It reached its own limit of model calls in a turn.",
    "refusal": "Its model refused to go on.",
    "cancelled": "It cancelled the turn by itself.",
}
_ESTIMATED = "This agent did not report the tokens of each model call: the figures are estimates."


class AcpDialogue(RpcDialogue):
    """A prompt cannot be added to, so a message cancels it and goes in the next."""

    def __init__(self, opening: Mapping[str, Any], outside: Outside) -> None:
        super().__init__(opening, outside)
        self._rights, self._habits = Rights.of(opening["rights"]), opening["habits"]
        self._meter = Meter(Spend(**opening["before"]), self._habits["usage_covers"])
        self._session: str = opening["resume"] or ""
        self._is_prompted = False  # Until then, an update replays the session's history.
        self._has_answered = False  # So it has stored the prompt, and a cancel loses nothing.
        self._is_cancelled = False
        self._awaits_call = False
        self._size = 0  # Of the last call. A retry has the same, and is not counted.
        self._text = ""
        self._tools: dict[str, ToolCall] = {}
        self._unheard: list[tuple[int, str]] = []
        self._refusals: list[str] = []  # Since the last model call.

    def begin(self) -> None:
        usage = schema.ClientSessionCapabilities(token_usage=schema.TokenUsageCapabilities())
        request = schema.InitializeRequest(
            protocol_version=PROTOCOL_VERSION,
            client_capabilities=schema.ClientCapabilities(session=usage),
            client_info=schema.Implementation(name="timon", version=version("timon")),
        )
        self._ask("initialize", request, schema.InitializeResponse, self._open)

    @property
    def takes_messages(self) -> bool:
        return self._has_answered

    def steer(self, id: int, text: str) -> None:
        self._unheard += [(id, text)]
        self._cancel()

    def interrupt(self) -> None:
        if self._is_prompted:
            self._cancel()
        else:
            self.end_halted()

    def close(self) -> None:
        if not self.ended:
            self._log_text()
            self._note_estimate()
        super().close()

    def _ask(
        self,
        method: str,
        request: BaseModel,
        shape: type[M],
        then: Callable[[M, Any], None],
        otherwise: Then | None = None,
    ) -> None:
        """`then` also gets the result as it came, with the fields that the schema lacks."""

        def check(result: Any) -> None:
            if (response := _valid(shape, result or {})) is None:
                self.fail(f"Its answer to {AGENT_METHODS[method]} is not valid ACP.", None)
            elif not self.ended:
                then(response, result or {})

        self.ask(AGENT_METHODS[method], _json(request), check, otherwise or self._fail)

    def _open(self, agent: schema.InitializeResponse, _: Any) -> None:
        if agent.protocol_version != PROTOCOL_VERSION:
            spoken = f"version {agent.protocol_version} of ACP, and Timon {PROTOCOL_VERSION}"
            self.fail(f"It speaks {spoken}.", None)
            return
        can = agent.agent_capabilities or schema.AgentCapabilities()
        sessions = can.session_capabilities or schema.SessionCapabilities()
        has_http = bool(can.mcp_capabilities and can.mcp_capabilities.http)
        where = {"cwd": self.opening["cwd"], "mcp_servers": [*self._servers(has_http)]}
        if sessions.additional_directories:
            where["additional_directories"] = self.opening["readable"]

        def load(error: Any) -> None:
            if not can.load_session:
                return self._lose(error)
            request = schema.LoadSessionRequest(session_id=self._session, **where)
            loaded = schema.LoadSessionResponse
            return self._ask("session_load", request, loaded, self._choose_model, self._lose)

        def not_resumed(error: Any) -> None:
            """Qwen Code offers the method, and then does not know it."""
            (load if _code_of(error) == _NO_SUCH_METHOD else self._lose)(error)

        if not self._session:
            new = schema.NewSessionRequest(**where)
            self._ask("session_new", new, schema.NewSessionResponse, self._choose_model)
        elif sessions.resume:
            resume = schema.ResumeSessionRequest(session_id=self._session, **where)
            resumed = schema.ResumeSessionResponse
            self._ask("session_resume", resume, resumed, self._choose_model, not_resumed)
        else:
            load({"message": "The agent keeps no sessions."})

    def _servers(self, has_http: bool) -> Iterator[BaseModel]:
        for name, server in self.opening["servers"].items():
            is_run = "command" in server and self._habits["prefers_commands"]
            if "url" in server and has_http and not is_run:
                given = server.get("headers", {}).items()
                headers = [schema.HttpHeader(name=key, value=value) for key, value in given]
                yield schema.HttpMcpServer(
                    type="http", name=name, url=server["url"], headers=headers
                )
            elif "command" in server:
                given = server.get("env", {}).items()
                env = [schema.EnvVariable(name=key, value=value) for key, value in given]
                yield schema.McpServerStdio(
                    name=name, command=server["command"], args=server.get("args", []), env=env
                )
            else:
                self.log("notice", f"This agent takes no MCP server over HTTP, so it lacks {name}.")

    def _choose_model(self, opened: Any, result: Any) -> None:
        self._session = getattr(opened, "session_id", self._session)
        wanted, option = self.opening["model"], _model_option(opened.config_options)
        match result:
            case {"models": {"currentModelId": str(current)}}:
                self._meter.model = current
        offered = _choices(option) if option else {}
        if option:  # Qwen Code wraps the model's name, as in `$runtime|openai|NAME(openai)`.
            self._meter.model = re.sub(r"^.*\||\(.*\)$", "", option.current_value)
        self._meter.model = wanted or self._meter.model or self.opening["default_model"]
        named = [value for value, name in offered.items() if wanted in (value, name)]
        if not wanted or (option and option.current_value in (wanted, *named)):
            self._start()
        elif option and named:
            request = schema.SetSessionConfigOptionSelectRequest(
                session_id=self._session,
                config_id=option.id,
                value=wanted if wanted in offered else named[0],
            )
            chosen = schema.SetSessionConfigOptionResponse
            self._ask("session_set_config_option", request, chosen, lambda *_: self._start())
        elif option:
            self.fail(f"It has no model {show(wanted)}. Choose one of {some(offered)}.", None)
        elif self._habits["is_given_model"]:
            self._start()
        else:
            cure = "Choose no model, and name it in the backend's command."
            self.fail(
                f"It offers no choice of model, so {show(wanted)} cannot be set. {cure}", None
            )

    def _start(self) -> None:
        self.outside.tell("session", id=self._session)
        first = [] if self.opening["resume"] else [self.opening["instructions"]]
        self._prompt(*first, self.opening["prompt"])

    def _prompt(self, *parts: str) -> None:
        text = as_text("\n\n".join(filter(None, parts)))
        self._meter.read(text)
        self._is_prompted = self._awaits_call = True
        self._has_answered = self._is_cancelled = False
        self._refusals, self._tools = [], {}
        block = schema.TextContentBlock(type="text", text=text)
        request = schema.PromptRequest(session_id=self._session, prompt=[block])
        self._ask("session_prompt", request, schema.PromptResponse, self._stop, self._break_off)

    def _cancel(self) -> None:
        if self._is_prompted and not self._is_cancelled:
            self._is_cancelled = True
            params = _json(schema.CancelNotification(session_id=self._session))
            method = AGENT_METHODS["session_cancel"]
            self.outside.send({"jsonrpc": "2.0", "method": method, "params": params})

    def _stop(self, response: schema.PromptResponse, result: Any) -> None:
        mark = self._habits["error_mark"]
        error = self._text.removeprefix(mark) if mark and self._text.startswith(mark) else None
        if error:
            self._text = ""
            self._meter.forget_call()
        self._end_prompt(result.get("usage"))
        # Copilot gives up at a refusal, where the others let their model try something else.
        goes_on = self._unheard or (self._refusals and response.stop_reason == "end_turn")
        if goes_on and self.over:
            self.halted = self.halted or "capped"
        if goes_on and not self.halted:
            messages, self._unheard = self._unheard, []
            refusals = (f"Refused: {each} Go on without it." for each in self._refusals)
            self._prompt(*refusals, *(text for _, text in messages))
            for id, _ in messages:
                self.outside.heard(id)
            return
        self._note_estimate()
        if self.halted:
            self.end_halted()
        elif error:
            self._fail({"message": error})
        elif response.stop_reason == "end_turn":
            self.finish()
        else:
            self.fail(_STOPS[response.stop_reason], None)

    def _break_off(self, error: Any) -> None:
        if self._is_cancelled:  # Some answer a cancel with an error.
            self._stop(schema.PromptResponse(stop_reason="cancelled"), {})
        else:
            self._end_prompt(None)
            self._note_estimate()
            self._fail(error)

    def _end_prompt(self, usage: object) -> None:
        self._is_prompted = False
        self._log_text()
        self._meter.end_prompt(usage)
        self.book(self._meter.spend)

    def _note_estimate(self) -> None:
        if self._meter.has_guessed:
            self.log("notice", _ESTIMATED)

    def notice(self, method: str, params: Any) -> None:
        if method != CLIENT_METHODS["session_update"] or not self._is_prompted:
            return
        notification = _valid(schema.SessionNotification, params)
        match update := notification and notification.update:
            case schema.AgentMessageChunk(field_meta={"usage": dict(usage)}):  # Qwen Code's way.
                self._count_call()
                self._meter.tell_call(usage)
                self.book(self._meter.spend)
            case schema.AgentMessageChunk(content=schema.TextContentBlock(text=text)) if text:
                self._write(text)
            case schema.AgentThoughtChunk(content=schema.TextContentBlock(text=text)):
                self._count_call()
                self._meter.wrote(text)
            case schema.ToolCallStart() | schema.ToolCallProgress():
                self._follow(update)
            case schema.SessionUpdateTokenUsage():
                self._meter.tell_call(_json(update.usage), update.model)
                self.book(self._meter.spend)
            case schema.UsageUpdate():
                self._measure(update)

    def _write(self, text: str) -> None:
        if (mark := self._habits["error_mark"]) and text.startswith(mark):
            self._log_text()
        if (mark := self._habits["notice_mark"]) and text.startswith(mark):
            return
        self._count_call()
        self._meter.wrote(text)
        self._text += text
        self.write_on(text)

    def _log_text(self) -> None:
        text, self._text = self._text, ""
        if text.strip():
            self.answer = text.strip()
            self.log("text", self.answer)

    def _measure(self, update: schema.UsageUpdate) -> None:
        self._meter.size_context(min(update.used, 2**40))
        if self._habits["sizes_each_call"] and (self._awaits_call or update.used != self._size):
            self._awaits_call, self._size = False, update.used
            self._add_call()
        if update.cumulative_usage:
            self._meter.tell_total(_json(update.cumulative_usage))
        # opencode says that a model costs nothing if it knows no price.
        if update.cost and update.cost.currency == "USD" and (cost := price(update.cost.amount)):
            self._meter.tell_cost(cost)
        self.book(self._meter.spend)

    def _count_call(self) -> None:
        """The model's first output after a prompt or a result shows that it was called."""
        self._has_answered = True
        if self._awaits_call and not self._habits["sizes_each_call"]:
            self._awaits_call = False
            self._add_call()

    def _add_call(self) -> None:
        was_over, self._refusals = self.over, []
        self._meter.guess_call()
        self.book(self._meter.spend)
        if was_over and self.over:
            self.halt("capped")

    def _follow(self, update: Update) -> ToolCall:
        if update.tool_call_id not in self._tools:
            self._log_text()
            self._count_call()
        tool = self._tools.setdefault(update.tool_call_id, ToolCall())
        tool.take(update, self._habits["kinds"])
        # opencode announces a call before it has the arguments.
        if update.status != "pending" or tool.arguments.keys() - {"cwd"}:
            self._log_call(tool)
        if update.status in ("completed", "failed") and not tool.is_over:
            self._log_text()
            self.log("result", tool.result)
            self._meter.read(tool.result)
            self._end_tool(tool)
        return tool

    def _log_call(self, tool: ToolCall) -> None:
        if not tool.is_logged:
            tool.is_logged = True
            self.log_entry(tool.entry)
            self._meter.wrote(tool.entry.text)

    def _end_tool(self, tool: ToolCall) -> None:
        tool.is_over = self._awaits_call = True
        if all(each.is_over for each in self._tools.values()):
            self.book(self._meter.spend)  # Other turns may have used up a shared budget.
            if self.over:
                self.halt("capped")

    def answer_to(self, method: str, params: Any) -> Mapping[str, Any] | None:
        if method == CLIENT_METHODS["fs_write_text_file"] and self._habits["announces_writes"]:
            return {}
        if method != CLIENT_METHODS["session_request_permission"]:
            return None
        request = _valid(schema.RequestPermissionRequest, params)
        chosen = self._decide(request) if request and not self._is_cancelled else None
        outcome = (
            schema.DeniedOutcome(outcome="cancelled")
            if chosen is None
            else schema.AllowedOutcome(outcome="selected", option_id=chosen)
        )
        return _json(schema.RequestPermissionResponse(outcome=outcome))

    def _decide(self, request: schema.RequestPermissionRequest) -> str | None:
        """Never for always: the agent would store that, and stop asking."""
        self._log_call(tool := self._follow(request.tool_call))
        options = {each.kind: each.option_id for each in request.options}
        servers, excluded = self.opening["server_names"], self.opening["excluded"]
        objection = tool.objection(self._rights, servers, excluded)
        if not objection and "allow_once" in options:
            return options["allow_once"]
        objection = objection or "The agent offered no way to allow this only once."
        self.log_refusal(objection, tool.command)
        self._refusals += [objection]
        self._end_tool(tool)
        return options.get("reject_once")

    def _lose(self, error: Any) -> None:
        self.log("notice", f"The session could not be resumed: {message_of(error)}")
        self.fail(message_of(error), _kind_of(error) or "session_lost")

    def _fail(self, error: Any) -> None:
        self.fail(message_of(error), _kind_of(error))


def _code_of(error: Any) -> object:
    return error.get("code") if isinstance(error, dict) else None


def _kind_of(error: Any) -> EndingKind | None:
    if (code := _code_of(error)) == _AUTH_REQUIRED:
        return "signed_out"
    said = kind_said(message_of(error).lower(), _SENTENCES)
    return said or closure_of(code)  # Gemini CLI's code is the HTTP status.


def _model_option(options: list[Any] | None) -> schema.SessionConfigOptionSelect | None:
    selects = (each for each in options or () if isinstance(each, schema.SessionConfigOptionSelect))
    return next((each for each in selects if "model" in (each.category, each.id)), None)


def _choices(option: schema.SessionConfigOptionSelect) -> dict[str, str]:
    """Each value with its name. They may come in groups."""
    groups: list[Any] = [getattr(each, "options", [each]) for each in option.options]
    return {each.value: each.name for group in groups for each in group}


def _valid(shape: type[M], data: object) -> M | None:
    try:
        return shape.model_validate(data)
    except ValidationError:
        return None


def _json(message: BaseModel) -> dict[str, Any]:
    return message.model_dump(mode="json", by_alias=True, exclude_none=True)
