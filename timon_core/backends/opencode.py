"""opencode. Its whole configuration for a turn goes in one variable."""

import json
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from timon_core.backends.allow_list import instructions_of
from timon_core.backends.confinement import opencode as confined
from timon_core.backends.driver import TOOL_TIMEOUT_MS, Invocation, Live, write_file
from timon_core.backends.live_driver import LiveDriver
from timon_core.backends.streams import event_of
from timon_core.backends.turn_rights import Turn
from timon_core.rules.confinement.policy import Needs
from timon_core.rules.team.agents import Trust
from timon_core.rules.team.commands import grants

_CONFIG = "OPENCODE_CONFIG_CONTENT"
# It waits for ever for a shell that a signal has killed. This one outlives its command.
_SHELL = """#!/bin/sh
"$(command -v bash || echo sh)" "$@"
exit
"""
_ASKING = ("question", "plan_enter", "plan_exit")


class OpencodeDriver(LiveDriver):
    title = "opencode"
    variables = ("OPENCODE_*",)

    def state(self) -> list[Path]:
        return [*confined.folders()]

    def needs(self, env: Mapping[str, str]) -> Needs:
        return confined.needs(env)

    def invocation(self, turn: Turn) -> Invocation:
        told = instructions_of(turn, [*turn.everyday_commands, *turn.granted_commands])
        config = config_of(turn) | {
            "instructions": [str(write_file(turn.folder / "instructions.md", told))],
            "mcp": {name: _server(server) for name, server in turn.mcp_servers.items()},
        }
        message = {}
        if turn.model:
            provider, _, model = turn.model.partition("/")
            message["model"] = {"providerID": provider, "modelID": model}
        else:  # Or, with no provider set up, it would send the code to its own hosted models.
            config["disabled_providers"] = ["opencode"]
        argv = [turn.binary, "serve", "--hostname=127.0.0.1", "--port=0"]
        env = {
            **environment_of(turn, config),
            "OPENCODE_SERVER_USERNAME": "timon",
            "OPENCODE_SERVER_PASSWORD": (password := secrets.token_urlsafe()),
        }
        opening = {"prompt": turn.prompt, "resume": turn.resume, "message": message}
        opening["login"] = f"timon:{password}"
        live = Live("opencode", opening, starts_alone=not turn.confined)
        return Invocation(argv, env, "", live=live)


def environment_of(turn: Turn, config: Mapping[str, Any]) -> dict[str, str]:
    patience = {"OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS": str(TOOL_TIMEOUT_MS)}
    return {**patience, **turn.env, _CONFIG: json.dumps(config)}


def config_of(turn: Turn) -> dict[str, Any]:
    (shell := write_file(turn.folder / "shell/bash", _SHELL)).chmod(0o700)
    return {
        **(event_of(turn.env.get(_CONFIG, "")) or {}),
        "permission": _without_excluded(_permission(turn), turn),
        "experimental": {"continue_loop_on_deny": True},
        "shell": str(shell),
        "share": "disabled",
        "autoupdate": False,
    }


def _server(server: Mapping[str, Any]) -> dict[str, Any]:
    if "url" in server:
        where = {"type": "remote", "url": server["url"], "headers": server.get("headers", {})}
        return {**where, "oauth": False, "timeout": TOOL_TIMEOUT_MS}
    where = {"type": "local", "command": [server["command"], *server.get("args", [])]}
    return {**where, "environment": server.get("env", {}), "timeout": TOOL_TIMEOUT_MS}


def _permission(turn: Turn) -> dict[str, Any]:
    """The later rule wins. None says `ask`, since nobody is there."""
    forbidden = {rule.pattern: "deny" for rule in grants.FORBIDDEN} | {"mkfs.*": "deny"}
    edit = "allow" if turn.may_edit and turn.trust >= Trust.EDIT else "deny"
    web = {"webfetch": turn.may_fetch, "websearch": turn.may_search}
    if turn.runs_anything:
        withheld = {tool: "deny" for tool in (*_ASKING, *web) if not web.get(tool)}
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
