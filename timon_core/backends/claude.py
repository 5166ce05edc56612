"""Claude Code."""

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
from timon_core.backends.hooks import approval_hook
from timon_core.backends.needs import claude as confined
from timon_core.backends.streams import (
    closure_of,
    count,
    event_of,
    price,
    text_of,
    time_of,
    tool_call,
)
from timon_core.backends.turn_ending import Tally
from timon_core.rules.errors import InvalidInput
from timon_core.rules.missions.turns import Ending, Entry
from timon_core.rules.team.agents import Closure, Gauge, Trust
from timon_core.rules.team.commands import grants, repository_grants
from timon_core.rules.team.confinement.policy import Needs
from timon_core.rules.team.mcp_servers import BUILT_IN

# Its own `plan` blocks Timon's tools, and its `auto` has a model judge each command.
_MODES = {
    Trust.READ: "dontAsk",
    Trust.ASK: "default",
    Trust.EDIT: "acceptEdits",
    Trust.ALL: "bypassPermissions",
}
_ERRORS: dict[str, Closure] = {
    "rate_limit": "usage_limit",
    "billing_error": "no_credit",
    "authentication_failed": "signed_out",
    "server_error": "unavailable",
}
_DEFAULTS = {
    "CLAUDE_CODE_MAX_RETRIES": "4",  # Its own ten take three minutes, also when signed out.
    "BASH_DEFAULT_TIMEOUT_MS": str(TOOL_TIMEOUT_MS),
    "BASH_MAX_TIMEOUT_MS": str(TOOL_TIMEOUT_MS),
    "DISABLE_AUTOUPDATER": "1",
}
_READ = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_READ_BY_MODEL = ("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")


class ClaudeDriver:
    variables = ("ANTHROPIC_*", "CLAUDE_*", "DISABLE_*", "BASH_*_TIMEOUT_MS")

    def state(self) -> list[Path]:
        return [confined.folder()]

    def needs(self, env: Mapping[str, str]) -> Needs:
        return confined.needs(env)

    def invocation(self, turn: Turn) -> Invocation:
        # Without alwaysLoad the model has to search for a tool before it can call it.
        servers = {
            name: {"timeout": TOOL_TIMEOUT_MS, "alwaysLoad": name in BUILT_IN, **server}
            for name, server in turn.mcp_servers.items()
        }
        rules = [*turn.everyday_commands, *turn.granted_commands]
        told = instructions_of(turn, rules, asks=turn.attended)
        instructions = write_file(turn.folder / "system.md", told)
        argv = [turn.binary, "-p", "--output-format=stream-json", "--verbose"]
        argv += [
            f"--append-system-prompt-file={instructions}",
            "--system-prompt-snapshot=off",  # Or a resumed session keeps its old instructions.
            f"--mcp-config={write_file(turn.folder / 'mcp.json', {'mcpServers': servers})}",
            "--strict-mcp-config",
            f"--settings={write_file(turn.folder / 'settings.json', _settings(turn))}",
            f"--permission-mode={_mode(turn)}",
            *(f"--add-dir={folder}" for folder in turn.readable),
        ]
        if turn.trust is Trust.READ:
            argv += [f"--tools={','.join(['Read', 'Grep', 'Glob', *_web_tools(turn)])}"]
        if turn.attended and not (turn.confined and turn.runs_anything):
            argv += ["--permission-prompt-tool=mcp__timon_ask__approve"]
        if turn.model:
            argv += [f"--model={turn.model}"]
        if turn.resume:
            argv += [f"--resume={turn.resume}"]
        env = {**_DEFAULTS, **turn.env}
        if turn.git_folders and not turn.runs_anything and _worktree_grants_more(turn):
            # Without its settings, the folder has to be added for its CLAUDE.md to be read.
            argv += ["--setting-sources=user", f"--add-dir={turn.cwd}"]
            env["CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD"] = "1"
        return Invocation(argv, env, turn.prompt)

    def entries(self, line: str) -> Iterator[Entry]:
        match event := event_of(line):
            case {"type": "assistant" | "user", "message": {"content": list(blocks)}}:
                for block in blocks:
                    match block:
                        case {"type": "text", "text": str(text)} if event["type"] == "assistant":
                            yield Entry("error" if event.get("error") else "text", text)
                        case {"type": "tool_use", "name": name, "input": arguments}:
                            yield tool_call(name, arguments)
                        case {"type": "tool_result", "content": content}:
                            yield Entry("result", text_of(content))
            case {"type": "system", "subtype": "permission_denied", "message": str(message)}:
                yield Entry("refused", f"Refused: {message}")

    def ending(self, output: Output) -> Ending:
        tally, counted = Tally(output), set()
        for event in map(event_of, output.lines):
            match event:
                case {"type": "system", "subtype": "init", "session_id": str(id)}:
                    tally.session_id = id
                case {"type": "rate_limit_event", "rate_limit_info": dict(limits)}:
                    _read_limits(tally, limits)
                case {"type": "assistant", "error": str(error), "parent_tool_use_id": None}:
                    tally.closure = _ERRORS.get(error) or closure_of(event.get("api_error_status"))
                case {"type": "assistant", "message": {"id": str(id), "usage": usage}}:
                    # These figures stand only if the turn is cut off before its result.
                    if id not in counted:
                        tally.add_tokens(count(usage, *_READ), count(usage, "output_tokens"))
                    counted.add(id)
                    tally.closure = None
                case {"type": "result"}:
                    _read_result(tally, event)
        return tally.ending("Claude Code")


