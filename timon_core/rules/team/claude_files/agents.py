"""An agent of `.claude/agents/`: front matter, and then its instructions."""

import re
from collections.abc import Collection
from typing import Any

from timon_core.rules.board.agent_choice import ORCHESTRATOR, role_in_name
from timon_core.rules.errors import InvalidInput, show, some
from timon_core.rules.lazy import frozen
from timon_core.rules.team.agents import TOOLS
from timon_core.rules.team.claude_files.results import as_name

LARGEST = 1_000_000
_FRONT = re.compile(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_KEY = re.compile(r"^([A-Za-z][\w-]*)[ \t]*:", re.MULTILINE)
_READ = ("name", "tools", "disallowedtools", "model", "permissionmode", "skills", "mcpservers")
_UNREAD = ("hooks", "maxturns", "memory", "isolation", "background", "effort")
_TOOL_NAMED = {each.lower(): each for each in TOOLS} | {"multiedit": "Edit", "agent": "Task"}


@frozen(kw_only=True)
class Subagent:
    """`fields` are the arguments of `agents.create`."""

    name: str
    fields: dict[str, Any]
    notes: tuple[str, ...]


@frozen(kw_only=True)
class Surroundings:
    project: str
    backend: str
    skills: Collection[str]
    servers: Collection[str]


def subagent(file: str, text: str, around: Surroundings) -> Subagent:
    """A file may narrow what an agent does, and never widens it."""
    if (found := _FRONT.match(text)) is None:
        raise InvalidInput("It has no front matter.", "Begin it with a name between lines of ---.")
    front, notes = _front_matter(found[1])
    given = " ".join(front.get("name", [])) or file.removesuffix(".md")
    if not (own := as_name(given)):
        raise InvalidInput(f"{show(given)} gives no name.", "Give it one of letters and digits.")
    name = f"{around.project}.{own}"
    if role_in_name(name) == ORCHESTRATOR:
        name += "-agent"
    elif role := role_in_name(name):
        notes += [f"By its name, it has the project's {role} role."]
    fields: dict[str, Any] = {"system_prompt": text[found.end() :].strip()}

    tools, denied = _words(front.get("tools", [])), _words(front.get("disallowedtools", []))
    fields["excluded_tools"] = _excluded(tools, denied)
    if narrowed := [each for each in tools if "(" in each]:
        notes += [f"It gets the whole tool for {some(narrowed)}."]

    model = " ".join(front.get("model", [])) or "inherit"
    if model != "inherit" and around.backend == "claude":
        fields |= {"backend": "claude", "model": model}
    elif model != "inherit":
        notes += [f"Its model, {model}, is left out: the project runs on {around.backend}."]
    if (mode := " ".join(front.get("permissionmode", []))) in ("plan", "default"):
        fields["permission_mode"] = mode
    elif mode not in ("", "acceptEdits"):
        notes += [f"Its permission mode, {mode}, is left out."]

    servers = [each.split("__")[1] for each in tools if each.startswith("mcp__")]
    for field, wanted, known in (
        ("skills", _words(front.get("skills", [])), around.skills),
        ("mcp_servers", [*servers, *_words(front.get("mcpservers", []))], around.servers),
    ):
        fields[field] = [each for each in dict.fromkeys(wanted) if each in known]
        if lacking := [each for each in dict.fromkeys(wanted) if each not in known]:
            notes += [f"Left out, since Timon has none of that name: {some(lacking)}."]
    if fields["mcp_servers"]:
        notes += [f"It gets every tool of {some(fields['mcp_servers'])}."]
    return Subagent(name=name, fields=fields, notes=tuple(notes))


def _front_matter(front: str) -> tuple[dict[str, list[str]], list[str]]:
    """Each key is read alone: a description is often a sentence that YAML would refuse."""
    import yaml

    parts, values, notes = _KEY.split(front)[1:], {}, []
    for written, text in zip(parts[::2], parts[1::2], strict=True):
        key = re.sub(r"[-_]", "", written.lower())
        if key in _UNREAD:
            notes += [f"Left out: {written}."]
        if key not in _READ:
            continue
        try:
            plain = text.replace("\t", " ").replace("\xa0", " ")[:20_000]
            value = "" if plain.strip() == "*" else yaml.load(f"k: {plain}", yaml.BaseLoader)["k"]
        except (yaml.YAMLError, RecursionError):
            value = None
        listed = value if isinstance(value, list) else [value]
        values[key] = [each.strip() for each in listed if isinstance(each, str) and each.strip()]
        if not all(isinstance(each, str) for each in listed):
            if key != "mcpservers":
                raise InvalidInput(f"Its {written} is not a YAML text or list.", "Correct it.")
            notes += ["The servers that it defines itself are left out."]
        if key == "tools" and value == []:
            values[key] = ["none"]  # Unlike a missing list, which means all.
    return values, notes


def _words(values: list[str]) -> list[str]:
    return re.findall(r"[^\s,;(]+(?:\([^)]*\))?", " ".join(values))


def _excluded(tools: list[str], denied: list[str]) -> list[str]:
    held = {_TOOL_NAMED.get(each.partition("(")[0].lower()) for each in tools}
    is_all = not tools or not {"*", "all"}.isdisjoint(map(str.lower, tools))
    lacking = [] if is_all else [each for each in TOOLS if each not in held]
    # A denial that Timon cannot express fails the agent. Other names are of tools that it lacks.
    named = (each for each in denied if each.lower() in _TOOL_NAMED or re.search(r"\(|__", each))
    return [*dict.fromkeys([*lacking, *(_TOOL_NAMED.get(each.lower(), each) for each in named)])]
