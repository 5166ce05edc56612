"""Claude Code."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from timon_core.backends.allow_list import instructions_of
from timon_core.backends.confinement import claude as confined
from timon_core.backends.driver import TOOL_TIMEOUT_MS, Invocation, Live, write_file
from timon_core.backends.hooks import approval_hook
from timon_core.backends.live_driver import LiveDriver
from timon_core.backends.turn_rights import Turn
from timon_core.rules.confinement.policy import Needs
from timon_core.rules.errors import InvalidInput
from timon_core.rules.team.agents import Trust
from timon_core.rules.team.commands import grants, repository_grants
from timon_core.rules.team.mcp_servers import BUILT_IN

# Its own `plan` blocks Timon's tools, and its `auto` has a model judge each command.
_MODES = {
    Trust.READ: "dontAsk",
    Trust.ASK: "default",
    Trust.EDIT: "acceptEdits",
    Trust.ALL: "bypassPermissions",
}
_DEFAULTS = {
    "CLAUDE_CODE_MAX_RETRIES": "4",  # Its own ten take three minutes, also when signed out.
    "BASH_DEFAULT_TIMEOUT_MS": str(TOOL_TIMEOUT_MS),
    "BASH_MAX_TIMEOUT_MS": str(TOOL_TIMEOUT_MS),
    "DISABLE_AUTOUPDATER": "1",
}


class ClaudeDriver(LiveDriver):
    title = "Claude Code"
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
            "--input-format=stream-json",
            "--include-partial-messages",
            "--replay-user-messages",  # It shows when the model is given each.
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
        opening = {"prompt": turn.prompt, "resumes": bool(turn.resume)}
        return Invocation(argv, env, "", live=Live("claude", opening))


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
    # By itself it reads AGENTS.md only where there is no CLAUDE.md.
    both = {"options": {"instructionFiles": "claude-md-and-agents-md"}}
    settings["pluginConfigs"] = {"agents-md@builtin": both}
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
