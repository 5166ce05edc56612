"""The two tools through which an agent with a short list reaches every other."""

import math
import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import Any

from timon_core import InvalidInput
from timon_core.foundation.operation import Arguments
from timon_core.rules.errors import show, some
from timon_mcp.tool_list import SERVER

Json = dict[str, Any]
_MOST_IN_FULL = 5
_LONGEST_QUERY = 500
# The tools' names have several words for one thing.
_SAME = {"kanban": "task", "todo": "idea", "add": "create", "rm": "delete", "remove": "delete"}

FINDERS: list[Json] = [
    {
        "name": "tool_find",
        "description": (
            "Your list has only a few of Timon's tools. Find the others, with their arguments: "
            "for tasks, projects, agents, missions, memory, secrets, HTTP calls, routines, "
            "workflows, the screen, the manual and more. With no query, it names them all."
        ),
        "inputSchema": {
            "type": "object",
            "properties": {"query": {"type": "string", "description": "Names, or some words."}},
        },
        "annotations": {"readOnlyHint": True},
    },
    {
        "name": "tool_call",
        "description": (
            "Call a Timon tool that is not in your list: one that tool_find gave, or that your "
            "instructions or a hint name."
        ),
        "inputSchema": {
            "type": "object",
            "properties": {
                "name": {"type": "string", "description": "Such as kanban_count."},
                "arguments": {"type": "object", "additionalProperties": True},
            },
            "required": ["name"],
        },
        "annotations": {"readOnlyHint": False, "destructiveHint": True},
    },
]


def is_excluded(tool: str, exclusions: Iterable[str]) -> bool:
    """As Claude Code reads a rule: a whole server, one tool, or a pattern with `*`."""
    server = f"mcp__{SERVER}"
    return any(rule == server or fnmatchcase(f"{server}__{tool}", rule) for rule in exclusions)


def found(tools: Sequence[Json], arguments: Arguments) -> Json:
    """The best matches in full, and the names of the others, since words can miss."""
    _check_keys(arguments, ["query"], "Give only query.")
    query = "" if arguments.get("query") is None else arguments["query"]
    if not isinstance(query, str) or len(query) > _LONGEST_QUERY:
        raise InvalidInput(
            f"{show(query)} is not a valid query.",
            f"Give text of at most {_LONGEST_QUERY} characters.",
        )
    named = _named(tools, query)
    matches = named or _ranked(tools, query)
    others = dict.fromkeys(tool["name"] for tool in [*matches, *([] if named else tools)])
    best = matches[:_MOST_IN_FULL]
    return {"tools": best, "others": [*others][len(best) :]}


def _named(tools: Sequence[Json], query: str) -> list[Json]:
    """Empty unless the query is nothing but names."""
    by_name = {tool["name"]: tool for tool in tools}
    names = dict.fromkeys(re.findall(r"\w+", query.casefold()))
    return [by_name[name] for name in names] if names.keys() <= by_name.keys() else []


def _ranked(tools: Sequence[Json], query: str) -> list[Json]:
    """A word counts for more in a name, and the fewer tools have it."""
    texts = [(_words(tool["name"]), _words(tool["description"])) for tool in tools]
    scores = [0.0] * len(tools)
    for word in sorted(_words(query)):
        hits = [2 * (word in name) + (word in about) for name, about in texts]
        rarity = math.log(1 + len(tools) / (sum(map(bool, hits)) or 1))
        scores = [score + hit * rarity for score, hit in zip(scores, hits, strict=True)]
    order = sorted(range(len(tools)), key=lambda n: (-scores[n], len(texts[n][1])))
    return [tools[n] for n in order if scores[n]]


def _words(text: str) -> set[str]:
    words = {word.removesuffix("s") for word in re.findall(r"[^\W_]{2,}", text.casefold())}
    return {_SAME.get(word, word) for word in words}


def unwrapped(arguments: Arguments) -> tuple[str, Arguments]:
    _check_keys(arguments, ["name", "arguments"], "Put the tool's own inside arguments.")
    match arguments.get("name"), arguments.get("arguments"):
        case str(name), (dict() | None) as inner:
            return name, inner or {}
    raise InvalidInput(
        f"{show(dict(arguments))} names no call.", "Give name as text, and arguments as an object."
    )


def _check_keys(arguments: Arguments, known: Sequence[str], cure: str) -> None:
    """One that was passed over would leave a call with its defaults."""
    if unknown := [show(key) for key in arguments if key not in known]:
        raise InvalidInput(f"There is no argument {some(unknown)} here.", cure)
