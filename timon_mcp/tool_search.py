"""The two tools through which an agent with a short list reaches every other."""

import re
from typing import Any

from timon_core import InvalidInput
from timon_core.foundation.operation import Arguments
from timon_core.rules.errors import show

Json = dict[str, Any]
_MOST_IN_FULL = 5

FINDERS: list[Json] = [
    {
        "name": "tool_find",
        "description": (
            "Find Timon's other tools, with their arguments: for the Kanban, missions, messages, "
            "agents, memory, docs and more. With no query, it names them all."
        ),
        "inputSchema": {
            "type": "object",
            "properties": {"query": {"type": "string", "description": "A name, or some words."}},
        },
        "annotations": {"readOnlyHint": True},
    },
    {
        "name": "tool_call",
        "description": "Call a tool that tool_find gave.",
        "inputSchema": {
            "type": "object",
            "properties": {"name": {"type": "string"}, "arguments": {"type": "object"}},
            "required": ["name"],
        },
        "annotations": {"readOnlyHint": False, "destructiveHint": True},
    },
]


def found(tools: list[Json], arguments: Arguments) -> Json:
    """The best matches in full, and the names of the others."""
    query = arguments.get("query") or ""
    if not isinstance(query, str):
        raise InvalidInput(f"{show(query)} is not a valid query.", "Give text.")
    words = re.findall(r"\w+", query[:500].casefold())

    def score(tool: Json) -> int:
        name, about = tool["name"], tool["description"].casefold()
        return sum(9 * (word == name) + 3 * (word in name) + (word in about) for word in words)

    ranked = sorted(filter(score, tools), key=score, reverse=True)
    rest = ranked[_MOST_IN_FULL:] if ranked else tools
    return {"tools": ranked[:_MOST_IN_FULL], "others": [tool["name"] for tool in rest]}


def unwrapped(arguments: Arguments) -> tuple[str, Arguments]:
    match arguments.get("name"), arguments.get("arguments"):
        case str(name), (dict() | None) as inner:
            return name, inner or {}
    raise InvalidInput(
        f"{show(dict(arguments))} names no call.", "Give name as text, and arguments as an object."
    )
