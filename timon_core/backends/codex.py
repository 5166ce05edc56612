"""OpenAI's Codex CLI. It runs any command, and its sandbox limits what that can do."""

import json
import re
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from attrs import evolve

from timon_core.backends.driver import TOOL_TIMEOUT_MS, Invocation, Output, Turn
from timon_core.backends.hooks import approval_hook
from timon_core.backends.needs import codex as confined
from timon_core.backends.streams import closure_of, count, event_of, text_of, tool_call
from timon_core.backends.turn_ending import Tally
from timon_core.rules.missions.turns import Ending, Entry
from timon_core.rules.team.agents import Closure, Trust
from timon_core.rules.team.confinement.policy import Needs

_LONGEST_ARGUMENT = 100_000
# A failed turn has a message and no code. These are the CLI's own sentences, never the model's.
_ERRORS: dict[str, Closure] = {
    r"hit your usage limit": "usage_limit",
    r"^Quota exceeded|out of credits": "no_credit",
    r"high demand|at capacity|^stream disconnected|^Connection failed": "unavailable",
    r"log out and sign in again": "signed_out",
}
# Its events say nothing of a command that the hook has refused.
_BLOCKED = re.compile(r"Command blocked by PreToolUse hook: `(.+)` is (?:forbidden|excluded)")
_ASKS_NOBODY = re.compile(r"WARNING: This thread is configured to ask a human.*\n(- To .*\n)*")
_WITHOUT: dict[str, dict[str, Any]] = {
    "Bash": {"features.shell_tool": False},
    "WebFetch": {"web_search": "disabled"},
    "WebSearch": {"web_search": "disabled"},
    "Task": {"features.multi_agent": False},
}


class CodexDriver:
    variables = ("CODEX_*", "OPENAI_*")

    def state(self) -> list[Path]:
        return [confined.folder()]

    def needs(self, env: Mapping[str, str]) -> Needs:
        return confined.needs(env)

    def invocation(self, turn: Turn) -> Invocation:
        env, prompt = dict(turn.env), turn.prompt
        config: dict[str, Any] = {
            "approval_policy": "never",
            "allow_login_shell": False,  # A login shell would drop `timon` from the PATH.
            # A snapshot holds the mission's token, in a folder that every mission can read.
            "features.shell_snapshot": False,
            "features.unbounded_connection_retries": False,
            # From code mode, a call that blocks comes back after half a minute without its answer.
            "features.code_mode.direct_only_tool_namespaces": [
                f"mcp__{name}" for name in turn.mcp_servers
            ],
        }
        for name, server in turn.mcp_servers.items():
            withheld = {"disabled_tools": turn.excluded_of(name)}
            config[f"mcp_servers.{name}"] = _server(name, server, env) | withheld
        # Its one web tool both searches and opens pages, at the provider.
        if turn.may_search or (turn.may_fetch and not turn.confined):
            config["web_search"] = "live"
        elif turn.confined:
            config["web_search"] = "disabled"
        for tool in turn.excluded_tools:
            config |= _WITHOUT.get(tool, {})
        if len(_toml(turn.instructions).encode()) < _LONGEST_ARGUMENT:
            config["developer_instructions"] = turn.instructions
        elif not turn.resume:
            prompt = f"{turn.instructions}\n\n{prompt}"
        argv = [turn.binary, "exec", "--json", "--skip-git-repo-check"]
        argv += [f"--sandbox={(sandbox := _sandbox(turn))}"]
        if sandbox == "workspace-write" and turn.may_edit:
            argv += [f"--add-dir={folder}" for folder in turn.git_folders]
        if turn.confined:
            argv += ["--dangerously-bypass-hook-trust"]  # Whatever a hook runs is confined too.
            config["features.plugins"] = False  # It would fetch their catalog from GitHub.
            config |= _hooks(turn, sandboxed=sandbox != "danger-full-access")
        if turn.model:
            argv += [f"--model={turn.model}"]
        argv += [f"--config={key}={_toml(value)}" for key, value in config.items()]
        # Every flag goes before `resume`, or it is silently left out.
        return Invocation(
            [*argv, *(["resume", turn.resume] if turn.resume else []), "-"], env, prompt
        )

    def entries(self, line: str) -> Iterator[Entry]:
        match event_of(line):
            case {"type": "item.started", "item": {"type": "command_execution"} as item}:
                yield tool_call("shell", item)
            case {"type": "item.started", "item": {"tool": tool, "arguments": arguments}}:
                yield tool_call(tool, arguments)
            case {"type": "item.completed", "item": item}:
                match item:
                    case {"type": "agent_message", "text": str(text)}:
                        yield Entry("text", text)
                    case {"type": "file_change", "changes": changes}:
                        yield tool_call("apply_patch", changes)
                    case {"aggregated_output": result} | {"result": {"content": result}}:
                        yield Entry("result", text_of(result))
                    case {"error": {"message": str(text)}}:
                        yield Entry("error", text)
            case {"type": "turn.failed", "error": {"message": str(text)}}:
                yield Entry("error", text)

    def ending(self, output: Output) -> Ending:
        tally = Tally(evolve(output, stderr_tail=_ASKS_NOBODY.sub("", output.stderr_tail)))
        tally.refused = _BLOCKED.findall(tally.stderr)
        for event in map(event_of, output.lines):
            match event:  # Its `error` events are often mere warnings. Only `turn.failed` is final.
                case {"type": "thread.started", "thread_id": str(id)}:
                    tally.session_id = id
                case {"item": {"type": "agent_message", "text": str(text)}}:
                    tally.answer = text
                case {"type": "turn.completed", "usage": usage}:
                    tally.answered = True
                    read, written = count(usage, "input_tokens"), count(usage, "output_tokens")
                    tally.set_session_total(read, written)
                case {"type": "turn.failed", "error": {"message": str(message)}}:
                    _read_error(tally, message)
        if tally.session_id is None:
            if "Error: Not logged in" in tally.stderr:
                tally.closure = "signed_out"
            tally.session_lost = "no rollout found for thread id" in tally.stderr
        return tally.ending("Codex")


