"""What the protocol leaves open, for the ACP agents that Timon knows."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from attrs import Factory, frozen

from timon_core.backends import copilot, opencode
from timon_core.backends.confinement import copilot as copilot_needs
from timon_core.backends.confinement import gemini, goose, qwen
from timon_core.backends.confinement import opencode as opencode_needs
from timon_core.backends.driver import TOOL_TIMEOUT_MS, write_file
from timon_core.backends.live.acp_usage import Covers
from timon_core.backends.turn_rights import Turn
from timon_core.rules.confinement.policy import Needs

Start = tuple[list[str], Mapping[str, str]]  # The command, and its environment.


@frozen(kw_only=True)
class Habits:
    usage_covers: Covers = "unknown"
    sizes_each_call: bool = False  # It sends one `usage_update` for each model call.
    is_given_model: bool = True  # When it starts, by a flag or a variable.
    announces_writes: bool = False  # It writes a file itself, and also asks Timon to.
    prefers_commands: bool = False  # For Timon's own MCP servers.
    # How a piece of text begins that is the program's own, and not its model's.
    error_mark: str | None = None
    notice_mark: str | None = None
    kinds: Mapping[str, str] = Factory(dict)  # Of its tools, by name, if it tells none.


class Agent:
    """One that Timon does not know."""

    variables: Sequence[str] = ()
    model_variable = ""
    takes_servers = True  # Through the protocol.
    habits = Habits(is_given_model=False)

    def state(self) -> Sequence[Path]:
        return []

    def needs(self, env: Mapping[str, str]) -> Needs:
        return Needs()

    def start(self, argv: list[str], turn: Turn) -> Start:
        return argv, turn.env

    def withheld(self, turn: Turn) -> list[str]:
        """Its own names for the tools that are refused when it asks."""
        return []


class Copilot(Agent):
    variables = copilot.CopilotDriver.variables
    model_variable = "COPILOT_MODEL"
    takes_servers = False  # It would drop those that are commands.
    habits = Habits(
        usage_covers="process", sizes_each_call=True, error_mark="Error: ", notice_mark="Info: "
    )

    def state(self) -> Sequence[Path]:
        return [copilot_needs.folder()]

    def needs(self, env: Mapping[str, str]) -> Needs:
        return copilot_needs.needs(env)

    def start(self, argv: list[str], turn: Turn) -> Start:
        servers = copilot.servers_of(turn)
        config = write_file(turn.folder / "mcp.json", {"mcpServers": servers})
        argv = [*argv, "--no-auto-update", "--no-ask-user", "--disable-builtin-mcps"]
        argv += [f"--additional-mcp-config=@{config}", *_model_flag(turn)]
        argv += [f"--allow-tool={name}" for name in servers]
        argv += [f"--add-dir={folder}" for folder in turn.readable]
        if hidden := copilot.hidden_tools(turn):
            argv += [f"--excluded-tools={','.join(hidden)}"]
        env = copilot.environment_of(turn)
        return copilot.with_own_folder(argv) if turn.confined else argv, env


class Opencode(Agent):
    variables = opencode.OpencodeDriver.variables
    habits = Habits(usage_covers="last_call", announces_writes=True)

    def state(self) -> Sequence[Path]:
        return opencode_needs.folders()

    def needs(self, env: Mapping[str, str]) -> Needs:
        return opencode_needs.needs(env)

    def start(self, argv: list[str], turn: Turn) -> Start:
        config = opencode.config_of(turn)
        permission = config["permission"]
        for tool in ("bash", "edit"):  # Or it would not ask.
            if permission.get(tool, "deny") != "deny":
                permission[tool] = "ask"
        # It passes on neither a sub-agent's calls nor its questions, and would wait for ever.
        permission.pop("task", None)
        permission["task"] = "deny"
        config["experimental"]["mcp_timeout"] = TOOL_TIMEOUT_MS
        if turn.model:
            config["model"] = turn.model
        if not (turn.model or "").startswith("opencode/"):  # It falls back on its hosted models.
            config["disabled_providers"] = ["opencode"]
        return argv, opencode.environment_of(turn, config)


class Gemini(Agent):
    variables = ("GEMINI_*", "GOOGLE_*")
    habits = Habits(usage_covers="prompt", sizes_each_call=True)

    def state(self) -> Sequence[Path]:
        return [gemini.folder()]

    def needs(self, env: Mapping[str, str]) -> Needs:
        return gemini.needs(env)

    def start(self, argv: list[str], turn: Turn) -> Start:
        flags = [f"--include-directories={folder}" for folder in turn.readable]
        # In a folder that it does not trust, it starts no MCP server.
        env = {**turn.env, "GEMINI_CLI_TRUST_WORKSPACE": "true"}
        return [*argv, "--approval-mode=default", *flags, *_model_flag(turn)], env


class Qwen(Agent):
    variables = ("QWEN_*", "OPENAI_*", "DASHSCOPE_*", "BAILIAN_*")
    habits = Habits(prefers_commands=True)  # It would send their requests to the wall's proxy.

    def state(self) -> Sequence[Path]:
        return [qwen.folder()]

    def needs(self, env: Mapping[str, str]) -> Needs:
        return qwen.needs(env)

    def start(self, argv: list[str], turn: Turn) -> Start:
        flags = [f"--include-directories={folder}" for folder in turn.readable]
        # Its request for leave does not say which tool of which server is meant.
        flags += [f"--allowed-tools=mcp__{name}" for name in turn.mcp_servers]
        flags += [f"--exclude-tools={each}" for each in turn.excluded_tools if "(" not in each]
        return [*argv, "--approval-mode=default", *flags, *_model_flag(turn)], turn.env


class Goose(Agent):
    variables = ("GOOSE_*", "OPENAI_*", "ANTHROPIC_*", "GOOGLE_API_KEY", "OPENROUTER_*")
    habits = Habits(
        usage_covers="last_call",
        kinds={
            "shell": "execute",
            **dict.fromkeys(("write", "edit"), "edit"),
            **dict.fromkeys(("tree", "analyze"), "read"),
            "todo__todo_write": "think",
        },
    )

    def state(self) -> Sequence[Path]:
        return goose.folders()

    def needs(self, env: Mapping[str, str]) -> Needs:
        return goose.needs(env)

    def start(self, argv: list[str], turn: Turn) -> Start:
        model = {"GOOSE_MODEL": turn.model} if turn.model else {}
        return argv, {**turn.env, **model, "GOOSE_MODE": "approve"}  # By default it never asks.

    def withheld(self, turn: Turn) -> list[str]:
        return ["delegate"]  # A sub-agent's calls could not be counted.


_KNOWN: dict[str, type[Agent]] = {
    "copilot": Copilot,
    "opencode": Opencode,
    "opencode-ai": Opencode,
    "gemini": Gemini,
    "gemini-cli": Gemini,
    "qwen": Qwen,
    "qwen-code": Qwen,
    "goose": Goose,
    "goose-acp": Goose,
}
_RUNNERS = ("npx", "bunx", "pnpx", "pnpm", "yarn", "dlx", "npm", "exec", "node", "env")


def agent_of(argv: Sequence[str]) -> Agent:
    """By its program or its package, also behind a runner such as `npx -y`."""
    for word in argv:
        name = re.sub(r"(@[^@]*|\.[cm]?js)$", "", Path(word).name)
        if not (name in _RUNNERS or word.startswith("-") or "=" in word):
            return _KNOWN.get(name, Agent)()
    return Agent()


def _model_flag(turn: Turn) -> list[str]:
    return [f"--model={turn.model}"] if turn.model else []
