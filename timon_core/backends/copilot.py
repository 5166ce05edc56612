"""The GitHub Copilot CLI. It keeps the user's sign-in: Timon reads and stores no GitHub token."""

import re
import uuid
from collections.abc import Iterator, Mapping, Sequence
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
from timon_core.backends.hooks import hook_command
from timon_core.backends.needs import copilot as confined
from timon_core.backends.streams import closure_of, count, event_of, text_of, tool_call
from timon_core.backends.turn_ending import Tally
from timon_core.rules.missions.turns import Ending, Entry
from timon_core.rules.team.agents import Closure, Trust
from timon_core.rules.team.commands import grants
from timon_core.rules.team.commands.grants import Policy
from timon_core.rules.team.confinement.policy import Needs

_ERRORS: dict[str, Closure] = {
    "rate_limit": "usage_limit",
    "quota": "usage_limit",
    "authentication": "signed_out",
    "authorization": "signed_out",
}
_UNITS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400}
_REFUSED = "Refused: this is outside what the agent may do on Copilot."
# It exits if it cannot replace its `config.json`, which may hold a token. So that no copy reaches
# the disk, its folder lies in the confined /tmp, with links to its sessions and settings.
_IN_MEMORY = """set -e
export COPILOT_HOME="$(mktemp -d /tmp/copilot-XXXXXX)"
mkdir -p "$0/session-state"
ln -s "$0"/* "$COPILOT_HOME"
rm -f "$COPILOT_HOME/config.json"
if [ -e "$0/config.json" ]; then cp "$0/config.json" "$COPILOT_HOME"; fi
exec "$@"
"""
_OWN_NAMES = {
    "Bash": ("bash",),
    "Read": ("view",),
    "Grep": ("grep", "rg"),
    "Glob": ("glob",),
    "WebFetch": ("web_fetch",),
    "WebSearch": ("web_search",),
    "Task": ("task",),
}


class CopilotDriver:
    variables = ("COPILOT_*", "GH_TOKEN", "GITHUB_TOKEN", "GH_HOST", "DBUS_SESSION_BUS_ADDRESS")

    def state(self) -> list[Path]:
        return [confined.folder()]

    def needs(self, env: Mapping[str, str]) -> Needs:
        return confined.needs(env)

    def invocation(self, turn: Turn) -> Invocation:
        policy = _policy(turn)
        servers = {
            name: {"timeout": TOOL_TIMEOUT_MS, **server}
            for name, server in turn.mcp_servers.items()
        }
        config = write_file(turn.folder / "mcp.json", {"mcpServers": servers})
        # An inherited COPILOT_ALLOW_ALL would lift every limit.
        env = {name: value for name, value in turn.env.items() if name != "COPILOT_ALLOW_ALL"}
        env["COPILOT_CUSTOM_INSTRUCTIONS_DIRS"] = str(_write_instructions(turn, policy))
        argv = [turn.binary, "--output-format=json", "--no-auto-update", "--no-ask-user"]
        argv += [
            "--disable-builtin-mcps",
            f"--model={turn.model or env.get('COPILOT_MODEL') or 'auto'}",
            f"--resume={turn.resume}" if turn.resume else f"--session-id={uuid.uuid4()}",
            f"--additional-mcp-config=@{config}",
            f"--usage-output-file={turn.folder / 'usage.json'}",
            f"--plugin-dir={_write_hook(turn, policy)}",
            *(f"--add-dir={folder}" for folder in turn.readable),
            *_permission_flags(turn),
            *_exclusion_flags(turn),
        ]
        if turn.confined:
            argv = ["/bin/sh", "-c", _IN_MEMORY, str(confined.folder()), *argv]
        # On an account it waits out a usage limit, however long.
        return Invocation(argv, env, turn.prompt, last_words=r'^\{"type":"session\.error"')

    def entries(self, line: str) -> Iterator[Entry]:
        match _flat(line):
            case {"type": "assistant.message", "content": str(text)} if text:
                yield Entry("text", text)
            case {"type": "tool.execution_start", "toolName": name, "arguments": arguments}:
                yield tool_call(name, arguments)
            case {"type": "tool.execution_complete", "error": {"message": str(text)} as error}:
                denied = error.get("code") == "denied"
                yield Entry("refused", f"{_REFUSED} {text}") if denied else Entry("result", text)
            case {"type": "tool.execution_complete", "result": {"content": content}}:
                yield Entry("result", text_of(content))
            case {"type": "session.error", "message": str(text)}:
                yield Entry("error", text)

    def ending(self, output: Output) -> Ending:
        tally, commands = Tally(output), {}
        for event in map(_flat, output.lines):
            match event:
                case {"type": "assistant.message", "content": str(text)}:
                    tally.answer = text or tally.answer
                    tally.error = tally.closure = None
                case {"toolCallId": str(id), "toolName": "bash", "arguments": {"command": str(c)}}:
                    commands[id] = c
                case {"toolCallId": str(id), "error": {"code": "denied"}} if id in commands:
                    tally.refused.append(commands[id])
                case {"type": "session.error", "message": str(message)}:
                    _read_error(tally, message, event)
                case {"type": "result", "sessionId": str(id), "exitCode": code}:
                    tally.session_id, tally.answered = id, code == 0 and tally.error is None
        # These come before any event, and on standard error alone.
        if "Error: No authentication information found" in tally.stderr:
            tally.closure = "signed_out"
        tally.session_lost = "No session, task, or name matched" in tally.stderr
        _read_usage(tally)
        return tally.ending("Copilot")


