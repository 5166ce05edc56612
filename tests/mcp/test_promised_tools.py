"""Prompts, skills and scripts rely on these names, so none may go."""

import pytest

from timon_cli.commands import COMMANDS
from timon_mcp.servers import server_named
from timon_mcp.tool_list import SERVER_TOOLS

# The part that a family's tools share, the words that its commands share, and the last parts.
FAMILIES = [
    ("agent", "agent", "list create update rename set_scope set_avatar delete"),
    ("agent", "agent", "send_message recv_messages pick_message reply"),
    ("agent_doc", "agent doc", "list get put rm"),
    ("backends", "backend", "list"),
    ("backup", "backup", "status enable"),
    ("browser", "browser", "status start stop list"),
    ("docs", "docs", "search read"),
    ("islands", "islands", "get propose preset_save"),
    ("kanban", "task", "update list get delete"),
    ("mcp_server", "mcp-server", "list get put rm"),
    ("memory", "memory", "search overview show"),
    ("memory_rule", "memory rule", "add list rm"),
    ("mission", "mission", "spawn wait status send kill summarize fork search reindex"),
    ("nav", "nav", "get propose"),
    ("onboarding_profile", "onboarding profile", "get set"),
    ("pipeline", "pipeline", "list get create run run_status delete"),
    ("plugin", "plugin", "list set_enabled"),
    ("project", "project", "create update list roles set_role demo_create"),
    ("project_todo", "project-todo", "add list update promote delete"),
    ("routine", "routine", "list create update delete"),
    ("secret", "secret", "create"),
    ("series_fallback", "series fallback", "set list clear"),
    ("series_role", "series role", "set list clear"),
    ("setup", "setup", "finish"),
    ("skill", "skill", "list get put rm"),
    ("trace", "trace", "get backfill"),
    ("trigger", "trigger", "create list test remove"),
    ("ui", "ui", "render document_get routes navigate"),
    ("widgets", "widgets", "get propose preset_save"),
    ("workflow", "workflow", "list get node_types propose run status"),
    ("workspace", "workspace", "list"),
    ("worktree", "worktree", "info create dispose"),
]
PROMISED = {
    "timon": {
        **{
            f"{tool}_{verb}": f"{command} {verb.replace('_', '-')}"
            for tool, command, verbs in FAMILIES
            for verb in verbs.split()
        },
        **{name: name for name in ("agenda", "doctor", "health", "notify")},
        "chat_show_media": "chat-show-media",
        "kanban_add": "task create",
        "kanban_mark_as_done": "task done",
        "kanban_mark_as_failed": "task block",
        "setup_request_avatar": "setup avatar",
        "setup_set_soul": "setup soul",
        "stop_scope": "stop-scope",
        "terminal_propose": "terminal-propose",
        "timon_http_call": "http-call",
        "workflow_node_done": "workflow node done",
    },
    "timon_ask": {"question": "ask question", "kanban_plan": "ask plan"},
}


@pytest.mark.parametrize("server", PROMISED)
def test_server_lists_every_promised_tool_and_its_command_does_the_same(timon, server):
    listed = {tool["name"] for tool in server_named(server).list_tools(timon.call)}
    promised, operations = PROMISED[server], SERVER_TOOLS[server]

    assert promised.keys() - listed == set()
    assert {tool: COMMANDS.get(command) for tool, command in promised.items()} == {
        tool: operations[tool] for tool in promised
    }
