"""Files of settings, in any of their formats, as nested dictionaries."""

import configparser
import functools
import json
import re
import tomllib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from timon_core.rules.delivery.guards.syntax import Source, parts, script_grammar

if TYPE_CHECKING:
    from tree_sitter import Node

Table = dict[str, Any]


@functools.lru_cache(maxsize=32)
def read(path: str, text: str) -> Table:
    """Shared, so not to be changed. Empty where the file is malformed."""

    try:
        if path.endswith((".toml", "Pipfile", ".cargo/config")):
            return tomllib.loads(text)
        if re.search(r"\.([cm]?[jt]s|jsonc?)$", path) or text.lstrip().startswith("{"):
            return _script(path, text)
        if path.endswith((".yml", ".yaml")):
            return _yaml(text)
        return ini(text)
    except (ValueError, RecursionError):
        return {}


def ini(text: str) -> Table:
    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    try:
        parser.read_string(text)
    except (
        configparser.Error,
        AttributeError,
    ):  # The latter for a key without a value that goes on.
        return {}
    return {name: {k: v or "" for k, v in parser[name].items()} for name in parser.sections()}


def table(value: object, *keys: str) -> Table:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def leaves(value: object, key: str = "") -> Iterator[tuple[str, object]]:
    """By dotted key. Tables in a list go by their name, so that their order does not matter."""
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from leaves(inner, f"{key}.{name}" if key else str(name))
    elif isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
        for index, each in enumerate(value):
            yield from leaves(each, f"{key}.{each.get('name') or each.get('module') or index}")
    else:
        yield key, value


def words(value: object) -> list[str]:
    """The same for a list in TOML and for its text in an INI file."""
    if isinstance(value, list):
        return [word for each in value for word in words(each)]
    text = str(value).lower() if isinstance(value, bool) else str(value or "")
    return [word for word in re.split(r"[\s,]+", text) if word]


def _yaml(text: str) -> Table:
    import yaml

    if len(re.findall(r"[\s\[,]\*\w", text)) >= 20:
        return {"": text}  # Aliases can make a small file stand for a huge one: all of it counts.
    try:
        found = table(yaml.safe_load(text))
        return table(json.loads(json.dumps(found, default=str, skipkeys=True)))  # Refuses a ring.
    except yaml.YAMLError:
        return {}


def _script(path: str, text: str) -> Table:
    """The objects that a script spells out, merged. JSON with comments reads so too."""
    if text.lstrip().startswith("{"):
        try:
            return table(json.loads(text))
        except ValueError:
            text = f"({text})"
    source = Source(text, script_grammar(path))
    found: Table = {}
    ahead = [source.root]
    while ahead:
        node = ahead.pop()
        if node.type == "object":
            found = {**table(_value(source, node, 0)), **found}
            continue
        if node.type == "assignment_expression" and (right := node.child_by_field_name("right")):
            key = re.sub(r"^(module\.exports|\w+)\.?", "", source.field(node, "left"))
            if key:
                found[key] = _value(source, right, 0)
                continue
        if source.gist(node).startswith("process . exit") and node.type == "call_expression":
            found["process.exit"] = source.gist(node)
        ahead += parts(node)
    return found


def _value(source: Source, node: "Node", depth: int) -> object:
    node = source.value_of(node) if depth < 6 else node
    if node.type == "array":
        return [_value(source, each, depth + 1) for each in parts(node)]
    if node.type != "object":
        return source.gist(node).strip('"')
    found = {}
    for each in parts(node):
        if inner := each.child_by_field_name("value"):
            found[source.field(each, "key").strip("'\"")] = _value(source, inner, depth + 1)
        elif each.type == "shorthand_property_identifier":
            found[source.text(each)] = _value(source, each, depth + 1)
    return found
