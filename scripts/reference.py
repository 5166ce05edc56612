"""Write the pages under docs/reference from the catalog: `python scripts/reference.py`."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from timon_cli.commands import COMMANDS, PROGRAMS
from timon_cli.find_command import command_named
from timon_core import Timon
from timon_core.foundation.operation import Operation
from timon_core.rules.access.settings import KEYS
from timon_http.routes import ROUTES
from timon_mcp.tool_list import SERVER_TOOLS
from timon_mcp.tools import describe

FOLDER = Path(__file__).parent.parent / "docs/reference"
_NOTICE = "<!-- Written by scripts/reference.py. Change the source, and run it again. -->"


def commands() -> Iterator[str]:
    yield "# Commands"
    yield (
        "Each also takes `--json` and `--help`. "
        "[Command line](../guides/cli.md) has what they share."
    )
    for name in sorted([*COMMANDS, *PROGRAMS]):
        command = command_named(name)
        assert command is not None
        yield f"## timon {name}"
        yield _prose(command.parser.description or "")
        yield _table(["Argument", "Meaning"], command.parser.explained())
        if name in COMMANDS:
            yield _other_ways(Timon.operation(COMMANDS[name]))


def _other_ways(operation: Operation) -> str:
    ways = [f"Needs `{operation.permission}`{', and a person' * operation.people_only}."]
    ways += [f"Python: `{operation.name}`."]
    ways += [f"HTTP: `{route}`." for route, name in ROUTES.items() if name == operation.name]
    for names in SERVER_TOOLS.values():
        ways += [f"Tool: `{tool}`." for tool, name in names.items() if name == operation.name]
    return " ".join(ways)


def tools() -> Iterator[str]:
    yield "# Tools"
    yield "[MCP](../guides/mcp.md) says how to connect, and what a result looks like."
    for server, names in SERVER_TOOLS.items():
        yield f"## The {server} server"
        for name in sorted(names):
            operation = Timon.operation(names[name])
            schema = describe(name, operation)["inputSchema"]
            command = next(words for words, target in COMMANDS.items() if target == operation.name)
            rows = [
                (f"`{key}`", _type(each) + ", required" * (key in schema["required"]), _about(each))
                for key, each in schema["properties"].items()
            ]
            yield f"### {name}"
            yield operation.description
            yield _table(["Argument", "Type", "Meaning"], rows)
            yield f"Needs `{operation.permission}`. Command: `timon {command}`."


def _type(schema: dict[str, Any]) -> str:
    if "anyOf" in schema:
        return " or ".join(map(_type, schema["anyOf"]))
    if "enum" in schema:
        return " or ".join(f"`{value}`" for value in schema["enum"])
    return f"list of {_type(schema['items'])}" if "items" in schema else schema.get("type", "any")


def _about(schema: dict[str, Any]) -> str:
    default = schema.get("default")
    return schema["description"] + (f" Default: {default}." if default else "")


def settings() -> Iterator[str]:
    yield "# Settings"
    yield "[Settings and the home](../guides/settings.md) says how to change one."
    rows = []
    for key, field in KEYS.items():
        within = field.metadata["within"]
        limits = f" From {within.low:,} to {within.high:,}." if within else ""
        rows += [(f"`{key}`", f"`{field.default}`", field.metadata["doc"] + limits)]
    yield _table(["Key", "Default", "Meaning"], rows)


def _table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    body = [
        f"| {' | '.join(_prose(cell).replace('|', '&#124;') for cell in row)} |" for row in rows
    ]
    return "\n".join([f"| {' | '.join(head)} |", "|---" * len(head) + "|", *body]) if body else ""


def _prose(text: str) -> str:
    """Outside code, Markdown would hide `<slug>` as a tag."""
    parts = text.split("`")
    parts[::2] = [part.replace("<", "\\<") for part in parts[::2]]
    return "`".join(parts)


def pages() -> dict[Path, str]:
    return {
        FOLDER / f"{page.__name__}.md": "\n\n".join(filter(None, [_NOTICE, *page()])) + "\n"
        for page in (commands, tools, settings)
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, "utf-8")
