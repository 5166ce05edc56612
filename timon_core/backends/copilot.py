"""The GitHub Copilot CLI. It keeps the user's sign-in: Timon reads and stores no GitHub token."""

import re
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from timon_core.backends.allow_list import instructions_of
from timon_core.backends.confinement import copilot as confined
from timon_core.backends.driver import TOOL_TIMEOUT_MS, Invocation, Live
from timon_core.backends.live.rights import Rights
from timon_core.backends.live_driver import LiveDriver
from timon_core.backends.turn_rights import Turn
from timon_core.rules.confinement.policy import Needs
from timon_core.rules.team.agents import Trust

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
# Its server reads neither these variables nor `providers.json`.
_PROVIDER = {
    "BASE_URL": "baseUrl",
    "TYPE": "type",
    "API_KEY": "apiKey",
    "API_KEY_COMMAND": "apiKeyCommand",
    "BEARER_TOKEN": "bearerToken",
    "WIRE_API": "wireApi",
    "TRANSPORT": "transport",
    "MODEL_ID": "modelId",
    "WIRE_MODEL": "wireModel",
}
_LIMITS = {"MAX_PROMPT_TOKENS": "maxPromptTokens", "MAX_OUTPUT_TOKENS": "maxOutputTokens"}


class CopilotDriver(LiveDriver):
    title = "Copilot"
    variables = ("COPILOT_*", "GH_TOKEN", "GITHUB_TOKEN", "GH_HOST", "DBUS_SESSION_BUS_ADDRESS")

    def state(self) -> list[Path]:
        return [confined.folder()]

    def needs(self, env: Mapping[str, str]) -> Needs:
        return confined.needs(env)

    def invocation(self, turn: Turn) -> Invocation:
        rights = Rights.of_turn(turn)
        env = environment_of(turn)
        provider = _provider(env)
        session = {
            "sessionId": turn.resume or str(uuid.uuid4()),
            "clientName": "timon",
            "workingDirectory": str(turn.cwd),
            "additionalDirectories": [*map(str, turn.readable)],
            "model": turn.model or env.get("COPILOT_MODEL") or provider.get("modelId") or "auto",
            "systemMessage": {"content": instructions_of(turn, rights.policy.rules or ())},
            "mcpServers": servers_of(turn),
            "disabledMcpServers": ["github-mcp-server"],
            "envValueMode": "direct",
            "enableConfigDiscovery": True,
            "enableFileHooks": False,  # An agent could have written the repository's.
            "requestPermission": True,
            "hooks": True,
            "streaming": True,
            **_tools(turn),
            **({"provider": provider} if provider else _named_providers(env)),
        }
        argv = [turn.binary, "--headless", "--stdio", "--no-auto-update", "--log-level=error"]
        opening = {"prompt": turn.prompt, "resumes": bool(turn.resume), "session": session}
        live = Live("copilot", {**opening, "rights": rights.stored()})
        return Invocation(with_own_folder(argv) if turn.confined else argv, env, "", live=live)


def environment_of(turn: Turn) -> dict[str, str]:
    """An inherited COPILOT_ALLOW_ALL would lift every limit."""
    return {name: value for name, value in turn.env.items() if name != "COPILOT_ALLOW_ALL"}


def servers_of(turn: Turn) -> dict[str, Any]:
    return {
        name: {"timeout": TOOL_TIMEOUT_MS, "tools": ["*"], **server}
        for name, server in turn.mcp_servers.items()
    }


def with_own_folder(argv: list[str]) -> list[str]:
    return ["/bin/sh", "-c", _IN_MEMORY, str(confined.folder()), *argv]


def _provider(env: Mapping[str, str]) -> dict[str, Any]:
    given = {
        name.removeprefix("COPILOT_PROVIDER_"): value
        for name, value in env.items()
        if name.startswith("COPILOT_PROVIDER_") and value
    }
    if "BASE_URL" not in given:
        return {}
    provider: dict[str, Any] = {_PROVIDER[name]: given[name] for name in given.keys() & _PROVIDER}
    provider |= {key: int(given[n]) for n, key in _LIMITS.items() if given.get(n, "").isdecimal()}
    if version := given.get("AZURE_API_VERSION"):
        provider["azure"] = {"apiVersion": version}
    if headers := re.findall(r"(?m)^\s*([\w-]+):\s*(.*\S)", given.get("HEADERS", "")):
        provider["headers"] = dict(headers)
    return provider


def _named_providers(env: Mapping[str, str]) -> dict[str, Any]:
    listed = confined.providers(env)
    return {key: listed[key] for key in ("providers", "models") if listed.get(key)}


def hidden_tools(turn: Turn) -> list[str]:
    hidden = [own for tool in turn.excluded_tools for own in _OWN_NAMES.get(tool, ())]
    hidden += _OWN_NAMES["WebSearch"] * (not turn.may_search)
    hidden += [f"{name}-{tool}" for name in turn.mcp_servers for tool in turn.excluded_of(name)]
    return hidden


def _tools(turn: Turn) -> dict[str, Any]:
    tools = {"excludedTools": hidden_tools(turn), "toolFilterPrecedence": "excluded"}
    if turn.trust is not Trust.READ:
        return tools
    reading = ["view", "grep", "rg", "glob", "web_search", *["web_fetch"] * turn.may_fetch]
    return {**tools, "availableTools": [*reading, "mcp:*"]}