def _flat(line: str) -> dict[str, Any]:
    match event := event_of(line):
        case {"type": kind, "data": dict(data)}:
            return {**data, "type": kind}
    return event if isinstance(event, dict) else {}


def _policy(turn: Turn) -> Policy:
    if turn.runs_anything:
        return Policy(rules=None, excluded=tuple(turn.excluded_commands))
    granted = [rule for rule in turn.granted_commands if not rule.opens_everything]
    return Policy(
        rules=(*turn.everyday_commands, *granted),
        folders=tuple(map(str, (turn.cwd, *turn.readable))),
        may_write=turn.may_edit,
        excluded=tuple(turn.excluded_commands),
    )


def _permission_flags(turn: Turn) -> list[str]:
    """What holds even where an organisation bans hooks."""
    denied = [f"shell({rule.text}:*)" for rule in grants.FORBIDDEN if not rule.exact]
    allowed = list(turn.mcp_servers)
    if turn.trust is Trust.READ:
        denied = ["shell"] if turn.may_fetch else ["shell", "url"]
    if turn.trust is Trust.READ or not turn.may_edit:
        denied += ["write"]
    else:
        allowed += ["write", "shell(git add:*)", "shell(git commit:*)"]
    denied += [f"{name}({tool})" for name in turn.mcp_servers for tool in turn.excluded_of(name)]
    flags = [f"--deny-tool={each}" for each in denied]
    flags += [f"--deny-url={domain}" for domain in _domains(turn.excluded_tools)]
    if turn.runs_anything:
        return [*flags, "--allow-all"]
    if turn.may_fetch:
        flags += ["--allow-all-urls"]
    else:
        flags += [f"--allow-url={domain}" for domain in _domains(turn.grants)]
    web = ["web_fetch"] * turn.may_fetch + ["web_search"] * turn.may_search
    if turn.trust is Trust.READ:  # The hook's word would beat a denial, so the shell is hidden.
        reading = [
            _OWN_NAMES[tool][0] for tool in ("Read", "Grep", "Glob") if not turn.excludes(tool)
        ]
        flags += [f"--available-tools={','.join([*reading, *web, *allowed])}"]
    return [*flags, *(f"--allow-tool={each}" for each in allowed)]


def _domains(rules: Sequence[str]) -> list[str]:
    return re.findall(r"(?m)^WebFetch\(domain:([\w.*-]+)\)$", "\n".join(rules))


def _exclusion_flags(turn: Turn) -> list[str]:
    hidden = [own for tool in turn.excluded_tools for own in _OWN_NAMES.get(tool, ())]
    if turn.confined and not turn.may_search:
        hidden += _OWN_NAMES["WebSearch"]
    hidden += [f"{name}-{tool}" for name in turn.mcp_servers for tool in turn.excluded_of(name)]
    return [f"--excluded-tools={','.join(hidden)}"] if hidden else []


def _write_hook(turn: Turn, policy: Policy) -> Path:
    """Its flags know a program's name, but not `make test` from `make deploy`. A hook does."""
    folder, command = turn.folder, hook_command(turn, "copilot_hook", policy)
    hook = {"type": "command", "bash": command, "matcher": "bash", "timeoutSec": 60}
    write_file(folder / "plugin/hooks.json", {"version": 1, "hooks": {"preToolUse": [hook]}})
    write_file(folder / "plugin/plugin.json", {"name": "timon", "hooks": "hooks.json"})
    return folder / "plugin"


def _write_instructions(turn: Turn, policy: Policy) -> Path:
    text = f"---\napplyTo: '**'\n---\n{instructions_of(turn, policy.rules or ())}\n"
    write_file(turn.folder / "instructions/.github/instructions/timon.instructions.md", text)
    return turn.folder / "instructions"


def _read_error(tally: Tally, message: str, error: dict[str, Any]) -> None:
    kind, status = str(error.get("errorType")), error.get("statusCode")
    tally.error = message
    tally.closure = _ERRORS.get(kind) or closure_of(status)
    if kind == "query" and status is None:  # No answer came at all.
        tally.closure = "unavailable"
    if reset := re.search(r"reset in ((?:\d{1,6} [a-z]+,? ?)+)", message):
        spans = re.findall(rf"(\d+) ({'|'.join(_UNITS)})", reset[1])
        tally.retry_after = sum(int(number) * _UNITS[unit] for number, unit in spans) or None


def _read_usage(tally: Tally) -> None:
    file = tally.output.folder / "usage.json"
    if file.is_symlink() or not file.is_file():  # A link could lead out of its confinement.
        return
    match event_of(file.read_text("utf-8", errors="replace")):
        case {"modelMetrics": dict(models)} if models:
            used = [each.get("usage") for each in models.values() if isinstance(each, dict)]
            read = sum(count(each, "inputTokens") for each in used)
            tally.set_session_total(read, sum(count(each, "outputTokens") for each in used))
