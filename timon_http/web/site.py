"""The pages and the fragments. Each needs one row here, a view and a template."""

from functools import partial

from timon_core.rules.conversations.notifications import ALERTS
from timon_core.rules.screen import routes
from timon_http.web.view import Fragment, MenuItem, Page, nothing
from timon_http.web.views import (
    accounts,
    agents,
    automation,
    board,
    chat,
    conversation,
    cure,
    graph,
    guidance,
    ideas,
    inbox,
    layouts,
    palette,
    panes,
    planner,
    preview,
    projects,
    report,
    review,
    settings,
    task,
    task_form,
    toolsets,
    widgets,
    workflows,
)

_records = partial(Page, "records.html")  # It holds the fragment that is named like its path.

# A {field} of a path is the view's parameter of that name.
PAGES = {
    "/": Page("board.html", layout="board", icon="board"),
    "/chat": Page("chat.html", chat.page, "chat", icon="chat"),
    "/chat/{id}": Page("chat.html", chat.page, "chat"),
    "/cockpit": Page("cockpit.html", layout="cockpit", icon="gauge"),
    "/graph": Page("graph.html", layout="graph", icon="graph"),
    "/report": _records(icon="list", section="Report"),
    "/scorecard": _records(icon="chart", section="Report"),
    "/inbox": Page("inbox.html"),
    "/tasks/{id}": Page("task.html", task.page),
    "/projects": _records(icon="folder"),
    "/projects/{slug}": Page("project.html", projects.project),
    "/agents": Page("agents.html", layout="agents", icon="people", section="Agents"),
    "/agents/{name}": Page("agent.html", agents.agent),
    "/skills": _records(icon="book", section="Agents"),
    "/mcp-servers": _records(icon="plug", section="Agents"),
    "/secrets": _records(icon="key", section="Agents"),
    "/pipelines": _records(icon="graph", section="Automation"),
    "/pipelines/{id}": Page("pipeline.html", automation.pipeline),
    "/workflows": _records(icon="merge", section="Automation"),
    "/workflows/{slug}": Page("workflow.html", workflows.page),
    "/workflows/{slug}/proposals/{proposal_id}": Page("workflow-proposal.html", workflows.proposal),
    "/workflows/{slug}/runs/{run_id}": Page("workflow-run.html", workflows.run),
    "/routines": _records(icon="again", section="Automation"),
    "/triggers": _records(icon="bolt", section="Automation"),
    "/agenda": Page("agenda.html", icon="calendar", section="Automation"),
    "/settings": _records(icon="sliders", section="Settings"),
    "/backends": _records(icon="terminal", section="Settings"),
    "/plugins": _records(icon="puzzle", section="Settings"),
    "/notifications": _records(icon="bell", section="Settings"),
    "/backups": _records(icon="archive", section="Settings"),
    "/users": _records(icon="person", section="Settings"),
    "/tokens": Page("tokens.html", accounts.holder, icon="ticket", section="Settings"),
    "/audit": _records(icon="list", section="Settings"),
}

# The core has the titles and the order, since agents read and propose menus.
MENU = tuple(MenuItem.of(route, PAGES[route.path]) for route in routes.MENU)

_WORK = ("task.", "merge.", "mission.", "setup.", "check.", "worktree.", "queue.", "budget.")
_TEAM = ("project.", "agent.", "backend.", "series.", "setting.")
_TALK = ("mission.", "card.", "agent.", "project.", "queue.", "budget.", "backend.")
_NEWS = (*ALERTS, "card.", "mission.stopped")  # A stop withdraws cards.
_NEEDS = (*_WORK, *_TEAM, "card.", "workflow.", "message.", "pair.")
_RESULTS = ("task.landed", "task.blocked", "task.reverted", "task.no_changes")
_IDEAS = ("idea.", "project.")
_LAYOUT = ("screen.arranged", "plugin.", "user.")

