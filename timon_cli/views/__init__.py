"""Results as people read them.

A view is looked up by the operation's name, then by the name of its result's class: importing
every record would slow every command. A result with no view is shown field by field.
"""

from collections.abc import Callable
from typing import Any

from timon_cli.terminal import say
from timon_cli.views import (
    accounts,
    agents,
    attachments,
    automation,
    backups,
    board,
    budgets,
    cards,
    docs,
    equipment,
    ideas,
    kanban,
    machine,
    missions,
    models,
    records,
    report,
    secrets,
    setup,
    tasks,
    transfer,
)
from timon_core import Timon
from timon_core.foundation.operation import Operation

_VIEWS: dict[str, Callable[[Timon, Any], None]] = {
    "tasks.create": tasks.created,
    "tasks.get": tasks.details,
    "tasks.revert": tasks.created,
    "rounds.send_back": tasks.created,
    "Task": tasks.changed,
    "Deleted": tasks.deleted,
    "Why": tasks.why,
    "Log": tasks.log,
    "Counts": tasks.counted,
    "Landing": tasks.landing,
    "Column": kanban.column,
    "Graph": kanban.graph,
    "Diff": kanban.diff,
    "worktrees.dispose": tasks.worktree_disposed,
    "attachments.remove": attachments.removed,
    "File": attachments.content,
    "Imported": transfer.imported,
    "Export": transfer.exported,
    "transfer.export_csv": transfer.spreadsheet,
    "ideas.add": ideas.added,
    "ideas.promote": tasks.created,
    "ideas.delete": ideas.deleted,
    "Idea": ideas.details,
    "PipelineTemplate": automation.pipeline,
    "PipelineRun": automation.pipeline_run,
    "Routine": automation.routine,
    "Trigger": automation.trigger,
    "Rehearsal": automation.rehearsal,
    "AgendaDays": automation.agenda,
    "pipelines.delete": automation.gone,
    "routines.delete": automation.gone,
    "triggers.remove": automation.gone,
    "calendars.remove": automation.gone,
    "SeriesChoice": models.choice,
    "presets.delete": models.preset_deleted,
    "Preset": models.preset,
    "PresetApplied": models.preset_applied,
    "ProjectRole": models.role,
    "agents.delete": agents.deleted,
    "identity.get": agents.doc_text,
    "identity.put": agents.doc_written,
    "identity.remove": agents.doc_removed,
    "missions.spawn": missions.opened,
    "missions.fork": missions.opened,
    "missions.send": missions.sent,
    "missions.kill": missions.killed,
    "missions.transcript": missions.transcript,
    "Awaited": missions.awaited,
    "Summary": missions.summary,
    "ScopeStopped": missions.scope_stopped,
    "cards.answer": cards.outcome,
    "Card": cards.details,
    "CardStatus": cards.status,
    "terminals.close": cards.terminal_closed,
    "queue.report": report.chains,
    "Usage": budgets.usage,
    "Budget": budgets.budget,
    "queue.pause": board.switched,
    "queue.resume": board.switched,
    "QueueStatus": board.status,
    "Stopped": board.stopped,
    "projects.create": setup.project_created,
    "projects.create_demo": setup.project_created,
    "Suggestion": setup.suggestion,
    "BackupStatus": backups.status,
    "Backup": backups.made,
    "Checkup": machine.checkup,
    "docs.search": docs.passages,
    "ManualPage": docs.page,
    "backends.list": machine.backends,
    "backends.refresh": machine.backends,
    "backends.remove": setup.backend_removed,
    "backends.reopen": setup.backend_reopened,
    "skills.put": equipment.skill_written,
    "skills.remove": equipment.skill_removed,
    "Skill": equipment.skill,
    "mcp_servers.put": equipment.server_declared,
    "mcp_servers.remove": equipment.server_removed,
    "McpServer": equipment.server,
    "secrets.delete": secrets.deleted,
    "Secret": secrets.changed,
    "Revealed": secrets.revealed,
    "Reply": secrets.reply,
    "Plugin": setup.plugin_switched,
    "Verification": setup.verification,
    "users.delete": accounts.user_deleted,
    "users.list_roles": accounts.roles,
    "users.delete_role": accounts.role_deleted,
    "tokens.create": accounts.token_created,
    "signins.redeem": accounts.token_created,
    "SignIn": accounts.sign_in,
    "config.set": setup.setting_changed,
    "config.reset": setup.setting_changed,
}

_ROWS: dict[str, Callable[[Any], dict[str, object]]] = {
    "Task": tasks.row,
    "Tile": kanban.row,
    "Idea": ideas.row,
    "PipelineTemplate": records.columns("id", "name", "project", "inputs", "description"),
    "PipelineRun": records.columns("run_id", "status", "created_at"),
    "Routine": automation.routine_row,
    "Trigger": automation.trigger_row,
    "Firing": records.columns("at", "outcome", "detail", "retry_at"),
    "SeriesChoice": models.choice_row,
    "Preset": models.preset_row,
    "ProjectRole": models.role_row,
    "Plugin": records.columns(
        "name", "enabled", "description", "backends", "operations", "problem"
    ),
    "Project": records.columns("slug", "base", "cwd", "check"),
    "Skill": equipment.skill_row,
    "McpServer": equipment.server_row,
    "Secret": secrets.row,
    "Card": cards.row,
    "Agent": agents.row,
    "IdentityDoc": agents.doc_row,
    "Mission": missions.row,
    "Message": records.columns("id", "kind", "sender", "to", "status", "text"),
    "Rule": records.columns("id", "scope", "target", "author", "text"),
    "Hit": records.columns("mission_id", "agent", "title", "snippet"),
    "Event": records.columns("id", "at", "actor", "message"),
    "AuditEntry": records.columns("at", "user", "actor", "kind", "message"),
    "User": records.columns("name", "role", "disabled", "created_at"),
    "Token": records.columns("id", "user", "label", "created_at", "revoked_at"),
    "Setting": records.columns("key", "value", "source", "description"),
}

# What an area or an operation lists, where that is not its name.
_ITEMS = {
    "audit": "entries",
    "history": "matches",
    "identity": "identity docs",
    "mcp_servers": "MCP servers",
    "memory": "rules",
    "pipelines.runs": "runs",
    "series": "choices",
    "triggers.history": "firings",
}


def show(timon: Timon, operation: Operation, result: Any) -> None:
    if view := _VIEWS.get(operation.name) or _VIEWS.get(type(result).__name__):
        view(timon, result)
    elif type(result).__name__ != "Page":
        records.details(result)
    elif result.items:
        records.listing(result.items, _ROWS.get(type(result.items[0]).__name__))
    else:
        area = operation.name.partition(".")[0]
        say(f"No {_ITEMS.get(operation.name) or _ITEMS.get(area, area)}.")