def _sandbox(turn: Turn) -> str:
    if turn.excludes("Edit", "Write"):
        return "read-only"
    if turn.runs_anything:  # Inside Timon's confinement, its own would shut out the proxy.
        return "danger-full-access"
    # A reviewer's check writes caches. What it leaves is no part of the commit that it approves.
    writes = turn.trust is Trust.EDIT and turn.purpose != "read"
    return "workspace-write" if writes else "read-only"


def _hooks(turn: Turn, *, sandboxed: bool) -> dict[str, Any]:
    hooks = [{"matcher": "^Bash$", **approval_hook(turn)}]
    config: dict[str, Any] = {"features.hooks": True, "hooks.PreToolUse": hooks}
    if not sandboxed:  # If it may never ask, it rejects `rm -f` even with full access.
        config |= {"approval_policy": "on-request", "hooks.PermissionRequest": hooks}
    return config


def _server(name: str, server: Mapping[str, Any], env: dict[str, str]) -> dict[str, Any]:
    """Secrets go into `env`, since anyone on the machine can read a command line."""
    common = {"default_tools_approval_mode": "approve", "tool_timeout_sec": TOOL_TIMEOUT_MS // 1000}
    # Otherwise it goes on in silence without Timon's tools, and no task could be closed.
    common["required"] = name == "timon"
    if "url" not in server:
        # It hands variables on by name alone, and two servers may use one name. A shell renames.
        aliases = {f"TIMON_MCP_ENV_{len(env)}_{key}": key for key in server.get("env", {})}
        env.update({alias: server["env"][key] for alias, key in aliases.items()})
        renaming = "".join(f'export {key}="${alias}"; ' for alias, key in aliases.items())
        args = ["-c", f'{renaming}exec "$0" "$@"', server["command"], *server.get("args", [])]
        command = {"command": "/bin/sh", "args": args}
        return {**common, **command, "env_vars": [*aliases], "startup_timeout_sec": 60}
    headers = {}
    for header, value in server.get("headers", {}).items():
        headers[header] = variable = f"TIMON_MCP_HEADER_{len(env)}"
        env[variable] = value
    return {**common, "url": server["url"], "env_http_headers": headers}


def _toml(value: object) -> str:
    """An inline TOML value. Apart from tables, that is JSON."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{_toml(k)}={_toml(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return f"[{','.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _read_error(tally: Tally, message: str) -> None:
    tally.error = message
    if status := re.match(
        r"(?:unexpected status|exceeded retry limit, last status:) (\d{3})", message
    ):
        tally.closure = closure_of(int(status[1]))
    else:
        tally.closure = next((_ERRORS[each] for each in _ERRORS if re.search(each, message)), None)
    if reset := _reset_time(message, tally.output.now.astimezone()):
        # It rounds down to the minute.
        tally.retry_after = int((reset - tally.output.now).total_seconds()) + 60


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
