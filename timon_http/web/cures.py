"""The actions of an error or a wait: as buttons, as dialogs that ask for the rest, and as links."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from timon_core.rules.actions import AnyAction, missing_in, reworded

# The other operations have a result to read, which a button would not show.
_AT_ONCE = {
    *("backends.reopen", "budgets.chain_set", "budgets.day_set", "queue.resume"),
    *("tasks.approve", "tasks.release", "tasks.update", "worktrees.dispose", "worktrees.land"),
    *("browsers.start", "previews.stop", "triggers.enable", "worktrees.create"),
    *("backends.refresh", "reviews.follow_up", "rounds.hand_back", "projects.verify"),
    "terminals.open",
}
_ASKED_FIRST = {
    *("agents.update", "config.set", "missions.stop_scope", "plugins.set_enabled", "queue.stop"),
    *("tasks.block", "tasks.create", "tasks.delete", "tasks.revert", "users.update"),
    *("rounds.cancel", "rounds.send_back", "tasks.mark_merged", "workflows.cancel"),
}
_HARMLESS_SETTINGS = ("max_running", "max_checks")
# An empty field would be a poor start for a whole document, or for the id of some record.
_IN_A_DIALOG = {
    *("backups.enable", "config.set", "missions.fork", "missions.send", "projects.update"),
    *("rounds.pick", "rounds.send_back", "tasks.block", "tasks.done", "tasks.mark_merged"),
}
THEN = {"reviews.follow_up": "/tasks/{id}", "missions.fork": "/chat/{id}"}
PAGES = {
    "agents.list": "/agents",
    "backends.list": "/backends",
    "backups.status": "/backups",
    "mcp_servers.list": "/mcp-servers",
    "missions.list": "/chat",
    "missions.transcript": "/chat/{id}",
    "pipelines.list": "/pipelines",
    "plugins.list": "/plugins",
    "projects.get": "/projects/{slug}",
    "projects.list": "/projects",
    "routines.list": "/routines",
    "secrets.list": "/secrets",
    "skills.list": "/skills",
    "tasks.list": "/",
    "tokens.list": "/tokens",
    "triggers.list": "/triggers",
    "workflows.list": "/workflows",
    **dict.fromkeys(("reviews.get", "tasks.get", "tasks.why", "worktrees.diff"), "/tasks/{id}"),
}


class Button(NamedTuple):
    label: str
    operation: str
    arguments: dict[str, object]
    missing: list[str]  # A dialog asks for these.
    question: str  # Asked first, unless it is empty.
    then: str  # The page to go to afterwards.


class Link(NamedTuple):
    label: str
    path: str


Can = Callable[[str], bool]


def buttons(actions: Iterable[AnyAction], can: Can) -> list[Button]:
    return [_button(each) for each in actions if _has_button(each) and can(each.operation)]


def links(actions: Iterable[AnyAction], can: Can) -> list[Link]:
    """For a refusal. A wait is shown on the pages that its links would lead to."""
    return [
        Link(each.label, PAGES[each.operation].format_map(each.arguments))
        for each in actions
        if _has_page(each) and can(each.operation)
    ]


def with_labels(text: str, actions: Iterable[AnyAction], can: Can, *, linked: bool = False) -> str:
    """The text, naming each button or link in place of its command."""
    for each in actions:
        if (_has_button(each) or (linked and _has_page(each))) and can(each.operation):
            text = reworded(text, each, f"“{each.label}”")
    return text


def _has_button(action: AnyAction) -> bool:
    return action.operation in (_IN_A_DIALOG if missing_in(action) else _AT_ONCE | _ASKED_FIRST)


def _has_page(action: AnyAction) -> bool:
    return action.operation in PAGES and not missing_in(action)


def _button(action: AnyAction) -> Button:
    operation, arguments, question = action.operation, action.arguments, ""
    if operation == "worktrees.land":
        arguments = arguments | {"wait": 0}  # The page shows how it goes.
    if operation == "tasks.delete" and arguments.get("chain"):
        question = f"Delete #{arguments['id']} with its reviews, repairs and merge?"
    elif operation in _ASKED_FIRST and arguments.get("key") not in _HARMLESS_SETTINGS:
        question = f"{action.label}?"
    then = THEN.get(operation, "")
    return Button(action.label, operation, arguments, [*missing_in(action)], question, then)