def _mode(turn: Turn) -> str:
    if turn.confined and turn.runs_anything:  # As root, it refuses to bypass its permissions.
        return _MODES[Trust.EDIT if turn.may_edit else Trust.ASK]
    return _MODES[turn.trust if turn.may_edit or turn.trust is Trust.ALL else Trust.READ]


def _worktree_grants_more(turn: Turn) -> bool:
    """It obeys the settings that it finds in its folder, which an agent may have written."""
    for file in (turn.cwd / ".claude").glob("settings*.json"):
        try:
            text = file.read_text("utf-8") if file.is_file() else ""
            if {*repository_grants.read(text, str(file), asks=True).allow} - {*turn.grants}:
                return True
        except (OSError, UnicodeError, InvalidInput):
            return True
    return False


def _web_tools(turn: Turn) -> list[str]:
    return ["WebFetch"] * turn.may_fetch + ["WebSearch"] * turn.may_search


def _settings(turn: Turn) -> dict[str, Any]:
    """In a file, since its flags split a rule at a comma."""
    allow = [*(f"mcp__{name}" for name in turn.mcp_servers), *map(str, turn.everyday_commands)]
    allow += [*turn.grants, *_web_tools(turn)]
    # A path with one slash in front would start at this file's folder.
    excluded = (re.sub(r"^(Read|Edit)\(/(?!/)", r"\1(./", each) for each in turn.excluded_tools)
    deny = [*map(str, grants.FORBIDDEN), "Bash(mkfs.*)", "AskUserQuestion", *excluded]
    if not turn.may_edit:
        deny += ["Edit", "Write", "NotebookEdit"]
    settings: dict[str, Any] = {"permissions": {"allow": allow, "deny": deny}}
    if turn.confined:
        settings["sandbox"] = {"enabled": False}  # Its own would shut out the proxy.
        if confined.has_own_endpoint(turn.env):  # It would ask Anthropic's, which is closed.
            settings["skipWebFetchPreflight"] = True
        if turn.runs_anything:
            allow += ["Bash", "Read", *["Edit", "Write"] * turn.may_edit]
            deny += ["WebSearch"] * (not turn.may_search)
            # No rule allows a write to a file that it holds sensitive, such as `.npmrc`.
            settings["hooks"] = {"PermissionRequest": [approval_hook(turn)]}
    return settings


def _read_limits(tally: Tally, limits: dict[str, Any]) -> None:
    match limits:
        case {"status": "rejected", "resetsAt": int(at)}:
            tally.retry_after = at - int(tally.output.now.timestamp())
    match limits:
        case {"unifiedWindows": dict(windows)}:
            tally.quota = tuple(_gauges(windows))


def _gauges(windows: dict[str, Any]) -> Iterator[Gauge]:
    for name, window in windows.items():
        match window:
            case {"utilization": int(used) | float(used), "resetsAt": at} if 0 <= used < 1000:
                if resets := time_of(at):
                    yield Gauge(name=name, used_percent=round(used * 100, 1), resets_at=resets)


def _read_result(tally: Tally, result: dict[str, Any]) -> None:
    tally.answered = not result.get("is_error")  # A failed turn has the subtype "success" too.
    tally.session_lost = result.get("startup_failure_reason") == "resume_target_not_found"
    if tally.answered:
        tally.answer = text_of(result.get("result"))
    else:
        tally.error = text_of(result.get("result")) or None
    match result:
        case {"modelUsage": dict(models), "total_cost_usd": cost}:
            read = sum(count(each, *_READ_BY_MODEL) for each in models.values())
            written = sum(count(each, "outputTokens") for each in models.values())
            tally.set_session_total(read, written, price(cost))
    match result:
        case {"permission_denials": list(denials)}:
            for denial in denials:
                match denial:
                    case {"tool_name": "Bash", "tool_input": {"command": str(command)}}:
                        tally.refused.append(command)
