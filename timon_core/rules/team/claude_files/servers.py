"""The servers of a `.mcp.json`."""

import json
import re
import shlex
from collections.abc import Mapping
from typing import Any

from timon_core.rules.errors import InvalidInput, show, some
from timon_core.rules.lazy import frozen

MOST = 200
_VARIABLE = re.compile(r"\$\{(?:env:)?([A-Za-z_][A-Za-z0-9_]*)(?::-([^}]{0,2000}))?\}")
_OTHER_PLACEHOLDER = re.compile(r"\$\{[^}]{0,100}\}")
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH|(^|_)PAT$", re.IGNORECASE)
_READ = {"type", "url", "headers", "command", "args", "env", "disabled", "description"}
_SHAPE = 'Write it as {"mcpServers": {"NAME": {"command": "PROGRAM", "args": []}}}.'


@frozen(kw_only=True)
class Server:
    """`fields` are the arguments of `mcp_servers.put`. `detail` shows no variable's value."""

    fields: dict[str, Any]
    detail: str
    notes: tuple[str, ...]


def variables_in(text: str) -> set[str]:
    return {found[1] for found in _VARIABLE.finditer(text)}


def entries(text: str) -> dict[str, object]:
    try:
        document = json.loads(text.removeprefix("\ufeff"), object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise InvalidInput(
            f"The file is not JSON, in line {error.lineno}: {error.msg}.",
            "Correct it there. JSON has no comments, and no comma after a last item.",
        ) from None
    except (RecursionError, ValueError):
        raise InvalidInput("The file is nested too deeply, or has a huge number.", _SHAPE) from None
    if isinstance(document, dict):  # VS Code says `servers`, and a plugin's file has no such level.
        document = document.get("mcpServers", document.get("servers", document))
    if not isinstance(document, dict):
        raise InvalidInput("The file lists no servers by name.", _SHAPE)
    if len(document) > MOST:
        raise InvalidInput(f"The file has more than {MOST} servers.", "Split it.")
    return document


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """Two entries of one name are both reported, where JSON would drop the first."""
    found: dict[str, object] = {}
    for key, value in pairs:
        is_server = isinstance(value, dict) and value.keys() & {"command", "url"}
        found[f"{key}{' ' * len(found)}" if is_server and key in found else key] = value
    return found


def server(entry: object, variables: Mapping[str, str]) -> Server:
    if not isinstance(entry, dict) or not (entry.get("command") or entry.get("url")):
        raise InvalidInput("It has no command and no url.", _SHAPE)
    if entry.get("disabled"):
        raise InvalidInput("It is disabled.", "Take that out to import it.")
    if (kind := entry.get("type")) not in (None, "stdio", "http", "streamable-http"):
        raise InvalidInput(
            f"Its type is {show(kind)}, and Timon has stdio and http.",
            "Give the server's address for streamable HTTP, which often ends in /mcp.",
        )
    fields: dict[str, Any] = {}
    for key in ("url", "command"):
        if entry.get(key):
            fields[key] = _filled(entry[key], key, variables, is_sealed=False).strip()
    args = _part(entry, "args", list)
    fields["args"] = [_filled(each, "args", variables, is_sealed=False) for each in args]
    for key in ("env", "headers"):
        pairs = _part(entry, key, dict).items()
        fields[key] = {name: _filled(text, key, variables, is_sealed=True) for name, text in pairs}
    notes = []
    if taken := sorted(variables_in(json.dumps(entry)) & variables.keys()):
        notes += [f"It gets your {', '.join(taken)}."]
    if names := [*fields["env"], *fields["headers"]]:
        notes += [f"Stored encrypted: {', '.join(names)}."]
    if unread := sorted(entry.keys() - _READ):
        notes += [f"Left out: {some(unread)}."]
    detail = entry.get("url") or shlex.join(map(str, [entry["command"], *args]))
    return Server(fields=fields, detail=str(detail), notes=tuple(notes))


def _part(entry: dict[str, Any], key: str, kind: type) -> Any:
    if not isinstance(value := entry.get(key) or kind(), kind):
        shape = "a list" if kind is list else "an object of names and values"
        raise InvalidInput(f"Its {key} is not {shape}.", "Correct it.")
    return value


def _filled(value: object, key: str, variables: Mapping[str, str], *, is_sealed: bool) -> str:
    def fill(found: re.Match[str]) -> str:
        name, default = found.groups()
        if default is not None and not variables.get(name):
            return str(default)
        if name not in variables:
            raise InvalidInput(f"It needs the variable {name}.", "Set that, and import again.")
        has_password = re.search(r"://[^/\s@]+@", variables[name])
        if not is_sealed and (_SECRET_NAME.search(name) or has_password):
            raise InvalidInput(
                f"Its {key} would show the secret {name} to all who can list servers.",
                "Pass it in env or headers, or declare it with `timon mcp-server put NAME`.",
            )
        return variables[name]

    if not isinstance(value, str | int | float):
        raise InvalidInput(f"Its {key} has a value that is no text.", "Write it in double quotes.")
    text = value if isinstance(value, str) else json.dumps(value)
    if other := _OTHER_PLACEHOLDER.search(_VARIABLE.sub("", text)):
        raise InvalidInput(
            f"Its {key} has {show(other[0])}, which is no variable.", "Write ${NAME} or the value."
        )
    return _VARIABLE.sub(fill, text)
