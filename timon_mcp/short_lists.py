"""The tools that a mission is listed for its kind of work. It finds and calls the rest."""

from timon_core.rules.conversations.conversations import Work

_TASK = {"kanban_get", "kanban_mark_as_done", "kanban_mark_as_failed"}
_MANUAL = {"docs_search", "docs_read"}
_CONVERSATION = {
    *("kanban_add", "kanban_get", "kanban_list", "kanban_update", "kanban_why", "kanban_log"),
    *("report", "project_todo_add", "project_todo_list", "project_list", "agent_list"),
    *("mission_spawn", "mission_status", "mission_send", "mission_wait", "mission_kill"),
    *("agent_send_message", "agent_reply", "memory_rule_add", "memory_search"),
    *("terminal_propose", "chat_show_media", "notify"),
    *_MANUAL,
}

SHORT_LISTS: dict[Work, set[str]] = {
    "task": {*_TASK, "kanban_comment"},
    "code-self": {*_TASK, "worktree_land"},
    "errand": {
        *("kanban_get", "agent_send_message", "agent_reply", "workflow_node_done"),
        *("memory_rule_add", "notify"),
    },
    "conversation": _CONVERSATION,
    "setup": {*_CONVERSATION, "setup_set_soul", "setup_request_avatar", "setup_finish"},
    "tour": {
        *("onboarding_profile_get", "onboarding_profile_set", "ui_navigate", "ui_routes"),
        *("widgets_get", "widgets_propose", "nav_get", "nav_propose"),
        *("islands_get", "islands_propose", "islands_preset_save"),
        *("project_list", "project_create", "project_demo_create", "agent_list", "agent_create"),
        *("kanban_add", "project_todo_add"),
        *_MANUAL,
    },
}
