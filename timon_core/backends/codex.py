"""OpenAI's Codex CLI. It runs any command, and its sandbox limits what that can do."""

from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from attrs import asdict

from timon_core.backends.confinement import codex as confined
from timon_core.backends.driver import TOOL_TIMEOUT_MS, Invocation, Live
from timon_core.backends.hooks import approval_hook, objections_only
from timon_core.backends.live_driver import LiveDriver
from timon_core.backends.turn_rights import Turn
from timon_core.rules.confinement.policy import Needs
from timon_core.rules.team.agents import Trust

_WITHOUT: dict[str, dict[str, Any]] = {
    "Bash": {"features.shell_tool": False},
    "WebFetch": {"web_search": "disabled"},
    "WebSearch": {"web_search": "disabled"},
    "Task": {"agents.enabled": False},
}


class CodexDriver(LiveDriver):
    title = "Codex"
    variables = ("CODEX_*", "OPENAI_*")

    def state(self) -> list[Path]:
        return [confined.folder()]

    def needs(self, env: Mapping[str, str]) -> Needs:
        return confined.needs(env)

    def invocation(self, turn: Turn) -> Invocation:
        config: dict[str, Any] = {
            "allow_login_shell": False,  # A login shell would drop `timon` from the PATH.
            # A snapshot holds the mission's token, in a folder that every mission can read.
            "features.shell_snapshot": False,
            # Or a steer would cut off the call in flight, which then is never reported.
            "features.instant_interrupt": False,
            "features.unbounded_connection_retries": False,
            # From code mode, a call that blocks comes back after half a minute without its answer.
            "features.code_mode.direct_only_tool_namespaces": [
                f"mcp__{name}" for name in turn.mcp_servers
            ],
        }
        for name, server in turn.mcp_servers.items():
            withheld = {"disabled_tools": turn.excluded_of(name)}
            config[f"mcp_servers.{name}"] = _server(name, server) | withheld
        # Its one web tool both searches and opens pages, at the provider.
        if turn.may_search or (turn.may_fetch and not turn.confined):
            config["web_search"] = "live"
        elif turn.confined:
            config["web_search"] = "disabled"
        for tool in turn.excluded_tools:
            config |= _WITHOUT.get(tool, {})
        argv, sandbox = [turn.binary, "app-server"], _sandbox(turn)
        if sandbox == "workspace-write" and turn.may_edit:
            config["sandbox_workspace_write.writable_roots"] = [*map(str, turn.git_folders)]
        if turn.confined:
            argv += ["--disable=plugins"]  # It would fetch their catalog from GitHub.
            config["bypass_hook_trust"] = True  # Whatever a hook runs is confined too.
            config["features.hooks"] = True
            config["hooks.PreToolUse"] = [{"matcher": "^Bash$", **approval_hook(turn)}]
        # If it may never ask, it rejects `rm -f` even with full access.
        asks = turn.confined and sandbox == "danger-full-access"
        opening = {
            "version": version("timon"),
            "prompt": turn.prompt,
            "resume": turn.resume,
            "policy": asdict(objections_only(turn)) if asks else None,
            # Given a `cwd`, it would mark that folder as trusted in the user's own settings.
            "thread": {
                "model": turn.model,
                "sandbox": sandbox,
                "approvalPolicy": "on-request" if asks else "never",
                "approvalsReviewer": "user",
                "developerInstructions": turn.instructions,
                "config": config,
            },
        }
        return Invocation(argv, turn.env, "", live=Live("codex", opening))


def _sandbox(turn: Turn) -> str:
    if turn.excludes("Edit", "Write"):
        return "read-only"
    if turn.runs_anything:  # Inside Timon's confinement, its own would shut out the proxy.
        return "danger-full-access"
    # A reviewer's check writes caches. What it leaves is no part of the commit that it approves.
    writes = turn.trust is Trust.EDIT and turn.purpose != "read"
    return "workspace-write" if writes else "read-only"


def _server(name: str, server: Mapping[str, Any]) -> dict[str, Any]:
    common = {"default_tools_approval_mode": "approve", "tool_timeout_sec": TOOL_TIMEOUT_MS // 1000}
    # Otherwise it goes on in silence without Timon's tools, and no task could be closed.
    common["required"] = name == "timon"
    if "url" in server:
        return {**common, "url": server["url"], "http_headers": server.get("headers", {})}
    command = {key: server[key] for key in ("command", "args", "env") if key in server}
    return {**common, **command, "startup_timeout_sec": 60}
