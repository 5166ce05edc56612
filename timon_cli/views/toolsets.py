"""Skills and MCP servers."""

from __future__ import annotations

import shlex
from typing import TYPE_CHECKING

from timon_cli import layout
from timon_cli.layout import suggest
from timon_cli.terminal import note, say

if TYPE_CHECKING:
    from timon_core import Timon
    from timon_core.records import McpServer, Skill


def skill_row(skill: Skill) -> dict[str, object]:
    marks = [mark for mark in ("product", "edited", "linked") if getattr(skill, mark)]
    return {
        "id": skill.id,
        "kind": marks,
        "allows": skill.allowed_tools,
        "description": skill.problem or skill.description,
    }


def skill(_: Timon, skill: Skill) -> None:
    """The file alone goes to standard output, to be edited and put back."""
    say((skill.content or "").removesuffix("\n"))
    if skill.problem:
        note(skill.problem)


def skill_written(_: Timon, skill: Skill) -> None:
    say(f"Wrote the skill {skill.id}.")
    if not skill.product:
        suggest({"Give it to an agent": f"timon agent update AGENT --skills {skill.id}"})


def skill_removed(_: Timon, skill: Skill) -> None:
    say(f"{skill.id} is as it ships again." if skill.product else f"Removed the skill {skill.id}.")


def server_row(server: McpServer) -> dict[str, object]:
    return {
        "name": server.name,
        "type": server.type,
        "address": server.url or shlex.join([server.command or "", *server.args]),
        "secrets": [*server.headers, *server.env],
        "declared_by": server.declared_by,
    }


def server(_: Timon, server: McpServer) -> None:
    layout.fields(server_row(server))


def server_declared(_: Timon, server: McpServer) -> None:
    say(f"Declared the MCP server {server.name}.")
    suggest({"Give it to an agent": f"timon agent update AGENT --mcp-servers {server.name}"})


def server_removed(_: Timon, server: McpServer) -> None:
    say(f"Removed the MCP server {server.name}.")
