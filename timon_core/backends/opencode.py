"""opencode. Its whole configuration for a turn goes in one variable."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from timon_core.backends.allow_list import instructions_of
from timon_core.backends.driver import (
    TOOL_TIMEOUT_MS,
    Invocation,
    Output,
    Turn,
    write_file,
)
from timon_core.backends.needs import opencode as confined
from timon_core.backends.streams import (
    closure_of,
    count,
    event_of,
    price,
    text_of,
    tool_call,
)
from timon_core.backends.turn_ending import Tally
from timon_core.rules.missions.turns import Ending, Entry
from timon_core.rules.team.agents import Trust
from timon_core.rules.team.commands import grants
from timon_core.rules.team.confinement.policy import Needs

_CONFIG = "OPENCODE_CONFIG_CONTENT"
# Told to come back in hours, it waits that long, and says so in its log alone.
_LIMITED = r'(?i)^timestamp=\S+ level=ERROR .*message="stream error" .*error="(.*(limit|quota).*)"$'
_REFUSALS = ("The user has specified a rule", "The user rejected permission")


class OpencodeDriver:
    variables = ("OPENCODE_*",)

    def state(self) -> list[Path]:
        return [*confined.folders()]

    def needs(self, env: Mapping[str, str]) -> Needs:
        return confined.needs(env)

    def invocation(self, turn: Turn) -> Invocation:
        told = instructions_of(turn, [*turn.everyday_commands, *turn.granted_commands])
        config: dict[str, Any] = {
            **(event_of(turn.env.get(_CONFIG, "")) or {}),
            "instructions": [str(write_file(turn.folder / "instructions.md", told))],
            "mcp": {name: _server(server) for name, server in turn.mcp_servers.items()},
            "permission": _without_excluded(_permission(turn), turn),
            "experimental": {"continue_loop_on_deny": True},
            "share": "disabled",
            "autoupdate": False,
        }
        # It trusts an inherited PWD over its real folder, and a title saves a call to the model.
        argv = [turn.binary, "run", "--format=json", f"--dir={turn.cwd}", "--title=Timon"]
        argv += ["--print-logs", "--log-level=ERROR"]
        if turn.model:
            argv += [f"--model={turn.model}"]
        else:  # Or, with no provider set up, it would send the code to its own hosted models.
            config["disabled_providers"] = ["opencode"]
        if turn.resume:
            argv += [f"--session={turn.resume}"]
        env = {
            "OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS": str(TOOL_TIMEOUT_MS),
            **turn.env,
            _CONFIG: json.dumps(config),
        }
        return Invocation(argv, env, turn.prompt, last_words=_LIMITED)

    def entries(self, line: str) -> Iterator[Entry]:
        match event_of(line):
            case {"type": "text", "part": {"text": str(text)}}:
                yield Entry("text", text)
            case {"type": "tool_use", "part": {"tool": tool, "state": dict(state)}}:
                yield tool_call(tool, state.get("input"))
                if _is_refusal(state):
                    yield Entry("refused", "Refused: no rule allows this on opencode.")
                else:
                    yield Entry("result", text_of(state.get("output") or state.get("error")))
            case {"type": "error", "error": {"data": {"message": str(text)}}}:
                yield Entry("error", text)

    def ending(self, output: Output) -> Ending:
        tally = Tally(output)
        for event in map(event_of, output.lines):
            match event:
                case {"type": "step_start", "sessionID": str(id)}:
                    tally.session_id, tally.answered = id, False
                case {"type": "text", "part": {"text": str(text)}}:
                    tally.answer = text
                case {
                    "part": {"tool": "bash", "state": {"input": {"command": str(line)}} as state}
                }:
                    if _is_refusal(state):
                        tally.refused.append(line)
                case {"type": "step_finish", "part": {"tokens": dict(tokens)} as step}:
                    tally.answered = step.get("reason") == "stop"
                    _read_step(tally, tokens, step.get("cost"))
                case {"type": "error", "error": {"name": name, "data": dict(error)}}:
                    _read_error(tally, name, error)
        waiting = re.search(_LIMITED, tally.stderr.rpartition("\n")[2])
        if waiting and output.went_silent and not tally.error:
            tally.closure, tally.error = "usage_limit", waiting[1]
        tally.session_lost = tally.session_id is None and "Session not found" in tally.stderr
        return tally.ending("opencode")


def _server(server: Mapping[str, Any]) -> dict[str, Any]:
    if "url" in server:
        where = {"type": "remote", "url": server["url"], "headers": server.get("headers", {})}
        return {**where, "oauth": False, "timeout": TOOL_TIMEOUT_MS}
    where = {"type": "local", "command": [server["command"], *server.get("args", [])]}
    return {**where, "environment": server.get("env", {}), "timeout": TOOL_TIMEOUT_MS}


def _permission(turn: Turn) -> dict[str, Any]:
    """The later rule wins. None says `ask`, which would end the turn without an answer."""
    forbidden = {rule.pattern: "deny" for rule in grants.FORBIDDEN} | {"mkfs.*": "deny"}
    edit = "allow" if turn.may_edit and turn.trust >= Trust.EDIT else "deny"
    web = {"webfetch": turn.may_fetch, "websearch": turn.may_search}
    if turn.runs_anything:
        withheld = {tool: "deny" for tool in ("question", *web) if not web.get(tool)}
        return {"*": "allow", **withheld, "edit": edit, "bash": {"*": "allow", **forbidden}}
    tools = ["read", "grep", "glob", "list", "todowrite", "skill", *filter(web.get, web)]
    tools += [f"{name}_*" for name in turn.mcp_servers]
    outside = {"*": "deny", **{f"{folder}/*": "allow" for folder in turn.readable}}
    permission = {"*": "deny", **dict.fromkeys(tools, "allow"), "external_directory": outside}
    if turn.trust is Trust.READ:
        return permission
    rules = [*grants.READING, *turn.everyday_commands, *turn.granted_commands]
    allowed = {rule.pattern: "allow" for rule in rules if rule.pattern not in forbidden}
    return {**permission, "edit": edit, "bash": {"*": "deny", **allowed, **forbidden}}


def _without_excluded(permission: dict[str, Any], turn: Turn) -> dict[str, Any]:
    if "bash" in permission:
        excluded = [rule.pattern for rule in turn.excluded_commands]
        permission["bash"] = _denying(permission["bash"], excluded)
    tools = [tool.lower() for tool in turn.excluded_tools if tool.isalpha()]  # Its own names.
    tools += [f"{name}_{tool}" for name in turn.mcp_servers for tool in turn.excluded_of(name)]
    return _denying(permission, tools)


def _denying(rules: dict[str, Any], keys: list[str]) -> dict[str, Any]:
    """The denials go last, also where a rule has the same key."""
    kept = {key: rule for key, rule in rules.items() if key not in keys}
    return kept | dict.fromkeys(keys, "deny")


def _is_refusal(state: Mapping[str, Any]) -> bool:
    return text_of(state.get("error")).startswith(_REFUSALS)


def _read_step(tally: Tally, tokens: dict[str, Any], cost: object) -> None:
    read = count(tokens, "input") + count(tokens.get("cache"), "read", "write")
    # It says 0 for a model whose price it does not know.
    tally.add_tokens(read, count(tokens, "output", "reasoning"), price(cost) or None)


def _read_error(tally: Tally, name: object, error: dict[str, Any]) -> None:
    tally.answered, tally.error = False, text_of(error.get("message")) or str(name)
    tally.closure = closure_of(error.get("statusCode"))
    if name == "ProviderAuthError":
        tally.closure = "signed_out"
    elif '"insufficient_quota"' in text_of(error.get("responseBody")):
        tally.closure = "no_credit"
    elif tally.closure is None and error.get("isRetryable") is True:
        tally.closure = "unavailable"
    match error:
        case {"responseHeaders": {"retry-after": str(seconds)}} if seconds.isdecimal():
            tally.retry_after = int(seconds[:12])