FRAGMENTS = {
    # The main part of a page
    "board": Fragment(board.board, _WORK + _TEAM + _IDEAS, ("project", "agent", "search")),
    "graph": Fragment(graph.graph, ("task.", "merge.", "project."), ("project",)),
    "task": Fragment(task.task, _WORK + _TEAM),
    "log": Fragment(task.log),
    "preview": Fragment(preview.preview, ("preview.", "worktree.", "project.", "queue.")),
    # The morning after
    "report": Fragment(report.report, _WORK + _TEAM, ("project", "days")),
    "report-markdown": Fragment(report.markdown),
    "scorecard": Fragment(report.scorecard, _RESULTS, ("project", "days")),
    # Reviewing
    "diff": Fragment(review.diff, remembers=("split",)),
    "diff-file": Fragment(review.diff_file),
    "attempts": Fragment(review.attempts, _WORK),
    "send-back": Fragment(review.answer),
    "hand-back": Fragment(review.answer),
    # Projects
    "projects": Fragment(projects.projects, ("project.", "agent.", "card.")),
    "project": Fragment(projects.project, ("project.", "agent.")),
    "project-new": Fragment(projects.new),
    "project-form": Fragment(projects.form),
    "project-role": Fragment(projects.role),
    "project-members": Fragment(projects.members),
    # Agents, and what they are given
    "agents": Fragment(agents.tree, ("agent.", "mission.", "setting.")),
    "agent": Fragment(agents.agent, ("agent.",)),
    "agent-new": Fragment(agents.new),
    "agent-name": Fragment(agents.agent),
    "agent-form": Fragment(agents.form),
    "identity": Fragment(agents.identity, ("agent.",)),
    "identity-form": Fragment(agents.identity_form),
    "skills": Fragment(toolsets.skills, ("skill.", "agent.")),
    "skill": Fragment(toolsets.skill),
    "mcp-servers": Fragment(toolsets.servers, ("mcp_server.", "agent.")),
    "mcp-server": Fragment(toolsets.server),
    "secrets": Fragment(toolsets.secrets, ("secret.",)),
    "secret": Fragment(toolsets.secret_form),
    "secret-value": Fragment(toolsets.secret),
    "secret-grant": Fragment(toolsets.secret),
    # Automation. The agenda follows no event, since each drawing fetches the calendars.
    "pipelines": Fragment(automation.pipelines, ("pipeline.", "task.", "merge.")),
    "pipeline": Fragment(automation.pipeline, ("pipeline.", "task.", "merge.")),
    "pipeline-form": Fragment(automation.pipeline_form),
    "pipeline-run": Fragment(automation.pipeline_run),
    "routines": Fragment(automation.routines, ("routine.", "notification")),
    "routine": Fragment(automation.routine),
    "triggers": Fragment(automation.triggers, ("trigger.", "notification")),
    "trigger": Fragment(automation.trigger_form),
    "trigger-test": Fragment(automation.trigger),
    "trigger-history": Fragment(automation.trigger),
    "agenda": Fragment(automation.agenda),
    "calendar": Fragment(nothing),
    # Workflows
    "workflows": Fragment(workflows.workflows, ("workflow.",)),
    "workflow": Fragment(workflows.editor, ("workflow.",)),
    "workflow-form": Fragment(workflows.form),
    "workflow-rename": Fragment(workflows.renaming),
    "workflow-node": Fragment(workflows.new_node),
    "workflow-start": Fragment(workflows.workflow),
    "workflow-proposal": Fragment(workflows.proposal, ("workflow.",)),
    "workflow-run": Fragment(workflows.run, ("workflow.", "mission.stopped", "queue.")),
    "workflow-answer": Fragment(workflows.answer),
    # Settings and accounts
    "settings": Fragment(settings.settings, ("setting.",)),
    "setting": Fragment(settings.setting),
    "backends": Fragment(settings.backends, ("backend.", "setting.", "plugin.")),
    "backend": Fragment(settings.backend),
    "plugins": Fragment(settings.plugins, ("plugin.",)),
    "backups": Fragment(settings.backups, ("backup.", "setting.")),
    "backup-schedule": Fragment(settings.backups),
    "notifications": Fragment(settings.notifications, (*ALERTS, "setting.")),
    "forwarding": Fragment(settings.forwarding),
    "users": Fragment(accounts.users, ("user.",)),
    "user": Fragment(accounts.user),
    "user-role": Fragment(accounts.user),
    "tokens": Fragment(accounts.tokens, ("token.",)),
    "token": Fragment(accounts.holder),
    "audit": Fragment(accounts.audit, ("user.", "token.", "secret.", "setting.")),
    # The chat
    "missions": Fragment(chat.missions, _TALK),
    "conversation": Fragment(conversation.conversation, (*_TALK, "task.steered")),
    "mission-title": Fragment(conversation.naming),
    "turn": Fragment(conversation.turn),
    "quota-strip": Fragment(conversation.quota_strip, ("backend.", "mission.")),
    "planner": Fragment(planner.form),
    "presets": Fragment(planner.presets, ("preset.", "backend.")),
    "preset": Fragment(planner.preset),
    "preset-new": Fragment(planner.new_preset),
    # The inbox
    "bell": Fragment(inbox.bell, _NEWS),
    "needs-you": Fragment(inbox.needs_you, _NEEDS, ("unfolded",)),
    "alert": Fragment(inbox.alert),
    "alerts": Fragment(inbox.alerts, _NEWS),
    "messages": Fragment(inbox.messages, ("message.", "pair.")),
    # The screen
    "palette": Fragment(nothing),
    "palette-found": Fragment(palette.found),
    "menu": Fragment(guidance.menu, ("screen.menu",)),
    "menu-form": Fragment(guidance.menu),
    "tour": Fragment(guidance.tour, ("screen.tour", "screen.setup")),
    "zones": Fragment(layouts.zones, _LAYOUT),
    "columns": Fragment(layouts.columns, _LAYOUT),
    "column-tabs": Fragment(layouts.column_tabs),
    "islands": Fragment(layouts.islands, _LAYOUT),
    "island-form": Fragment(layouts.island_form),
    "appearance": Fragment(layouts.appearance),
    "terminal": Fragment(panes.terminal),
    "file": Fragment(panes.file, ("merge.", "mission.")),
    "browser": Fragment(panes.browser, ("browser.", "mission.")),
    # Widgets
    "assistant": Fragment(guidance.assistant, ("screen.setup", "agent.")),
    "week": Fragment(automation.agenda),
    "plugin-widget": Fragment(panes.plugin_widget, _WORK + _IDEAS),
    "engine": Fragment(widgets.engine, _WORK),
    "tasks": Fragment(widgets.tasks, _WORK + _TEAM, ("project",)),
    "attention": Fragment(inbox.needs_you, _NEEDS),
    "todo": Fragment(ideas.todo, _IDEAS, ("project", "state", "urgency", "shown")),
    "quotas": Fragment(widgets.quotas, ("backend.", "mission.")),
    "spend": Fragment(widgets.spend, ("mission.", "budget."), ("days",)),
    # Dialogs, and their parts
    "task-form": Fragment(task_form.form),
    "execution": Fragment(task_form.execution),
    "dependencies": Fragment(task_form.dependencies),
    "attachments": Fragment(task_form.attachments, ("task.attached", "task.detached")),
    "model-picker": Fragment(task_form.model_picker),
    "cure": Fragment(cure.cure),
    "mark-merged": Fragment(task.page),
    "idea": Fragment(ideas.idea),
    "promote": Fragment(ideas.promote),
}
