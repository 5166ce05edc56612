"""The names of the tools. A new operation needs one row here, unless it is for people only."""

SERVER = "timon"
ASK_SERVER = "timon_ask"
INDEX_SERVER = "grepai"

ASK_TOOLS = {
    "question": "forms.question",
    "kanban_plan": "forms.plan",
    "approve": "forms.approve",
}

INDEX_TOOLS = {"grepai_search": "indexes.search", "grepai_index_status": "indexes.status"}

TOOLS = {
    # Tasks
    "kanban_add": "tasks.create",
    "kanban_get": "tasks.get",
    "kanban_list": "tasks.list",
    "kanban_count": "tasks.count",
    "kanban_update": "tasks.update",
    "kanban_delete": "tasks.delete",
    "kanban_mark_as_done": "tasks.done",
    "kanban_mark_as_failed": "tasks.block",
    "kanban_why": "tasks.why",
    "kanban_log": "tasks.log",
    "kanban_attach": "attachments.add",
    "attachment_read": "attachments.read",
    "attachment_remove": "attachments.remove",
    "report": "queue.report",
    # Ideas
    "project_todo_add": "ideas.add",
    "project_todo_list": "ideas.list",
    "project_todo_get": "ideas.get",
    "project_todo_update": "ideas.update",
    "project_todo_promote": "ideas.promote",
    "project_todo_delete": "ideas.delete",
    # Series
    "series_role_set": "series.role_set",
    "series_role_list": "series.role_list",
    "series_role_clear": "series.role_clear",
    "series_fallback_set": "series.fallback_set",
    "series_fallback_list": "series.fallback_list",
    "series_fallback_clear": "series.fallback_clear",
    # Budgets
    "usage": "budgets.usage",
    "budget_chain_get": "budgets.chain_get",
    "budget_day_get": "budgets.day_get",
    # Worktrees
    "worktree_info": "worktrees.info",
    "worktree_diff": "worktrees.diff",
    "worktree_create": "worktrees.create",
    "worktree_dispose": "worktrees.dispose",
    "worktree_land": "worktrees.land",
    # Projects
    "project_create": "projects.create",
    "project_update": "projects.update",
    "project_list": "projects.list",
    "project_get": "projects.get",
    "project_roles": "roles.list",
    "project_set_role": "roles.set",
    "project_demo_create": "projects.create_demo",
    "workspace_list": "workspaces.list",
    # A project's browser
    "browser_start": "browsers.start",
    "browser_stop": "browsers.stop",
    "browser_status": "browsers.status",
    "browser_list": "browsers.list",
    # Agents and backends
    "agent_list": "agents.list",
    "agent_get": "agents.get",
    "agent_create": "agents.create",
    "agent_update": "agents.update",
    "agent_rename": "agents.rename",
    "agent_set_scope": "agents.set_scope",
    "agent_set_avatar": "avatars.set",
    "agent_delete": "agents.delete",
    "agent_doc_list": "identity.list",
    "agent_doc_get": "identity.get",
    "agent_doc_put": "identity.put",
    "agent_doc_rm": "identity.remove",
    "backends_list": "backends.list",
    "workers_list": "workers.list",
    # Skills and MCP servers
    "skill_list": "skills.list",
    "skill_get": "skills.get",
    "skill_put": "skills.put",
    "skill_rm": "skills.remove",
    "mcp_server_list": "mcp_servers.list",
    "mcp_server_get": "mcp_servers.get",
    "mcp_server_put": "mcp_servers.put",
    "mcp_server_rm": "mcp_servers.remove",
    # The vault
    "secret_create": "secrets.create",
    "timon_http_call": "broker.http_call",
    # The screen, the setup and the tour
    "widgets_get": "widgets.get",
    "widgets_propose": "proposals.widgets",
    "widgets_preset_save": "widgets.preset_save",
    "islands_get": "islands.get",
    "islands_propose": "proposals.islands",
    "islands_preset_save": "islands.preset_save",
    "nav_get": "nav.get",
    "nav_propose": "proposals.nav",
    "ui_routes": "nav.routes",
    "ui_navigate": "proposals.navigate",
    "setup_request_avatar": "setup.request_avatar",
    "setup_set_soul": "setup.set_soul",
    "setup_finish": "setup.finish",
    "onboarding_profile_get": "onboarding.profile_get",
    "onboarding_profile_set": "onboarding.profile_set",
    # Cards
    "terminal_propose": "terminals.propose",
    "chat_show_media": "exhibits.show_media",
    "ui_render": "exhibits.render",
    "ui_document_get": "exhibits.document_get",
    # The machine
    "doctor": "machine.doctor",
    "health": "machine.health",
    "docs_search": "docs.search",
    "docs_read": "docs.read",
    "backup_status": "backups.status",
    "backup_enable": "backups.enable",
    # Missions
    "mission_list": "missions.list",
    "mission_status": "missions.get",
    "mission_spawn": "missions.spawn",
    "mission_send": "missions.send",
    "mission_wait": "missions.wait",
    "mission_transcript": "missions.transcript",
    "mission_log": "missions.log",
    "mission_summarize": "missions.summarize",
    "mission_fork": "missions.fork",
    "mission_kill": "missions.kill",
    "stop_scope": "missions.stop_scope",
    # History, messages, memory and notifications
    "mission_toolset": "missions.toolset",
    "mission_search": "history.search",
    "mission_reindex": "history.reindex",
    "trace_get": "history.trace",
    "trace_backfill": "history.backfill",
    "agent_send_message": "messages.send",
    "agent_recv_messages": "messages.receive",
    "agent_pick_message": "messages.pick",
    "agent_reply": "messages.reply",
    "memory_rule_add": "memory.rule_add",
    "memory_rule_list": "memory.rule_list",
    "memory_rule_rm": "memory.rule_remove",
    "memory_search": "memory.search",
    "memory_overview": "memory.overview",
    "memory_show": "memory.show",
    "notify": "notifications.send",
    # Automation
    "pipeline_list": "pipelines.list",
    "pipeline_get": "pipelines.get",
    "pipeline_create": "pipelines.create",
    "pipeline_run": "pipelines.run",
    "pipeline_runs": "pipelines.runs",
    "pipeline_run_status": "pipelines.run_status",
    "pipeline_delete": "pipelines.delete",
    "routine_list": "routines.list",
    "routine_get": "routines.get",
    "routine_create": "routines.create",
    "routine_update": "routines.update",
    "routine_delete": "routines.delete",
    "trigger_list": "triggers.list",
    "trigger_get": "triggers.get",
    "trigger_create": "triggers.create",
    "trigger_test": "triggers.test",
    "trigger_history": "triggers.history",
    "trigger_disable": "triggers.disable",
    "trigger_remove": "triggers.remove",
    "agenda": "agenda.show",
    # Events
    "event_list": "events.list",
    "event_wait": "events.wait",
    # Accounts and plugins
    "user_me": "users.me",
    "plugin_list": "plugins.list",
    "plugin_set_enabled": "plugins.set_enabled",
}

SERVER_TOOLS = {SERVER: TOOLS, ASK_SERVER: ASK_TOOLS, INDEX_SERVER: INDEX_TOOLS}

# A mission's git calls this. As a tool, it would put a password before the model.
NO_TOOL = {"broker.git_credential"}
# What a mission that no person drives is listed, beside the two tools that reach the rest.
FEW = (
    "kanban_get",
    "kanban_mark_as_done",
    "kanban_mark_as_failed",
    "worktree_land",
    "project_todo_add",
    "agent_reply",
    "memory_rule_add",
    "notify",
)
