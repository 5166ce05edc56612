"""An ACP agent's tool calls: what each one does, and whether it may."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from acp import schema
from attrs import Factory, define

from timon_core.backends.live.rights import Rights
from timon_core.backends.streams import text_of, tool_call
from timon_core.rules.missions.turns import Entry

Update = schema.ToolCallStart | schema.ToolCallProgress | schema.ToolCallUpdate

_PATH_KEYS = ("path", "file_path", "filePath", "filepath", "fileName", "destination")
_EXCLUDED_AS = {"read": {"Read"}, "search": {"Grep", "Glob"}}
_NOT_YOURS = "This is outside what you may do."


@define
class ToolCall:
    """All that its updates have said, each of which may tell only a part."""

    name: str = ""
    title: str = ""
    kind: str = "other"
    arguments: dict[str, Any] = Factory(dict)
    paths: list[str] = Factory(list)
    result: str = ""
    is_logged: bool = False
    is_over: bool = False

    def take(self, update: Update, kinds: Mapping[str, str]) -> None:
        """`kinds` is by name, for an agent that gives its tools no kind."""
        match update.field_meta:
            case {"toolName": str(name)} | {"goose": {"toolCall": {"toolName": str(name)}}}:
                self.name = name
            case {"gemini-cli": {"mcp": {"server_name": server, "tool_name": tool}}}:
                self.name = f"mcp__{server}__{tool}"
        self.name = update.name or self.name
        self.title = update.title or self.title
        self.kind = kinds.get(self.name) or update.kind or self.kind
        if isinstance(update.raw_input, dict):
            self.arguments |= update.raw_input
        self.paths += [each.path for each in update.locations or ()]
        texts = []
        for each in update.content or ():
            match each:
                case schema.FileEditToolCallContent(path=path):
                    self.paths += [path]
                case schema.ContentToolCallContent(content=schema.TextContentBlock(text=text)):
                    texts += [text]
        match update.raw_output:
            case {"message": str(text)} | str(text) if not texts:
                texts = [text]
        if update.status != "pending":
            self.result = "\n".join(texts) or self.result

    @property
    def command(self) -> str | None:
        match self.arguments.get("command"), self.kind:
            case str(line), "execute" | "other":
                return line
            case [*_, "-c" | "-lc", str(line)], "execute":
                return line
            case _, "execute":  # Gemini CLI gives it nowhere else.
                return self.title
        return None

    @property
    def entry(self) -> Entry:
        if self.kind == "execute":
            return Entry("tool", f"$ {self.command}")
        label = self.name or self.title
        return tool_call(label, self.arguments) if self.arguments else Entry("tool", label)

    def objection(
        self, rights: Rights, servers: Sequence[str], excluded: Sequence[str]
    ) -> str | None:
        if self.kind == "other" and (served := self._of_server(servers)):
            is_excluded = {f"mcp__{served[0]}", "mcp__{}__{}".format(*served)} & {*excluded}
            return f"The tool {served[1]} is excluded for this agent." if is_excluded else None
        for name in ({self.name} | _EXCLUDED_AS.get(self.kind, set())) & {*excluded}:
            return f"The tool {name} is excluded for this agent."
        said = f"{self.title} {json.dumps(self.arguments, ensure_ascii=False)}"
        urls = re.findall(r"https?://[^\s\"']+", said)
        if (line := self.command) is not None:
            denied = next(filter(rights.is_denied, urls), None)
            return rights.to_fetch(denied) if denied else rights.to_run(line)
        named = (text_of(self.arguments.get(key)) for key in _PATH_KEYS)
        paths = [*self.paths, *filter(None, named)]
        match self.kind:
            case "read" | "search" if paths or self.kind == "search":
                return next(filter(None, map(rights.to_read, paths)), None)
            case "edit" | "delete" | "move" if paths or not rights.may_edit:
                return next(filter(None, map(rights.to_edit, paths or ["."])), None)
            case "fetch":
                return next(filter(None, map(rights.to_fetch, urls or ["a page"])), None)
            case "think":
                return None
            case "switch_mode":  # In another mode it might stop asking.
                return "Your mode is fixed for this turn."
        return None if rights.runs_anything else _NOT_YOURS

    def _of_server(self, servers: Sequence[str]) -> tuple[str, str] | None:
        """The server and its tool. The protocol has no field for them, so each agent has a way."""
        for server in sorted(servers, key=len, reverse=True):
            way = rf"(?:mcp_+)?{re.escape(server)}(?:__|: |[-_/.])([\w-]+)"
            if found := re.match(way, self.name or self.title):
                return server, found[1]
        return None
