"""The pages, the menu and the fragments. Each needs one row here, a view and a template."""

from timon_http.web.view import Fragment, MenuItem, Page
from timon_http.web.views import board, graph, ideas, task, task_form, widgets

# A {field} of a path is the view's parameter of that name.
PAGES = {
    "/": Page("board.html", board.page),
    "/cockpit": Page("cockpit.html"),
    "/graph": Page("graph.html"),
    "/tasks/{id}": Page("task.html", task.page),
}

MENU = (
    MenuItem("Board", "/", "board"),
    MenuItem("Cockpit", "/cockpit", "gauge"),
    MenuItem("Graph", "/graph", "graph"),
)

_WORK = ("task.", "merge.", "mission.", "setup.", "check.", "worktree.", "queue.", "budget.")
_TEAM = ("project.", "agent.", "backend.", "series.", "setting.")
_IDEAS = ("idea.", "project.")

FRAGMENTS = {
    # The main part of a page
    "board": Fragment(board.board, _WORK + _TEAM + _IDEAS, ("project", "agent", "search")),
    "graph": Fragment(graph.graph, ("task.", "merge.", "project."), ("project",)),
    "task": Fragment(task.task, _WORK + _TEAM),
    "log": Fragment(task.log),
    "diff": Fragment(task.diff, ("task.", "merge.")),
    # Widgets
    "engine": Fragment(widgets.engine, _WORK),
    "tasks": Fragment(widgets.tasks, _WORK + _TEAM, ("project",)),
    "attention": Fragment(widgets.attention, _WORK + _TEAM),
    "todo": Fragment(ideas.todo, _IDEAS, ("project", "state", "urgency", "shown")),
    "quotas": Fragment(widgets.quotas, ("backend.", "mission.")),
    "spend": Fragment(widgets.spend, ("mission.", "budget."), ("days",)),
    # Dialogs, and their parts
    "task-form": Fragment(task_form.form),
    "execution": Fragment(task_form.execution),
    "dependencies": Fragment(task_form.dependencies),
    "attachments": Fragment(task_form.attachments, ("task.attached", "task.detached")),
    "model-picker": Fragment(task_form.model_picker),
    "mark-merged": Fragment(task.page),
    "idea": Fragment(ideas.idea),
    "promote": Fragment(ideas.promote),
}
